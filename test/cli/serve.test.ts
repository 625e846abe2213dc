import { expect, it } from 'vitest';
import { isRunning } from '../../lib/protocol/sockets.ts';
import { kiwi } from '../support/kiwi.ts';
import { say, startModel } from '../support/model.ts';
import { startNvim } from '../support/nvim.ts';
import { KIWI, running } from '../support/pane.ts';
import { scratch } from '../support/scratch.ts';

/** A Neovim whose whole frontend is a list of the events that it got. */
async function serve() {
  const box = scratch();
  const model = await startModel([say('Hello.')]);
  const nvim = await startNvim(box, { env: model.env });
  await nvim.lua(
    `events = {}
    package.loaded['kiwi.client'] = { receive = function(batch) vim.list_extend(events, batch) end }
    job = vim.fn.jobstart(..., { rpc = true, on_exit = function(_, status) code = status end })`,
    [...KIWI, 'serve', '--stdio'],
  );
  const events = () => nvim.lua<string>('return vim.json.encode(events)');
  await expect.poll(events).toContain('snapshot');
  const send = (command: string) => nvim.lua(`vim.rpcnotify(job, 'kiwi', ${command})`);
  return { box, nvim, events, send };
}

it('names a wrong command, goes on, and sends no nil', async () => {
  const { events, send } = await serve();
  await send("{ type = 'submit', text = 5 }");
  await send("{ type = 'submit', text = 'hi', selection = {} }");
  await expect.poll(events).toContain('turn_end');
  expect(await events()).toMatch(/wrong `text`.*Hello\./);
  expect(await events()).not.toContain(':null');
});

it('ends on a signal, and takes its core along', async () => {
  const { box, nvim } = await serve();
  process.kill(await nvim.lua('return vim.fn.jobpid(job)'), 'SIGTERM');
  await expect.poll(() => nvim.lua('return code')).toBe(143);
  expect(await running(box)).toEqual([]);
});

it('ends when Neovim is killed', async () => {
  const { box, nvim } = await serve();
  const [{ pid }] = await running(box);
  nvim.child.kill('SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
});

it('exits 2 on wrong settings, with nothing on stdout', async () => {
  const box = scratch();
  box.configure('{ "allowedTools": ');
  const ended = await kiwi(box, ['serve', '--stdio']);
  expect(ended).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining('config.json') });
});
