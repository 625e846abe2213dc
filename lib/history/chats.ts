// A repository's conversations as the user chooses among them: running and past, in its worktrees too.
// Not node:fs/promises, which every start would then load.
import { promises } from 'node:fs';
import { KiwiError } from '../base/errors.ts';
import { mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { showControls } from '../base/text/controls.ts';
import { jsonIn } from '../base/text/json.ts';
import type { Listing } from '../protocol/share.ts';
import { listWorktrees } from '../worktrees/folders.ts';
import { readLabel } from './label.ts';
import { firstPrompt, listConversations } from './saved.ts';

export interface Chat {
  id: string;
  title: string;
  branch?: string;
  /** The checkout that it works in. */
  project: string;
  changed: Date;
  /** Its log, once it has had a prompt. */
  path?: string;
  /** While it runs. */
  listing?: Listing;
  cutShort?: boolean;
}

const checkoutsOf = (dirs: ProjectDirs): string[] => [
  ...new Set([dirs.project, mainCheckout(dirs), ...listWorktrees(dirs).map(({ path }) => path)]),
];

/** The other checkout of this repository that a saved conversation works in, if it does. */
export function checkoutOf(dirs: ProjectDirs, log: string): string | undefined {
  const holds = (project: string): boolean => listConversations(project).some(({ path }) => path === log);
  return checkoutsOf(dirs).slice(1).find(holds);
}

/** The running ones first, and the latest first. */
export async function chatsOf(dirs: ProjectDirs): Promise<Chat[]> {
  const main = mainCheckout(dirs);
  const chats = new Map<string, Chat>();
  for (const project of checkoutsOf(dirs))
    for (const saved of listConversations(project)) {
      const { title = await firstPrompt(saved.path), branch, unfinished } = readLabel(saved.path);
      chats.set(saved.id, { ...saved, title, branch, project, cutShort: unfinished });
    }
  const [{ listConversations: listRunning }, { repositoryOf }] = await Promise.all([
    import('../protocol/remote.ts'),
    import('../protocol/share.ts'),
  ]);
  for (const listing of await listRunning()) {
    const { conversation: id, project } = listing.status;
    if (repositoryOf(listing) !== main) continue;
    chats.set(id, {
      changed: new Date(),
      ...chats.get(id),
      id,
      title: listing.topic,
      branch: listing.branch,
      project,
      listing,
    });
  }
  return [...chats.values()].sort(
    (a, b) => Number(!a.listing) - Number(!b.listing) || b.changed.getTime() - a.changed.getTime(),
  );
}

/** By the start of its id. */
export function findChat(chats: Chat[], id: string): Chat {
  const [first, second] = chats.filter((chat) => chat.id.startsWith(id));
  if (first && second)
    throw new KiwiError(`"${id}" could be ${first.id} or ${second.id}. Give more of the id.`);
  if (!first)
    throw new KiwiError(`There is no conversation "${oneLine(id, 40)}". /chats lists this project's.`);
  return first;
}

/** Those whose title or transcript holds every one of the words, in any case. */
export async function holding(chats: Chat[], words: string): Promise<Chat[]> {
  const wanted = words.toLowerCase().split(/\s+/);
  const found: Chat[] = [];
  for (const chat of chats) {
    const text = [chat.id, chat.title, chat.branch, ...(await shownIn(chat.path))].join('\n').toLowerCase();
    if (wanted.every((word) => text.includes(word))) found.push(chat);
  }
  return found;
}

async function shownIn(path: string | undefined): Promise<string[]> {
  const log = path ? await promises.readFile(path, 'utf8').catch(() => '') : '';
  return log.split('\n').flatMap((line) => {
    // Opening the conversation says which lines are damaged.
    const { title, body } = (line.startsWith('{"type":"item"') && jsonIn(line)?.item) || {};
    return title || body ? [title, body] : [];
  });
}

function age(date: Date): string {
  const minutes = Math.max(0, Math.floor((Date.now() - date.getTime()) / 60_000));
  if (minutes < 60) return minutes ? `${count(minutes, 'minute')} ago` : 'just now';
  return `${minutes < 1440 ? count(Math.floor(minutes / 60), 'hour') : count(Math.floor(minutes / 1440), 'day')} ago`;
}

/** One row of a list. `shown` is the id of the conversation on screen. */
export function chatOption(chat: Chat, shown?: string): { label: string; detail: string } {
  const state = chat.listing?.status.state ?? (chat.cutShort ? 'cut short' : 'ended');
  const facts = [chat.id === shown ? `${state} (this one)` : state, chat.branch, age(chat.changed), chat.id];
  return {
    label: showControls(oneLine(chat.title, 60)) || '(no prompt yet)',
    detail: showControls(facts.filter(Boolean).join(', ')),
  };
}
