// `kiwi serve --mcp`: Kiwi's tools for an agent that runs beside Neovim. That agent starts it.
import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { messageOf, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import type { Core } from '../core/core.ts';
import { CoreServer } from '../core/server.ts';
import { NextDoorBackend } from '../next-door/backend.ts';
import { toolServer } from '../next-door/tools.ts';
import { NvimFinder } from '../nvim/discovery/finder.ts';
import { canShowRequests, showRequests } from '../nvim/requests.ts';
import { share } from '../protocol/share.ts';
import { paneOutput } from '../tmux/shell-output.ts';
import { tmuxAddress } from '../tmux/tmux.ts';
import { startCore } from './core.ts';
import type { Options } from './options.ts';
import { endingSignal } from './signals.ts';

const HOW_TO_BE_ASKED =
  "Tell the user: Kiwi asks in a Neovim that has Kiwi's plugin and is open in this project, and it found none.";

/** Keeps count of the places where the user can answer. With none, requests are refused and do not wait. */
class Audience {
  private readonly present = new Set<unknown>();

  constructor(private readonly core: Core) {}

  set(place: unknown, isPresent: boolean): void {
    if (isPresent) this.present.add(place);
    else this.present.delete(place);
    const { requests, backend } = this.core.conversation;
    requests.available = this.present.size > 0;
    if (requests.available || !requests.current) return;
    backend.tell('The editor closed before the user answered.');
    requests.answer(requests.current.id, { choice: 'no' });
  }
}

export async function runMcp(options: Options): Promise<number> {
  if (options.continue || options.resume !== undefined || options.worktree !== undefined)
    throw new UsageError('`kiwi serve --mcp` works where its agent does, in a conversation of its own.');
  const core = await startCore(options, {
    cwd: process.cwd(),
    interactive: false,
    needsModel: false,
    isNextDoor: true,
    createBackend: (conversation) => new NextDoorBackend(conversation),
    paneOutput: () => paneOutput(),
  });
  for (const { title, body } of core.conversation.transcript.items) console.error(`kiwi: ${title}: ${body}`);

  const audience = new Audience(core);
  let greeted: Promise<void> | undefined;
  const where = {
    project: core.project.dirs.project,
    only: options.nvim,
    address: tmuxAddress,
    anywhere: true,
  };
  const finder = new NvimFinder(core, where, (connection) => {
    greeted = canShowRequests(connection).then((can) => audience.set(connection, can));
    void showRequests(connection, (receive) => core.connect(receive), {
      isWanted: () => true,
      insists: true,
    });
    void connection.closed.then(() => audience.set(connection, false));
  });
  const server = new CoreServer(core, finder);
  // The agent counts as a frontend, so the conversation outlasts those that look in on it.
  server.connect(() => {}, {});
  server.watch(({ attached = 0 }) => audience.set(server, attached > 1));

  // Agents start their servers whether or not they use them. An unused one is no conversation to list.
  let sharing: Promise<(() => void) | undefined> | undefined;
  const mcp = toolServer({
    actions: () => core.conversation.actions,
    async ready() {
      sharing ??= share(server).catch((error: unknown) => {
        console.error(`kiwi: No frontend can join this conversation: ${messageOf(error)}`);
        return undefined;
      });
      await Promise.all([sharing, finder.ready()]);
      await greeted;
    },
    async inTurn(call, cancelled, run) {
      const { record, requests } = core.conversation;
      const backend = core.conversation.backend as NextDoorBackend;
      const agent = oneLine(mcp.getClientVersion()?.name ?? 'An agent', 40);
      if (!record.label.title) record.rename(`${agent}, next door`);
      return backend.perform(agent, call, cancelled, async (turn) => {
        const hadNobody = !requests.available;
        const result = await run(turn);
        if (hadNobody && call.live.item.summary?.endsWith('would allow it')) backend.tell(HOW_TO_BE_ASKED);
        return result;
      });
    },
  });

  try {
    await finder.start();
    await mcp.connect(new StdioServerTransport());
    const left = Promise.race([once(process.stdin, 'close'), server.ended]).then(() => 0);
    return await Promise.race([left, endingSignal()]);
  } finally {
    await mcp.close();
    await server.stop('The agent next door has ended.');
    (await sharing)?.();
    finder.close();
  }
}
