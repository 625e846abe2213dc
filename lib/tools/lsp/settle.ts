// A server that has only just started gives incomplete answers, with no error.
import { readFile, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Language, Server } from '../../workspace/language.ts';
import type { Inquiry } from './inquiry.ts';
import { namePattern } from './position.ts';

const SETTLE_MS = 500;
const MAX_ROUNDS = 8;
const MAX_OPENED = 40;
const MAX_SCANNED_BYTES = 1024 * 1024;
const SCAN_BATCH = 64;

/** Extensions of files that can refer to each other. */
const FAMILIES = [/^\.([cm]?[jt]s|[jt]sx)$/, /^\.(c|cc|cpp|cxx|h|hh|hpp)$/, /^\.pyi?$/];

const settled = new WeakMap<Language, Set<number>>();

export function isSettled({ language }: Inquiry, server: Server): boolean {
  return settled.get(language)?.has(server.id) ?? false;
}

/** Asks a server that is new to Kiwi until it is idle and says the same twice. */
export async function stableAnswer<T>(inquiry: Inquiry, server: Server, ask: () => Promise<T>): Promise<T> {
  const { language, session, context } = inquiry;
  // Half the time at most, so that some is left for the question.
  const idleUntil = Date.now() + context.settings.current.lsp.timeout * 500;
  let previous: { answer: T } | undefined;
  for (let round = 1; ; round++) {
    const idle = await session.idle(server, Math.max(0, idleUntil - Date.now()));
    const answer = await ask();
    if (idle && (isSettled(inquiry, server) || (previous && isDeepStrictEqual(previous.answer, answer)))) {
      settled.set(language, (settled.get(language) ?? new Set<number>()).add(server.id));
      return answer;
    }
    if (!idle || round === MAX_ROUNDS) {
      inquiry.notes.add(`${server.name} is still indexing, so this may be incomplete. Check with grep.`);
      return answer;
    }
    previous = { answer };
    await sleep(SETTLE_MS, undefined, { signal: context.signal });
  }
}

/** Opens the files that mention `name`, and lets the server read them. It cannot overlook a file that is open. */
export async function openMentions(
  inquiry: Inquiry,
  server: Server,
  path: string,
  name: string,
): Promise<string[]> {
  const { session } = inquiry;
  const paths = await mentioning(inquiry, path, name);
  await session.open(paths);
  await Promise.allSettled(
    paths.map(async (each) => {
      const file = await session.read(each);
      const params = { textDocument: { uri: file?.uri } };
      if (file) await session.request(server, 'textDocument/documentSymbol', params);
    }),
  );
  return paths;
}

/** Other files of the same language that hold `name`, as they are on disk. */
export async function mentioning(
  { projectFiles, context }: Inquiry,
  path: string,
  name: string,
): Promise<string[]> {
  const family = FAMILIES.find((each) => each.test(extname(path)));
  const related = projectFiles.filter(
    (each) => each !== path && (family?.test(extname(each)) ?? extname(each) === extname(path)),
  );
  const pattern = namePattern(name);
  const mentions = async (each: string): Promise<boolean> =>
    (await stat(each)).size <= MAX_SCANNED_BYTES && pattern.test(await readFile(each, 'utf8'));
  const found: string[] = [];
  for (let start = 0; start < related.length && found.length < MAX_OPENED; start += SCAN_BATCH) {
    context.signal.throwIfAborted();
    const batch = related.slice(start, start + SCAN_BATCH);
    const hits = await Promise.all(batch.map((each) => mentions(each).catch(() => false)));
    found.push(...batch.filter((_, index) => hits[index]));
  }
  return found.slice(0, MAX_OPENED);
}
