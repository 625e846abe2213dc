// One server's entry, in the spellings of the programs that people copy entries from.
import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import * as z from 'zod/mini';
import { KiwiError, messageOf } from '../base/errors.ts';
import { absolutePath, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { isRecord } from '../config/json-file.ts';
import { matchesWildcard } from '../policy/names.ts';
import { placeholderFiller } from './placeholders.ts';
import type { Variables } from './variables.ts';

export interface LocalServer {
  type: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

export type OAuthSettings = z.output<ReturnType<typeof oauthSchema>>;

export interface RemoteServer {
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
  /** Absent where the entry brings its own Authorization header, or switches logins off. */
  oauth?: OAuthSettings;
}

/** `timeout` is in milliseconds, as other programs that read such entries have it. */
export type ServerConfig = (LocalServer | RemoteServer) & { timeout?: number };

/** As Kiro, Gemini, Codex and Copilot spell them. */
const DENYING = ['disabledTools', 'excludeTools', 'disabled_tools'];
const NARROWING = ['enabledTools', 'includeTools', 'enabled_tools', 'tools'];

const EXPECTED: Record<string, string> = {
  command: 'the name or path of a program',
  args: 'a list of strings',
  env: 'an object of strings',
  envFile: 'a path',
  cwd: 'a path',
  url: 'an http or https URL',
  type: '"stdio", "http" or "sse"',
  headers: 'an object of strings',
  oauth: 'false, or an object with clientId, clientSecret, scopes, callbackPort and the like',
  timeout: 'a number of milliseconds, from 100 to 86400000',
  disabled: 'true or false',
  enabled: 'true or false',
  description: 'a string',
  ...Object.fromEntries([...DENYING, ...NARROWING].map((key) => [key, 'a list of tool names'])),
};

function oauthSchema() {
  return z.partial(
    z.object({
      clientId: z.string(),
      clientSecret: z.string(),
      clientMetadataUrl: z.string(),
      scopes: z.union([z.string(), z.array(z.string())]),
      callbackPort: z.int().check(z.gte(1), z.lte(65_535)),
      grantType: z.enum(['authorization_code', 'client_credentials']),
      privateKey: z.string(),
      algorithm: z.string(),
    }),
  );
}

function entrySchema() {
  const word = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
  const names = z.union([z.string(), z.array(z.string())]);
  return z.partial(
    z.object({
      ...(Object.fromEntries([...DENYING, ...NARROWING].map((key) => [key, names])) as object),
      command: z.string().check(z.minLength(1)),
      args: z.array(word),
      env: z.record(z.string(), word),
      envFile: z.string(),
      cwd: z.string(),
      url: z.string(),
      type: z.enum(['stdio', 'local', 'http', 'streamable-http', 'streamableHttp', 'sse']),
      headers: z.record(z.string(), word),
      oauth: z.union([z.literal(false), oauthSchema()]),
      timeout: z.number().check(z.gte(100), z.lte(86_400_000)),
      disabled: z.boolean(),
      enabled: z.boolean(),
      description: z.string(),
    }),
  );
}

export const isDisabled = (entry: unknown): boolean =>
  isRecord(entry) && (entry.disabled === true || entry.enabled === false);

/** The key by which the entry switches this tool off, if it does. */
export function switchedOffBy(entry: unknown, tool: string): string | undefined {
  if (!isRecord(entry)) return undefined;
  const names = (key: string): boolean =>
    [entry[key]]
      .flat()
      .flatMap((pattern) => String(pattern).split(','))
      .some((pattern) => matchesWildcard(pattern.trim(), tool));
  return (
    DENYING.find((key) => entry[key] && names(key)) ?? NARROWING.find((key) => entry[key] && !names(key))
  );
}

export function unknownKeys(entry: unknown): string[] {
  if (!isRecord(entry)) return [];
  const oauth = Object.keys(isRecord(entry.oauth) ? entry.oauth : {});
  // Kiro and Cline write an empty `autoApprove` into every entry.
  const isEmpty = (value: unknown): boolean => Array.isArray(value) && !value.length;
  return [
    ...Object.keys(entry).filter((key) => !Object.hasOwn(EXPECTED, key) && !isEmpty(entry[key])),
    ...oauth.filter((key) => !Object.hasOwn(oauthSchema().shape, key)).map((key) => `oauth.${key}`),
  ];
}

function checkRemote({ url, headers }: Omit<RemoteServer, 'type'>): void {
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol))
    throw new KiwiError(`"url" must be ${EXPECTED.url}`);
  if (new URL(url).username) throw new KiwiError('"url" holds a login; give it in an Authorization header');
  for (const [name, value] of Object.entries(headers))
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~]/.test(value.trim()))
      throw new KiwiError(`the header "${oneLine(name)}" holds a character that HTTP does not allow`);
}

function readEnvFile(path: string): Record<string, string> {
  try {
    return parseEnv(new TextDecoder().decode(readFileSync(path))) as Record<string, string>;
  } catch (error) {
    throw new KiwiError(`its "envFile" cannot be read: ${messageOf(error)}`);
  }
}

/**
 * A KiwiError says what is wrong with the entry, as a clause. Without `scope` the entry is only checked, and its
 * placeholders stay as they are.
 */
export function parseEntry(
  name: string,
  entry: unknown,
  scope?: { dirs: ProjectDirs; variables: Variables },
): ServerConfig {
  if (!/^[^/:*?\p{Cc}]{1,64}$/u.test(name))
    throw new KiwiError('its name must be 1 to 64 characters, without / : * or ?');
  if (!isRecord(entry)) throw new KiwiError('its entry must be an object with "command" or "url"');
  const parsed = entrySchema().safeParse(
    Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== null)),
  );
  if (!parsed.success) {
    const key = String(parsed.error.issues[0]?.path[0]);
    throw new KiwiError(`"${key}" must be ${EXPECTED[key]}`);
  }
  const { command, args = [], envFile, cwd, type, timeout } = parsed.data;
  if (command !== undefined && parsed.data.url !== undefined)
    throw new KiwiError('it has both "command" and "url"; keep one');
  const isLocal = type === 'stdio' || type === 'local';
  const fill = scope ? placeholderFiller(scope.dirs, scope.variables) : <Value>(value: Value) => value;
  if (command !== undefined) {
    if (type && !isLocal) throw new KiwiError(`"type": "${type}" needs a "url", not a "command"`);
    const fromFile = scope && envFile ? readEnvFile(absolutePath(scope.dirs, fill(envFile))) : {};
    const env = { ...fromFile, ...fill(parsed.data.env, { env: fromFile }) };
    const words = args.map((word, at) =>
      fill(word, { env, isScript: /^-\w*[ce]$/.test(args[at - 1] ?? '') }),
    );
    return { type: 'stdio', ...fill({ command, cwd }, { env }), args: words, env, timeout };
  }
  const { url, headers = {}, oauth = {} } = parsed.data;
  if (url === undefined) throw new KiwiError('it needs a "command" or a "url"');
  if (isLocal) throw new KiwiError(`"type": "${type}" needs a "command", not a "url"`);
  const logsIn = oauth && !Object.keys(headers).some((header) => /^authorization$/i.test(header));
  const remote = fill({ url, headers, ...(logsIn && { oauth }) });
  checkRemote(remote);
  return { type: type === 'sse' ? 'sse' : 'http', ...remote, timeout };
}
