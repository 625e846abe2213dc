import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { packageRoot } from '../package.ts';
import { bindings } from '../pane/bindings.ts';
import { showsKiwi } from '../pane/mark.ts';
import { type TmuxPane, type TmuxPlace, tmux, windowPanes } from '../pane/tmux.ts';
import { findPlace } from '../place.ts';
import type { Options } from './options.ts';
import { onBehalfOf } from './sharing/caller.ts';
import { chooseConversation, joinable, lostFlags, refuseKiwiCommand, several } from './sharing/choose.ts';
import { handOver } from './sharing/handover.ts';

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
  return onBehalfOf(flags.from, async ({ cwd, place }) => {
    if (!place)
      throw new UsageError(
        '`kiwi pane` opens a tmux split, and this is not tmux. Start tmux, or run `kiwi` here.',
      );
    const { project } = findPlace(cwd);
    const panes = await windowPanes(place);
    if (flags.toggle && panes.some((pane) => pane.id === place.pane && showsKiwi(pane)))
      return leave(place, panes);
    const open = id || options.resume ? undefined : panes.find((pane) => showsKiwi(pane, project));
    if (open) {
      await tmux(place, 'select-pane', '-t', open.id);
      return lostFlags(options);
    }
    const running = id
      ? [await chooseConversation({ id, project, usage: USAGE })]
      : await joinable(options, project, place);
    if (running.length > 1) throw several(running, USAGE);
    await handOver({ cwd, options, id: running[0]?.status.conversation }, (variables) =>
      split(place, variables),
    );
    return undefined;
  });
}

async function split(place: TmuxPlace, variables: string[]): Promise<void> {
  const target = ['-t', place.pane];
  const columns = Number(await tmux(place, 'display-message', '-p', ...target, '#{window_width}'));
  const size = Math.min(100, Math.max(40, Math.round(columns * 0.42)));
  const shape = columns > SIDE_BY_SIDE_COLUMNS ? ['-h', '-f', '-l', `${size}`] : ['-v', '-f'];
  await tmux(
    place,
    'split-window',
    ...target,
    ...shape,
    ...variables.flatMap((pair) => ['-e', pair]),
    '--',
    ...KIWI,
  );
}

/** Goes back to the pane before. Where that is the only other one, zooming it puts Kiwi out of sight. */
async function leave(place: TmuxPlace, panes: TmuxPane[]): Promise<undefined> {
  const back = panes.find((pane) => pane.id !== place.pane);
  if (!back) return;
  await tmux(place, 'select-pane', '-t', back.id);
  if (panes.length === 2) await tmux(place, 'resize-pane', '-Z', '-t', back.id);
}
