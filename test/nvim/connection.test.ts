import { createServer } from 'node:net';
import { join } from 'node:path';
import { pack, unpack } from 'msgpackr';
import { expect, onTestFinished, test } from 'vitest';
import { KiwiError } from '../../lib/base/errors.ts';
import { NvimConnection } from '../../lib/nvim/connection.ts';
import { startNvim } from '../support/nvim.ts';
import { scratch } from '../support/scratch.ts';

test('posts and calls run in order, and notifications come back', async () => {
  const nvim = await startNvim(scratch());
  const connection = await nvim.connect();
  const heard: unknown[] = [];
  connection.onNotification('note', (...args) => heard.push(args));
  const first = connection.lua('vim.g.order = "a"');
  connection.post('vim.g.order = vim.g.order .. ...', 'b');
  await connection.lua('vim.rpcnotify(..., "note", vim.g.order, 2)', await connection.channel());
  await first;
  expect(heard).toEqual([['ab', 2]]);
  await expect(connection.lua('error("boom")')).rejects.toThrow(/boom/);
});

test('a call behind a pending key reports the wait, and goes on with the next key', async () => {
  const nvim = await startNvim(scratch());
  const states: boolean[] = [];
  const connection = await nvim.connect({ onBlocked: (blocked) => states.push(blocked) });
  await nvim.input('g');
  await expect.poll(nvim.mode).toMatchObject({ blocking: true });
  const call = connection.lua('return 7');
  await expect.poll(() => states).toEqual([true]);
  await nvim.input('g');
  expect(await call).toBe(7);
  expect(states).toEqual([true, false]);
});

test('calls fail, and do not hang, when Neovim is killed', async () => {
  const nvim = await startNvim(scratch());
  const connection = await nvim.connect();
  await nvim.input('g');
  await expect.poll(nvim.mode).toMatchObject({ blocking: true });
  const call = connection.lua('return 7');
  nvim.child.kill('SIGKILL');
  await expect(call).rejects.toThrow(KiwiError);
  await connection.closed;
  await expect(connection.lua('return 7')).rejects.toThrow(/Neovim has exited/);
});

test('a missing socket is named', async () => {
  const path = join(scratch().root, 'none.sock');
  await expect(NvimConnection.toSocket(path)).rejects.toThrow(`Cannot reach Neovim at ${path}`);
});

test('a Neovim that is too old is named', async () => {
  const path = join(scratch().root, 'old.sock');
  const version = new Map(Object.entries({ major: 0, minor: 9, patch: 5 }));
  const server = createServer((socket) =>
    socket.on('data', (data) =>
      socket.write(pack([1, unpack(data)[1], null, [1, new Map([['version', version]])]])),
    ),
  ).listen(path);
  onTestFinished(() => void server.close());
  await expect(NvimConnection.toSocket(path)).rejects.toThrow(
    /needs Neovim 0\.11 or later, and this is 0\.9\.5/,
  );
});
