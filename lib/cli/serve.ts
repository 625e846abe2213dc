import { messageOf } from '../base/errors.ts';
import { Client } from '../client/client.ts';
import { NvimConnection } from '../nvim/connection.ts';
import { EventBatcher } from '../protocol/batch.ts';
import { parseCommand } from '../protocol/commands.ts';
import type { Options } from './options.ts';
import { endingSignal } from './signals.ts';

/** A TCP address is no private way in, and a relative path depends on where it is dialled from. */
const OWN_SOCKET = `
  for _, name in ipairs(vim.fn.serverlist()) do
    if name:find("^/") and vim.uv.fs_stat(name) then return name end
  end
  return vim.fn.serverstart()`;

/** `kiwi serve --stdio`: the way to conversations for the Neovim that started this process. */
export async function runServe(options: Options): Promise<number> {
  const nvim = NvimConnection.overStreams(process.stdin, process.stdout);
  const batcher = new EventBatcher((events) => nvim.post('require("kiwi.client").receive(...)', events));
  let exit = (_code: number): void => {};
  const exited = new Promise<number>((resolve) => {
    exit = resolve;
  });
  void endingSignal().then(exit);
  void nvim.closed.then(() => exit(0));

  const client: Client = new Client(options, {
    receive(event) {
      batcher.add(event);
      if (event.type === 'exit') exit(0);
    },
    editorSocket: () => nvim.lua<string>(OWN_SOCKET).catch(() => undefined),
  });

  const joined = client.joinOrStart();
  nvim.onNotification('kiwi', (command) => {
    // A failure to start is reported once, below.
    void joined.then(() => accept(client, command)).catch(() => {});
  });
  try {
    await joined;
    return await exited;
  } finally {
    await client.close();
    batcher.flush();
    await new Promise((resolve) => process.stdout.on('error', resolve).write('', resolve));
    nvim.close();
  }
}

function accept(client: Client, command: unknown): void {
  try {
    client.send(parseCommand(command));
  } catch (error) {
    client.say('error', messageOf(error));
  }
}
