import { messageOf } from '../base/errors.ts';
import { Seat } from '../client/client.ts';
import type { Core } from '../core/core.ts';
import { NvimConnection } from '../nvim/connection.ts';
import { EventBatcher } from '../protocol/batch.ts';
import { parseCommand } from '../protocol/commands.ts';
import type { Options } from './options.ts';
import { endingSignal } from './signals.ts';

/** `kiwi serve --stdio`: the conversation of the Neovim that started this process. */
export async function runServe(options: Options): Promise<number> {
  let hosted: Core | undefined;
  const nvim = NvimConnection.overStreams(process.stdin, process.stdout, {
    onBlocked: (blocked) => hosted?.setActivity(blocked ? 'waiting for the editor' : undefined),
  });
  const batcher = new EventBatcher((events) => nvim.post('require("kiwi.client").receive(...)', events));
  let exit = (_code: number): void => {};
  const exited = new Promise<number>((resolve) => {
    exit = resolve;
  });
  void endingSignal().then(exit);
  void nvim.closed.then(() => exit(0));

  const seat: Seat = new Seat(options, {
    receive(event) {
      batcher.add(event);
      if (event.type === 'exit') exit(0);
    },
    async supplyEditor(core) {
      hosted = core;
      if (options.nvim === false) return { ready: async () => {} };
      const ready = nvim.workspace().then(
        (workspace) => core.useWorkspace(workspace),
        (error: unknown) => seat.say('error', `Kiwi cannot use this editor's buffers: ${messageOf(error)}`),
      );
      return { ready: () => ready };
    },
    async editorSocket() {
      if (options.nvim === false) return undefined;
      const code = 'return vim.v.servername ~= "" and vim.v.servername or vim.fn.serverstart()';
      return nvim.lua<string>(code).catch(() => undefined);
    },
  });

  const seated = seat.joinOrStart();
  nvim.onNotification('kiwi', (command) => {
    // A failure to start is reported once, below.
    void seated.then(() => accept(seat, command)).catch(() => {});
  });
  try {
    await seated;
    return await exited;
  } finally {
    await seat.close();
    batcher.flush();
    await new Promise((resolve) => process.stdout.on('error', resolve).write('', resolve));
    nvim.close();
  }
}

function accept(seat: Seat, command: unknown): void {
  try {
    seat.send(parseCommand(command));
  } catch (error) {
    seat.say('error', messageOf(error));
  }
}
