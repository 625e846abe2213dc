import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startChat, startPuppet, status, useNode } from '../support/chat.ts';
import { call, gate, say } from '../support/model.ts';
import { type Nvim, startNvim } from '../support/nvim.ts';
import { repository, scratch } from '../support/scratch.ts';

const corePid = (nvim: Pick<Nvim, 'lua'>) =>
  nvim.lua<number>(`for _, channel in ipairs(vim.api.nvim_list_chans()) do
    if channel.argv and vim.list_contains(channel.argv, 'serve') then return vim.fn.jobpid(channel.id) end
  end`);

function alive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('when Node dies, Neovim says so, and :Kiwi resumes the conversation', async () => {
  const script = [call('bash', { command: 'touch made' }, 'I will make it.'), say('Still here.')];
  const chat = await startChat(scratch(), script);
  await chat.keys(':Kiwi remember the word plum<CR>');
  await chat.answer('ihalf typed<Esc>');
  process.kill(await corePid(chat), 'SIGKILL');
  await chat.sees(/Kiwi stopped \(signal 9\).*:Kiwi resumes/s);
  expect(await chat.state()).toBe('off');
  expect(await chat.transcript()).not.toContain('y yes');

  await chat.keys(':Kiwi<CR>');
  await expect.poll(chat.transcript).not.toContain('Kiwi stopped');
  expect(await chat.transcript()).toContain('I will make it.');
  await chat.keys(', go on<CR>');
  await chat.sees('Still here.');
  expect(chat.model.userText()).toMatch(/plum.*half typed, go on/s);
});

test('a pending key holds an edit back, and loses neither', async () => {
  const box = scratch({ 'a.txt': 'one\ntwo\n' });
  const { until, open } = gate();
  const edit = { ...call('edit_file', { path: 'a.txt', old_string: 'two', new_string: 'TWO' }), until };
  const init = 'require("kiwi").setup({ args = { "--mode", "work" } })';
  const chat = await startChat(box, [edit, say('Done.')], { init, args: ['a.txt'] });
  await chat.keys(':Kiwi go<CR>');
  await expect.poll(() => chat.model.requests.length).toBe(1);
  await chat.input('f');
  await expect.poll(async () => (await chat.mode()).blocking).toBe(true);
  open();
  await chat.keys('eaself<Esc>');
  await chat.idle();
  expect(await chat.lines('a.txt')).toEqual(['oneself', 'TWO']);
});

test('quitting mid-turn ends the core and its command, and keeps the conversation', async () => {
  const box = scratch();
  const command = 'echo $$ > pid; echo sta$((1))ted; sleep 600';
  const chat = await startChat(box, [call('bash', { command, timeout: 600 })]);
  await chat.keys(':Kiwi a long job<CR>');
  await chat.answer('y');
  await chat.sees('sta1ted');
  const pids = [await corePid(chat), Number(box.read('pid'))];
  await chat.input(':qall<CR>');
  expect(await chat.exited).toEqual([0, null]);
  await expect.poll(() => pids.filter(alive)).toEqual([]);

  const init = 'require("kiwi").setup({ args = { "--continue" } })';
  const next = await startChat(box, [say('Back.')], { init });
  await next.keys(':Kiwi again<CR>');
  await next.sees(/a long job.*Back\./s);
});

test('broken settings are named, and the prompt comes back to be sent again', async () => {
  const box = scratch();
  box.configure('{ "mode": ');
  const chat = await startChat(box, [say('Mended.')]);
  await chat.keys(':Kiwi my careful words<CR>');
  await expect.poll(chat.transcript).toMatch(/could not start \(exit code 2\).*config\.json/s);
  expect(await chat.typed()).toBe('my careful words');
  box.configure({});
  await chat.keys('\\ki<CR>');
  await chat.sees('Mended.');
});

test('with the chat closed, a long error raises no prompt', async () => {
  const box = scratch();
  const init = useNode(
    box,
    'until [ -e die ]; do sleep 0.05; done; seq 1 500 >&2; echo the cause >&2; exit 1',
  );
  const chat = await startChat(box, [], { init });
  await chat.keys(':Kiwi go<CR>:Kiwi<CR>');
  box.write({ die: '' });
  await chat.sees('Kiwi could not start (exit code 1)');
  expect(await chat.mode()).toEqual({ mode: 'n', blocking: false });
  expect(await chat.transcript()).toContain('the cause');
});

test('a missing Node gives the cause and the remedy', async () => {
  const chat = await startChat(scratch(), [], { init: 'require("kiwi").setup({ node = "no-such-node" })' });
  await chat.keys(':Kiwi hello<CR>');
  expect(await chat.transcript()).toMatch(/Node was not found: `no-such-node`.*Install Node 20\.19/s);
  expect(await chat.typed()).toBe('hello');
});

test('an unbuilt copy without sources says where to build', async () => {
  const box = scratch();
  const copy = join(box.root, 'copy');
  for (const name of ['lua', 'plugin', 'bin'])
    cpSync(join(repository, name), join(copy, name), { recursive: true });
  const nvim = await startNvim(box, { init: `vim.opt.runtimepath:prepend(${JSON.stringify(copy)})` });
  await nvim.keys(':Kiwi<CR>');
  expect((await nvim.lines('kiwi://chat')).join('\n')).toContain(
    `not built.\n  Run \`npm run build\` in ${copy}.`,
  );
});

test('an old Neovim gives the cause and the remedy', async () => {
  const init =
    'vim.fn.has = function(feature) return feature == "nvim-0.11" and 0 or vim.call("has", feature) end';
  const nvim = await startNvim(scratch(), { plugin: true, init });
  await nvim.keys(':Kiwi hello<CR>');
  expect(await nvim.screen()).toContain('Kiwi needs Neovim 0.11 or later. Install');
});

test('a core of another version is refused', async () => {
  const chat = await startPuppet(scratch());
  await chat.emit({ type: 'snapshot', version: 99, items: [], todos: [], status });
  expect(await chat.transcript()).toMatch(/different versions.*npm run build/s);
  expect(await chat.state()).toBe('off');
});
