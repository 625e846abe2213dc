// A tmux split starts with the server's environment, not the caller's. `kiwi pane` hands over its own
// through a private socket, since keys on tmux's command line would show in `ps`.

import { within } from '../base/abort.ts';
import { KiwiError, messageOf, UsageError } from '../base/errors.ts';
import { socketPath } from '../base/folders.ts';
import { plain } from '../protocol/batch.ts';
import type { Submit } from '../protocol/messages.ts';
import { Rpc } from '../protocol/rpc.ts';
import { dial, listenPrivately } from '../protocol/sockets.ts';
import type { Options } from './options.ts';

const VARIABLE = 'KIWI_HANDOVER';
const OF_THE_PANE = /^(TMUX|TMUX_PANE|TERM|COLUMNS|LINES)$/;
const START_TIMEOUT_MS = 30_000;

export interface Launch {
  cwd: string;
  options: Options;
  /** The conversation to join. */
  id?: string;
  /** Sent as soon as the conversation shows. */
  prompt?: Submit;
  /** `alone`: no other frontend shows the conversation. */
  popup?: { alone: boolean; coversAnother: boolean };
}

/** Calls `split` with variables for the new pane, and waits until Kiwi runs there or says why it cannot. */
export async function handOver(
  launch: Launch,
  split: (variables: string[]) => Promise<unknown>,
): Promise<void> {
  const path = socketPath(`${process.pid}.handover`);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_THE_PANE.test(name)));
  let settle = (_failure: unknown): void => {};
  const outcome = new Promise<unknown>((resolve) => {
    settle = resolve;
  });
  const stop = await listenPrivately(path, (socket) => {
    const rpc = new Rpc(socket, { launch: () => plain({ ...launch, env }), started: settle });
    void rpc.closed.then(() => settle('Kiwi ended as soon as its pane opened. Run `kiwi` to see why.'));
  });
  try {
    // Node reads this one before any of Kiwi runs.
    const certificates = env.NODE_EXTRA_CA_CERTS ? [`NODE_EXTRA_CA_CERTS=${env.NODE_EXTRA_CA_CERTS}`] : [];
    // tmux answers for a split at once, and for a popup only when it closes.
    const opened = split([`${VARIABLE}=${path}`, ...certificates]).then(() => outcome);
    const failure = await within(START_TIMEOUT_MS, Promise.race([outcome, opened]));
    if (failure === undefined)
      throw new KiwiError('Kiwi did not start in the new pane. Run `kiwi` to see why.');
    if (failure) throw new UsageError(String(failure));
  } finally {
    stop();
  }
}

export interface Handover extends Launch {
  /** Tells `kiwi pane` how the start went: a message printed here would vanish with the split. */
  report(error?: unknown): Promise<void>;
}

/** In a split that `kiwi pane` opened, takes on the caller's folder and environment. */
export async function takeOver(): Promise<Handover | undefined> {
  const path = process.env[VARIABLE];
  if (!path) return undefined;
  const rpc = new Rpc(await dial(path));
  const { env, ...launch } = await rpc.request<Launch & { env: NodeJS.ProcessEnv }>('launch');
  for (const name of Object.keys(process.env)) if (!OF_THE_PANE.test(name)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(launch.cwd);
  const report = async (error?: unknown): Promise<void> => {
    await rpc.request('started', error ? messageOf(error) : '').catch(() => {});
    rpc.close();
  };
  return { ...launch, report };
}
