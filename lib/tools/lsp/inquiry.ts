// What every operation shares: its file, that file's servers, and asking them.
import { setTimeout as sleep } from 'node:timers/promises';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import type { Language, LanguageSession, ServedFile, Server } from '../../workspace/language.ts';
import type { ToolContext } from '../tool.ts';
import type { Input } from './input.ts';

/** One call of the tool. */
export interface Inquiry {
  input: Input;
  context: ToolContext;
  language: Language;
  session: LanguageSession;
  projectFiles: string[];
  /** What limits the answer, for the model. */
  notes: Set<string>;
}

export interface OpenFile extends ServedFile {
  path: string;
}

/** How long an answer in hand waits for the other servers. */
const STRAGGLER_MS = 2000;

export function required<Key extends keyof Input>({ input }: Inquiry, key: Key): NonNullable<Input[Key]> {
  const value = input[key];
  if (value === undefined || value === '') throw new KiwiError(`${input.operation} needs \`${key}\`.`);
  return value;
}

export function shown({ context }: Inquiry, path: string): string {
  return displayPath(context.dirs, path);
}

export async function readFile(inquiry: Inquiry, path: string): Promise<OpenFile> {
  const file = await inquiry.session.read(path);
  if (!file) throw new KiwiError(`${shown(inquiry, path)} does not exist.`);
  return { ...file, path };
}

/** Opens the file that the input names. */
export async function openFile(inquiry: Inquiry): Promise<OpenFile> {
  const path = absolutePath(inquiry.context.dirs, required(inquiry, 'path'));
  // Read first, so that a folder or a binary file is never loaded.
  await readFile(inquiry, path);
  await inquiry.session.open([path]);
  return readFile(inquiry, path);
}

export function noServer(inquiry: Inquiry, path: string | undefined): KiwiError {
  const where = path ? `for ${shown(inquiry, path)}` : 'in this project';
  return new KiwiError(`Neovim has no language server running ${where}. Use grep or code instead.`);
}

/** The servers that support `method`. A KiwiError says why there is none. */
export async function serversFor(
  inquiry: Inquiry,
  path: string | undefined,
  method: string,
): Promise<[Server, ...Server[]]> {
  const servers = await inquiry.session.servers(path, method);
  const names = (list: Server[]): string => list.map(({ name }) => name).join(' and ');
  const starting = servers.filter(({ ready }) => !ready);
  const [first, ...rest] = servers.filter(({ supports }) => supports);
  if (first) {
    if (starting.length > 0) inquiry.notes.add(`${names(starting)} had not started, and was not asked.`);
    return [first, ...rest];
  }
  if (servers.length === 0) throw noServer(inquiry, path);
  if (starting.length > 0)
    throw new KiwiError(`${names(starting)} is still starting. Try again, or use grep or code.`);
  throw new KiwiError(
    `${names(servers)} does not support ${inquiry.input.operation}. Use grep or code instead.`,
  );
}

/** Joins the servers' answers. One that fails or lags is noted, unless no other answered. */
export async function askAll<T>(
  inquiry: Inquiry,
  servers: Server[],
  ask: (server: Server) => Promise<T[]>,
): Promise<T[]> {
  const outcomes = new Map<Server, { found: T[] } | { error: unknown }>();
  let haveAnswer = (): void => {};
  const firstAnswer = new Promise<void>((resolve) => {
    haveAnswer = resolve;
  });
  const asking = servers.map(async (server) => {
    try {
      const found = await ask(server);
      outcomes.set(server, { found });
      if (found.length > 0) haveAnswer();
    } catch (error) {
      outcomes.set(server, { error });
    }
  });
  await Promise.race([
    Promise.all(asking),
    firstAnswer.then(() => sleep(STRAGGLER_MS, undefined, { ref: false })),
  ]);

  const answered = [...outcomes.values()].some((outcome) => 'found' in outcome);
  return servers.flatMap((server) => {
    const outcome = outcomes.get(server) ?? { error: `${server.name} was too slow, and was left out.` };
    if ('found' in outcome) return outcome.found;
    if (!answered) throw outcome.error;
    inquiry.notes.add(messageOf(outcome.error));
    return [];
  });
}
