import { join } from 'node:path';
import { KiwiError, UsageError } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import {
  chooseConversation,
  inWindow,
  joinable,
  lostFlags,
  ofProject,
  refuseKiwiCommand,
  several,
  waiting,
} from '../client/choose.ts';
import { packageRoot } from '../package.ts';
import type { Submit } from '../protocol/messages.ts';
import { deliver, listConversations } from '../protocol/remote.ts';
import type { Listing } from '../protocol/share.ts';
import { bindings } from '../tmux/bindings.ts';
import { onBehalfOf } from '../tmux/caller.ts';
import { showsKiwi } from '../tmux/mark.ts';
import { askAboutShell } from '../tmux/shell-output.ts';
import { openPopup, openSplit } from '../tmux/split.ts';
import { type TmuxAddress, type TmuxPane, tmux, windowPanes } from '../tmux/tmux.ts';
import { handOver } from './handover.ts';
import type { Options } from './options.ts';

export interface PaneFlags {
  bindings?: boolean;
  toggle?: boolean;
  popup?: boolean;
  why?: boolean;
  from?: string;
}

const KIWI = [process.execPath, join(packageRoot, 'bin/kiwi.js')];
const USAGE = 'kiwi pane ID';

interface InTmux {
  cwd: string;
  address: TmuxAddress;
}

/** `kiwi pane`: opens the pane in a tmux split, or goes to the one that is open. */
export async function runPane(id: string | undefined, flags: PaneFlags, options: Options): Promise<number> {
  if (flags.bindings) {
    console.log(bindings(KIWI));
    return 0;
  }
  refuseKiwiCommand('pane');
  return onBehalfOf(flags.from, async ({ cwd, address }) => {
    if (!address)
      throw new UsageError(
        '`kiwi pane` opens a tmux split, and this is not tmux. Start tmux, or run `kiwi` here.',
      );
    const wanted = { id, toggle: flags.toggle, prompt: flags.why ? await askAboutShell(address) : undefined };
    return (flags.popup ? showInPopup : showInSplit)({ cwd, address }, wanted, options);
  });
}

async function showInSplit(
  { cwd, address }: InTmux,
  { id, toggle, prompt }: { id?: string; toggle?: boolean; prompt?: Submit },
  options: Options,
): Promise<string | undefined> {
  const dirs = findProjectDirs(cwd);
  const { project } = dirs;
  const panes = await windowPanes(address);
  if (toggle && panes.some((pane) => pane.id === address.pane && showsKiwi(pane)))
    return leave(address, panes);
  const open =
    id || options.resume || options.worktree ? undefined : panes.find((pane) => showsKiwi(pane, project));
  if (open) {
    await tmux(address, 'select-pane', '-t', open.id);
    if (prompt) await deliver(await shownIn({ ...address, pane: open.id }), prompt);
    return lostFlags(options);
  }
  const running = id
    ? [await chooseConversation({ id, project, usage: USAGE })]
    : await joinable(options, dirs, address);
  if (running.length > 1) throw several(running, USAGE);
  await handOver({ cwd, options, prompt, id: running[0]?.status.conversation }, (variables) =>
    openSplit(address, panes, KIWI, variables),
  );
  return undefined;
}

async function shownIn({ server, pane }: TmuxAddress): Promise<Listing> {
  const listing = (await listConversations()).find(({ panes }) =>
    panes?.some((each) => each.server === server && each.pane === pane),
  );
  if (!listing) throw new KiwiError("The pane's conversation has stopped. Resume it there, and ask again.");
  return listing;
}

/** With no `id`: the conversation that waits, else this window's, else this project's, else a new one. */
export async function showInPopup(
  { cwd, address }: InTmux,
  { id, prompt }: { id?: string; prompt?: Submit },
  options: Options,
): Promise<undefined> {
  const { project } = findProjectDirs(cwd);
  const running = await listConversations();
  const here = await inWindow(running, address);
  const asking = prompt ? [] : [...waiting(here), ...waiting(running)];
  const [atHand] =
    options.resume || options.worktree ? [] : [...asking, ...here, ...ofProject(running, project).reverse()];
  const listing = id ? await chooseConversation({ id, project, usage: USAGE }) : atHand;
  const popup = { alone: !listing?.attached, coversAnother: here.length > 0 };
  const launch = {
    cwd: listing?.status.cwd ?? cwd,
    options,
    prompt,
    popup,
    id: listing?.status.conversation,
  };
  await handOver(launch, (variables) => openPopup(address, KIWI, variables));
}

/** Goes back to the pane before. Where that is the only other one, zooming it puts Kiwi out of sight. */
async function leave(address: TmuxAddress, panes: TmuxPane[]): Promise<undefined> {
  const back = panes.find((pane) => pane.id !== address.pane);
  if (!back) return;
  await tmux(address, 'select-pane', '-t', back.id);
  if (panes.length === 2) await tmux(address, 'resize-pane', '-Z', '-t', back.id);
}
