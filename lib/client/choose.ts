// Which running conversation a command means.

import { KiwiError, UsageError } from '../base/errors.ts';
import { mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { stripControls } from '../base/text/controls.ts';
import type { Options } from '../cli/options.ts';
import { listConversations as listSaved } from '../history/saved.ts';
import { listConversations } from '../protocol/remote.ts';
import { type Listing, repositoryOf } from '../protocol/share.ts';
import { type TmuxAddress, windowPanes } from '../tmux/tmux.ts';

/** Kiwi sets this for the commands that it runs, which must not approve themselves or change the mode. */
export const isKiwiCommand = (): boolean => process.env.KIWI_COMMAND !== undefined;

export function refuseKiwiCommand(subcommand: string): void {
  if (isKiwiCommand())
    throw new KiwiError(`A command that Kiwi runs cannot use \`kiwi ${subcommand}\`. Only the user can.`);
}

export const ofProject = (listings: Listing[], project: string): Listing[] =>
  listings.filter((listing) => listing.status.project === project);

/** The same, with those of its worktrees. */
export const ofRepository = (listings: Listing[], dirs: ProjectDirs): Listing[] =>
  listings.filter((listing) => repositoryOf(listing) === mainCheckout(dirs));

export const withId = (listings: Listing[], id: string): Listing[] =>
  listings.filter((listing) => listing.status.conversation.startsWith(id));

/** Those that are shown in the same tmux window as `address`. */
export async function inWindow(listings: Listing[], address: TmuxAddress | undefined): Promise<Listing[]> {
  const panesOf = ({ panes, tmux }: Listing): TmuxAddress[] =>
    (panes ?? [tmux ?? []].flat()).filter(({ server }) => server === address?.server);
  if (!address || !listings.some((listing) => panesOf(listing).length)) return [];
  const here = await windowPanes(address).catch(() => []);
  return listings.filter((listing) =>
    panesOf(listing).some(({ pane }) => here.some(({ id }) => id === pane)),
  );
}

/** Those that wait for the user, the longest first. */
export const waiting = (listings: Listing[]): Listing[] =>
  listings
    .filter(({ request, news }) => request && (request.kind === 'approve' || news?.kind === 'waits'))
    .sort((a, b) => (a.request?.since ?? 0) - (b.request?.since ?? 0));

export function listingLine({ status, topic }: Listing): string {
  return stripControls(`${status.conversation}  ${status.state.padEnd(7)}  ${topic || '(no prompt yet)'}`);
}

/** `usage` shows how this command takes an id. */
export function several(listings: Listing[], usage: string): UsageError {
  const lines = listings.map((listing) => `  ${listingLine(listing)}`);
  return new UsageError(`Several conversations could be meant. Name one: ${usage}\n${lines.join('\n')}`);
}

export interface Wanted {
  /** An id or its start, which reaches other projects too. */
  id?: string;
  project: string;
  /** Among several, the one in this pane's window is meant. */
  near?: TmuxAddress;
  /** The id of one that is not meant. */
  but?: string;
  usage: string;
}

export async function chooseConversation({ id, project, near, but, usage }: Wanted): Promise<Listing> {
  const others = (await listConversations()).filter((listing) => listing.status.conversation !== but);
  const found = id ? withId(others, id) : ofProject(others, project);
  const nearby = found.length > 1 && !id ? await inWindow(found, near) : [];
  const [first, second] = nearby.length === 1 ? nearby : found;
  if (second) throw several(found, usage);
  if (first) return first;
  const missing = id ? `No running conversation has the id ${id}.` : `No conversation to join in ${project}.`;
  const elsewhere = others.map((listing) => `\n  ${listingLine(listing)}  (${listing.status.project})`);
  const advice = others.length > 0 ? `These are running (${usage}):` : 'Start one with `kiwi` or :Kiwi.';
  throw new KiwiError(stripControls(`${missing} ${advice}${elsewhere.join('')}`));
}

/** The running conversation that `--resume` or `--continue` names. */
export function resumed(running: Listing[], options: Options, { project }: ProjectDirs): Listing | undefined {
  const id =
    options.resume ?? (options.continue && !options.worktree ? listSaved(project)[0]?.id : undefined);
  const [first, second] = id && !isKiwiCommand() ? withId(running, id) : [];
  return second ? undefined : first;
}

/** What `:Kiwi` and `kiwi pane` join in place of starting one: the window's, else the one that was left open. */
export async function joinable(
  options: Options,
  dirs: ProjectDirs,
  address?: TmuxAddress,
): Promise<Listing[]> {
  if (isKiwiCommand() || options.resume || options.worktree) return [];
  const running = ofProject(await listConversations(), dirs.project);
  const shown = await inWindow(running, address);
  const left = running.filter(({ leftOpen }) => leftOpen);
  return shown.length || left.length > 1 ? shown : left;
}

const CORE_FLAGS = [
  'mode',
  'allowWrites',
  'allowBash',
  'yolo',
  'trust',
  'agent',
  'model',
  'nvim',
  'maxSteps',
] as const;

/** Says which flags count for nothing, as the conversation keeps those of the frontend that started it. */
export function lostFlags(options: Options): string | undefined {
  const flags = CORE_FLAGS.filter((name) => options[name] !== undefined).map((name) =>
    options[name] === false
      ? `--no-${name}`
      : `--${name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`,
  );
  if (flags.length === 0) return undefined;
  return `Joined a running conversation, which keeps its own settings. Not applied: ${flags.join(', ')}.`;
}
