// `kiwi serve --core`: the detached process that holds one conversation. Frontends start it, never a user.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KiwiError, messageOf, UsageError } from '../base/errors.ts';
import { explain } from '../base/logs.ts';
import type { Launch, Started } from '../client/launch.ts';
import type { Core } from '../core/core.ts';
import { CoreServer } from '../core/server.ts';
import { NvimFinder } from '../nvim/discovery/finder.ts';
import { showRequests } from '../nvim/requests.ts';
import { share } from '../protocol/share.ts';
import { Segment } from '../tmux/segment.ts';
import { paneOutput } from '../tmux/shell-output.ts';
import { type TmuxAddress, tmuxAddress } from '../tmux/tmux.ts';
import { startCore } from './core.ts';
import { endingSignal } from './signals.ts';

const tellStarter = (started: Started): Promise<unknown> =>
  new Promise((resolve) => process.send?.(started, resolve));

/** Where the usual folder cannot be written, the frontend that started it still gets a way in. */
async function listen(
  server: CoreServer,
  core: Core,
  detached = false,
): Promise<{ socket?: string; stop(): void }> {
  try {
    return { stop: await share(server) };
  } catch (error) {
    const why = `${messageOf(error)}. Set XDG_RUNTIME_DIR to a folder of your own.`;
    if (detached) throw new KiwiError(`Nobody could join a detached conversation: ${why}`);
    core.conversation.warn(`Other frontends cannot join this conversation: ${why}`);
    const folder = mkdtempSync(join(tmpdir(), 'kiwi-'));
    const socket = join(folder, 'core.sock');
    const stop = await share(server, socket);
    return {
      socket,
      stop() {
        stop();
        rmSync(folder, { recursive: true, force: true });
      },
    };
  }
}

async function serve({
  options,
  detached,
  offersEditor,
  offerCutShort,
  from,
}: Launch & { from: string }): Promise<void> {
  let server: CoreServer | undefined;
  const startedIn = tmuxAddress();
  const address = (): TmuxAddress | undefined => server?.panes[0] ?? startedIn;
  const core = await startCore(options, {
    cwd: process.cwd(),
    interactive: true,
    paneOutput: () => paneOutput(address()),
    needsModel: detached,
  });
  // The Neovim that Kiwi was started from is of no use to a conversation that works elsewhere.
  if (core.project.dirs.project !== from) delete process.env.NVIM;
  const finder = new NvimFinder(
    core,
    { project: core.project.dirs.project, only: options.nvim, address },
    (connection) =>
      void showRequests(connection, (receive) => core.connect(receive), {
        isWanted: () => server?.isAttended === true,
      }),
  );
  const segment = new Segment(startedIn);
  let stopSharing: (() => void) | undefined;
  try {
    await finder.start(offersEditor);
    const started = new CoreServer(core, finder);
    server = started;
    if (detached) started.detach();
    else if (offerCutShort) core.offerCutShort();
    const { socket, stop } = await listen(started, core, detached);
    stopSharing = stop;
    started.watch((listing) => segment.show(listing));
    void endingSignal().then(() => started.stop());
    process.once('disconnect', () => started.starterLeft());
    const listing = await started.describe();
    await tellStarter({ listing: listing && { ...listing, socket } });
    if (!process.connected) started.starterLeft();
    await started.ended;
  } finally {
    await Promise.all([server?.stop() ?? core.close(), segment.clear()]);
    stopSharing?.();
    finder.close();
  }
}

export async function runCore(launch: string): Promise<number> {
  if (!process.send) throw new UsageError('`kiwi serve` needs --stdio or --mcp.');
  try {
    await serve(JSON.parse(launch));
    return 0;
  } catch (error) {
    await tellStarter({ failure: explain(error), isUsage: error instanceof UsageError });
    return 1;
  }
}
