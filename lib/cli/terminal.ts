// `kiwi` and `kiwi attach`: the pane, in this terminal.

import { UsageError } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import { stripControls } from '../base/text/controls.ts';
import { chooseConversation, lostFlags, refuseKiwiCommand } from '../client/choose.ts';
import { Client } from '../client/client.ts';
import { History, historyPath } from '../pane/input/history.ts';
import { Pane } from '../pane/pane.ts';
import { Tty } from '../pane/terminal/tty.ts';
import { plain } from '../protocol/batch.ts';
import type { Submit } from '../protocol/messages.ts';
import { markPane } from '../tmux/mark.ts';
import { tmuxAddress } from '../tmux/tmux.ts';
import { type Handover, takeOver } from './handover.ts';
import type { Options } from './options.ts';
import { endingSignal } from './signals.ts';

const HUNG_UP = 129;

export async function runTerminal(prompt: string | undefined, options: Options): Promise<number> {
  const handover = await takeOver();
  const first: Submit | undefined = prompt ? { type: 'submit', text: prompt } : handover?.prompt;
  return showPane(
    handover?.options ?? options,
    async (client) => {
      try {
        await (handover?.id ? join(client, handover.id, handover.options) : client.start(!first));
      } catch (error) {
        await handover?.report(error);
        throw error;
      }
      if (first) client.send(first);
    },
    handover,
  );
}

export async function runAttach(id: string | undefined, options: Options): Promise<number> {
  refuseKiwiCommand('attach');
  return showPane(options, (client) => join(client, id, options));
}

async function join(client: Client, id: string | undefined, options: Options): Promise<void> {
  const { project } = findProjectDirs(process.cwd());
  await client.join(
    await chooseConversation({ id, project, near: tmuxAddress(), usage: 'kiwi attach ID' }),
    lostFlags(options),
  );
}

async function showPane(
  options: Options,
  connect: (client: Client) => Promise<void>,
  handover?: Handover,
): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb')
    throw new UsageError('The pane needs a terminal. In a script or a pipe, use `kiwi -p PROMPT`.');
  const { project } = findProjectDirs(process.cwd());
  const popup = handover?.popup;
  const address = popup ? undefined : tmuxAddress();
  const tty = new Tty();
  let end = (_outcome: number | Error): void => {};
  const ended = new Promise<number | Error>((resolve) => {
    end = resolve;
  });
  // Ctrl-C in a program that has borrowed the terminal reaches this process too.
  void endingSignal((signal) => tty.lent && (signal === 'SIGINT' || signal === 'SIGQUIT')).then(end);
  process.on('uncaughtException', end);

  const pane: Pane = new Pane(tty, new History(historyPath(project)), {
    send: (command) => client.send(command),
    exit: () => end(0),
    hide:
      popup &&
      ((hasHistory) =>
        popup.alone && hasHistory ? client.send({ type: 'submit', text: '/detach' }) : end(0)),
  });
  let farewell: string | undefined;
  const client = new Client(options, {
    coversAnother: popup?.coversAnother,
    receive(event) {
      if (event.type === 'exit') farewell = event.message;
      pane.receive(plain(event));
    },
  });
  await connect(client);
  try {
    tty.open({ key: (key) => pane.key(key), redraw: () => pane.redraw(), hangUp: () => end(HUNG_UP) });
    if (address) await markPane(address, project);
    await handover?.report();
    const outcome = await ended;
    if (typeof outcome !== 'number') throw outcome;
    return outcome;
  } finally {
    tty.close();
    pane.close();
    if (farewell) console.log(stripControls(farewell));
    await Promise.all([client.close(), address && markPane(address, undefined)]);
  }
}
