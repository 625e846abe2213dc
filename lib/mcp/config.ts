import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import { configPath } from '../base/folders.ts';
import { oneLine } from '../base/text/clip.ts';
import { editJsonFile, isRecord, readJsonObject } from '../config/json-file.ts';
import type { Variables } from './variables.ts';

export interface LocalServer {
  type: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

export interface RemoteServer {
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
}

/** `timeout` is in milliseconds, as other programs that read such entries have it. */
export type ServerConfig = (LocalServer | RemoteServer) & { timeout?: number };

/** `servers` is how VS Code spells the wrapper. */
const WRAPPERS = ['mcpServers', 'servers'];

const EXPECTED = {
  command: 'the name or path of a program',
  args: 'a list of strings',
  env: 'an object of strings',
  cwd: 'a path',
  url: 'an http or https URL',
  type: '"stdio", "http" or "sse"',
  headers: 'an object of strings',
  timeout: 'a number of milliseconds, from 100 to 86400000',
  disabled: 'true or false',
  description: 'a string',
};
type Key = keyof typeof EXPECTED;

function entrySchema() {
  const word = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
  return z.partial(
    z.object({
      command: z.string().check(z.minLength(1)),
      args: z.array(word),
      env: z.record(z.string(), word),
      cwd: z.string(),
      url: z.string(),
      type: z.enum(['stdio', 'http', 'streamable-http', 'streamableHttp', 'sse']),
      headers: z.record(z.string(), word),
      timeout: z.number().check(z.gte(100), z.lte(86_400_000)),
      disabled: z.boolean(),
      description: z.string(),
    }),
  );
}

export const mcpFile = (): string => configPath('mcp.json');

const isEntry = (value: unknown): boolean =>
  isRecord(value) && (typeof value.command === 'string' || typeof value.url === 'string');

function readFile(): { top: Record<string, unknown>; wrappers: string[] } {
  const top = readJsonObject(mcpFile());
  return { top, wrappers: WRAPPERS.filter((key) => isRecord(top[key]) && !isEntry(top[key])) };
}

/** Each server's entry as written, by name. Throws if the file does not parse. */
export function readEntries(): Map<string, unknown> {
  const { top, wrappers } = readFile();
  // Beside a wrapper there may be another program's settings.
  const bare = Object.entries(top).filter(([key, value]) =>
    wrappers.length ? isEntry(value) : key !== '$schema',
  );
  return new Map([...bare, ...wrappers.flatMap((key) => Object.entries(top[key] as object))]);
}

/** Undefined removes the entry. The file keeps its form, with a wrapper or without. */
export function saveEntry(name: string, entry: object | undefined): void {
  const { top, wrappers } = readFile();
  const holder = wrappers.findLast((key) => Object.hasOwn(top[key] as object, name));
  const wrapper = holder ?? (Object.hasOwn(top, name) ? undefined : wrappers[0]);
  editJsonFile(mcpFile(), wrapper ? [wrapper, name] : [name], entry, 0o600);
}

export function unknownKeys(entry: unknown): string[] {
  return isRecord(entry) ? Object.keys(entry).filter((key) => !Object.hasOwn(EXPECTED, key)) : [];
}

function checkRemote({ url, headers }: Omit<RemoteServer, 'type'>): void {
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol))
    throw new KiwiError(`"url" must be ${EXPECTED.url}`);
  if (new URL(url).username) throw new KiwiError('"url" holds a login; give it in an Authorization header');
  for (const [name, value] of Object.entries(headers))
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~]/.test(value.trim()))
      throw new KiwiError(`the header "${oneLine(name)}" holds a character that HTTP does not allow`);
}

/** A KiwiError says what is wrong with the entry, as a clause. */
export function parseEntry(name: string, entry: unknown, variables: Pick<Variables, 'expand'>): ServerConfig {
  if (!/^[^/:*?\p{Cc}]{1,64}$/u.test(name))
    throw new KiwiError('its name must be 1 to 64 characters, without / : * or ?');
  if (!isRecord(entry)) throw new KiwiError('its entry must be an object with "command" or "url"');
  const parsed = entrySchema().safeParse(
    Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== null)),
  );
  if (!parsed.success) {
    const key = parsed.error.issues[0]?.path[0] as Key;
    throw new KiwiError(`"${key}" must be ${EXPECTED[key]}`);
  }
  if (parsed.data.command !== undefined && parsed.data.url !== undefined)
    throw new KiwiError('it has both "command" and "url"; keep one');
  const {
    command,
    args = [],
    env = {},
    cwd,
    url,
    type,
    headers = {},
    timeout,
  } = variables.expand(parsed.data);
  if (command !== undefined) {
    if (type && type !== 'stdio') throw new KiwiError(`"type": "${type}" needs a "url", not a "command"`);
    return { type: 'stdio', command, args, env, cwd, timeout };
  }
  if (url === undefined) throw new KiwiError('it needs a "command" or a "url"');
  if (type === 'stdio') throw new KiwiError('"type": "stdio" needs a "command", not a "url"');
  checkRemote({ url, headers });
  return { type: type === 'sse' ? 'sse' : 'http', url, headers, timeout };
}
