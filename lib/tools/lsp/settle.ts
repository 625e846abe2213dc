// A server that has only just started gives incomplete answers, with no error.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Language, Server } from '../../workspace/language.ts';
import { filesMentioning } from '../../workspace/search/mentions.ts';
import type { Inquiry } from './inquiry.ts';

const SETTLE_MS = 500;
const MAX_ROUNDS = 8;
const MAX_OPENED = 40;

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
export async function mentioning({ context }: Inquiry, path: string, name: string): Promise<string[]> {
  return (await filesMentioning(context.dirs.project, path, [name], context.signal)).slice(0, MAX_OPENED);
}
