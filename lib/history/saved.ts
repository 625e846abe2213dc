// Where conversations are kept, and how one is found.
import { randomBytes } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { namesIn } from '../base/files.ts';
import { dataPath, projectKey } from '../base/folders.ts';
import { isRunning } from './lock.ts';

export interface SavedConversation {
  id: string;
  path: string;
  changed: Date;
}

const folderOf = (project: string): string => dataPath('conversations', projectKey(project));

function savedIn(folder: string): SavedConversation[] {
  return namesIn(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      // A full disk leaves an empty file.
      return stats?.size ? { id: name.slice(0, -'.jsonl'.length), path, changed: stats.mtime } : [];
    });
}

export function newConversationPath(project: string): string {
  return join(folderOf(project), `${randomBytes(5).toString('hex')}.jsonl`);
}

/** This project's conversations, the latest first. */
export function listConversations(project: string): SavedConversation[] {
  return savedIn(folderOf(project)).sort((a, b) => b.changed.getTime() - a.changed.getTime());
}

/** By the start of its id in this project, or by its whole id in any, since a project can move. */
export function findConversation(project: string, id: string): string {
  const here = listConversations(project).filter((saved) => id && saved.id.startsWith(id));
  if (here.length > 1)
    throw new UsageError(
      `"${id}" could be ${here.map((saved) => saved.id).join(' or ')}. Give more of the id.`,
    );
  const elsewhere = (): string | undefined =>
    namesIn(dataPath('conversations'))
      .map((folder) => dataPath('conversations', folder, `${id}.jsonl`))
      .find((path) => /^\w+$/.test(id) && existsSync(path));
  const path = here[0]?.path ?? elsewhere();
  if (!path) throw new UsageError(`There is no conversation "${id}". /chat resume lists this project's.`);
  return path;
}

/** When each of these conversations, in any project, last had a turn. Infinity for one that a Kiwi has open. */
export function lastUses(ids: string[]): Map<string, number> {
  const uses = new Map(ids.map((id) => [id, 0]));
  for (const folder of namesIn(dataPath('conversations'))) {
    for (const name of namesIn(dataPath('conversations', folder))) {
      const [, id = '', holder] = /^(.+)\.jsonl(?:\.lock\.(.+))?$/.exec(name) ?? [];
      if (!uses.has(id)) continue;
      const changed = statSync(dataPath('conversations', folder, name), { throwIfNoEntry: false })?.mtimeMs;
      const used = holder && isRunning(holder) ? Infinity : (changed ?? 0);
      uses.set(id, Math.max(uses.get(id) ?? 0, used));
    }
  }
  return uses;
}

/** The ids of this project's conversations that `text` was saved from, or that were loaded from it. */
export function originalsOf(project: string, text: string): string[] {
  const start = text.trimEnd();
  return listConversations(project)
    .filter(({ path }) => statSync(path).size >= start.length && readFileSync(path, 'utf8').startsWith(start))
    .map(({ id }) => id);
}

/** The first prompt, read without loading the rest. */
export async function firstPrompt(path: string): Promise<string> {
  const { createInterface } = await import('node:readline');
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input }))
      if (line.startsWith('{"type":"turn"')) return String(JSON.parse(line).prompt);
  } catch {
    // A damaged log is still listed; opening it says what is wrong.
  } finally {
    input.destroy();
  }
  return '';
}
