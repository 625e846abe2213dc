// `kiwi` and `kiwi attach`: the pane, in this terminal.
import { UsageError } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import { chooseConversation, refuseKiwiCommand } from '../client/choose.ts';
import { Seat } from '../client/client.ts';
import { History, historyPath } from '../pane/input/history.ts';
import { Pane } from '../pane/pane.ts';
import { Tty } from '../pane/terminal/tty.ts';
import { plain } from '../protocol/batch.ts';
import { markPane } from '../tmux/mark.ts';
import { tmuxAddress } from '../tmux/tmux.ts';
import { takeOver } from './handover.ts';
import { NvimFinder } from './nvim-finder.ts';
import type { Options } from './options.ts';
import { endingSignal } from './signals.ts';

const HUNG_UP = 129;

export async function runTerminal(prompt: string | undefined, options: Options): Promise<number> {
  const handover = await takeOver();
  return showPane(
    handover?.options ?? options,
    async (seat) => {
      try {
        await (handover?.id ? join(seat, handover.id) : seat.start());
      } catch (error) {
        await handover?.report(error);
        throw error;
      }
      if (prompt) seat.send({ type: 'submit', text: prompt });
    },
    () => handover?.report(),
  );
}

export async function runAttach(id: string | undefined, options: Options): Promise<number> {
  refuseKiwiCommand('attach');
  return showPane(options, (seat) => join(seat, id));
}

async function join(seat: Seat, id: string | undefined): Promise<void> {
  const { project } = findProjectDirs(process.cwd());
  await seat.join(await chooseConversation({ id, project, near: tmuxAddress(), usage: 'kiwi attach ID' }));
}

async function showPane(
  options: Options,
  sit: (seat: Seat) => Promise<void>,
  onShown?: () => unknown,
): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb')
    throw new UsageError('The pane needs a terminal. In a script or a pipe, use `kiwi -p PROMPT`.');
  const { project } = findProjectDirs(process.cwd());
  const address = tmuxAddress();
  const tty = new Tty();
  let end = (_outcome: number | Error): void => {};
  const ended = new Promise<number | Error>((resolve) => {
    end = resolve;
  });
  // Ctrl-C in a program that has borrowed the terminal reaches this process too.
  void endingSignal((signal) => tty.lent && (signal === 'SIGINT' || signal === 'SIGQUIT')).then(end);
  process.on('uncaughtException', end);

  const pane: Pane = new Pane(tty, new History(historyPath(project)), {
    send: (command) => seat.send(command),
    exit: () => end(0),
  });
  const seat = new Seat(options, {
    receive: (event) => pane.receive(plain(event)),
    supplyEditor: (core) => NvimFinder.supply(core, options),
  });
  await sit(seat);
  try {
    tty.open({ key: (key) => pane.key(key), redraw: () => pane.redraw(), hangUp: () => end(HUNG_UP) });
    if (address) await markPane(address, project);
    await onShown?.();
    const outcome = await ended;
    if (typeof outcome !== 'number') throw outcome;
    return outcome;
  } finally {
    tty.close();
    pane.close();
    await Promise.all([seat.close(), address && markPane(address, undefined)]);
  }
}
