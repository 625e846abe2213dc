import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { startChat, startPuppet } from '../support/chat.ts';
import { call, gate, say } from '../support/model.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

test('a typed ! runs with no model, shows all of its output, and goes with the next prompt', async () => {
  const chat = await startChat(scratch(), [say('Seen.')]);
  await chat.keys(':Kiwi<CR>!seq 41 48');
  await chat.sees('runs in the shell');
  await chat.keys('<CR>');
  await expect.poll(chat.transcript).toMatch(/✓ Run seq 41 48.*\n {2}41\n.*48/s);
  expect(chat.model.requests).toEqual([]);
  await chat.keys('and?<CR>');
  await chat.sees('Seen.');
  expect(JSON.stringify(chat.model.requests[0].messages)).toContain('41\\n42');
});

test('only a ! that was typed makes a command, in the history too', async () => {
  const chat = await startPuppet(scratch());
  const sent = async (keys: string) => {
    await chat.keys(`${keys}<CR>`);
    const { text, shell } = (await chat.sent()).at(-1) as { text: string; shell?: boolean };
    return `${shell ? 'runs' : 'asks'} ${text}`;
  };
  const paste = (text: string) => chat.lua('vim.api.nvim_paste(..., true, -1)', text);
  await chat.lua('vim.fn.setreg("a", "!put")');
  expect(await sent('i!typed')).toBe('runs !typed');
  await paste('!pasted');
  expect(await sent('')).toBe('asks !pasted');
  expect(await sent('<Up><Up>')).toBe('runs !typed');
  expect(await sent('<Up><Up>')).toBe('asks !pasted');
  expect(await sent('<C-r>a')).toBe('asks !put');
  expect(await sent('!<BS><C-r>a too')).toBe('asks !put too');
  expect(await sent('!x<Esc>0"aPA')).toBe('asks !put!x');
  expect(await sent('later<Home>!')).toBe('runs !later');
  await chat.keys('!cat ');
  await paste('a.txt');
  expect(await sent('')).toBe('runs !cat a.txt');
  await chat.lua('require("kiwi").send("!scripted")');
  expect((await chat.sent()).at(-1)).toEqual({ type: 'submit', text: '!scripted' });
});

test('Up takes a queued prompt back, and /copy fills the register', async () => {
  const { until, open } = gate();
  const chat = await startChat(scratch(), [{ ...say('The reply.'), until }]);
  await chat.keys(':Kiwi<CR>go<CR>');
  await chat.sees('The reply.');
  await chat.keys('on second thoughts<CR>');
  await chat.sees('Queued: Up');
  await chat.keys('<Up>');
  await expect.poll(chat.typed).toBe('on second thoughts');
  await chat.keys(', no');
  expect(await chat.typed()).toBe('on second thoughts, no');
  expect(await chat.transcript()).not.toContain('second thoughts');
  open();
  await chat.idle();
  expect(chat.model.requests).toHaveLength(1);
  await chat.command('Kiwi /copy');
  await chat.sees('Copied the last reply');
  expect(await chat.lua('return vim.fn.getreg("")')).toBe('The reply.');
});

test('a commit shows a diff like the others, and e changes its message', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const git = (...args: string[]) => execFileSync('git', args, { cwd: box.project, env: box.env }).toString();
  git('init', '-q');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('add', '.');
  git('commit', '-qm', 'First');
  writeFiles(box.project, { 'a.txt': 'two\n' });
  const commit = call('git_commit', { message: 'Count on', paths: ['a.txt'] });
  const chat = await startChat(box, [commit, say('Committed.')]);
  await chat.keys(':Kiwi go<CR>');
  await chat.listening();
  expect(await chat.transcript()).toMatch(
    /Commit this\?.*\n {2}Count on\n.*1 - one\n *1 \+ two.*e edit the message/s,
  );
  await chat.answer('e');
  await chat.keys('A to two<C-s>');
  await chat.sees('Committed.');
  expect(git('log', '-1', '--format=%s')).toBe('Count on to two\n');
});
