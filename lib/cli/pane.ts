import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import { chooseConversation, joinable, lostFlags, refuseKiwiCommand, several } from '../client/choose.ts';
import { packageRoot } from '../package.ts';
import { bindings } from '../tmux/bindings.ts';
import { onBehalfOf } from '../tmux/caller.ts';
import { showsKiwi } from '../tmux/mark.ts';
import { type TmuxAddress, type TmuxPane, tmux, windowPanes } from '../tmux/tmux.ts';
import { handOver } from './handover.ts';
import type { Options } from './options.ts';

export interface PaneFlags {
  bindings?: boolean;
  toggle?: boolean;
  from?: string;
}

const KIWI = [process.execPath, join(packageRoot, 'bin/kiwi.js')];
const USAGE = 'kiwi pane ID';
/** A narrower window is split into top and bottom. */
const SIDE_BY_SIDE_COLUMNS = 80;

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
    const dirs = findProjectDirs(cwd);
    const { project } = dirs;
    const panes = await windowPanes(address);
    if (flags.toggle && panes.some((pane) => pane.id === address.pane && showsKiwi(pane)))
      return leave(address, panes);
    const open =
      id || options.resume || options.worktree ? undefined : panes.find((pane) => showsKiwi(pane, project));
    if (open) {
      await tmux(address, 'select-pane', '-t', open.id);
      return lostFlags(options);
    }
    const running = id
      ? [await chooseConversation({ id, project, usage: USAGE })]
      : await joinable(options, dirs, address);
    if (running.length > 1) throw several(running, USAGE);
    await handOver({ cwd, options, id: running[0]?.status.conversation }, (variables) =>
      split(address, variables),
    );
    return undefined;
  });
}

async function split(address: TmuxAddress, variables: string[]): Promise<void> {
  const target = ['-t', address.pane];
  const columns = Number(await tmux(address, 'display-message', '-p', ...target, '#{window_width}'));
  const size = Math.min(100, Math.max(40, Math.round(columns * 0.42)));
  const shape = columns > SIDE_BY_SIDE_COLUMNS ? ['-h', '-f', '-l', `${size}`] : ['-v', '-f'];
  await tmux(
    address,
    'split-window',
    ...target,
    ...shape,
    ...variables.flatMap((pair) => ['-e', pair]),
    '--',
    ...KIWI,
  );
}

/** Goes back to the pane before. Where that is the only other one, zooming it puts Kiwi out of sight. */
async function leave(address: TmuxAddress, panes: TmuxPane[]): Promise<undefined> {
  const back = panes.find((pane) => pane.id !== address.pane);
  if (!back) return;
  await tmux(address, 'select-pane', '-t', back.id);
  if (panes.length === 2) await tmux(address, 'resize-pane', '-Z', '-t', back.id);
}
