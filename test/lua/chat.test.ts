import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { call, cast, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';

const touch = (name: string) => call('bash', { command: `touch ${name}` });
const never = new Promise(() => {});

test('a prompt from the input is answered, and one key approves', async () => {
  const box = scratch();
  const chat = await startChat(box, [touch('made'), say('Made it.')]);
  await chat.keys(':Kiwi<CR>');
  expect(await chat.lua('return vim.bo.filetype')).toBe('kiwi-input');
  await chat.keys('first line<C-j>second line<CR>');
  await chat.answer('y');
  expect(await chat.lua('return vim.bo.filetype')).toBe('kiwi');
  await chat.sees('Made it.');
  expect(existsSync(box.path('made'))).toBe(true);
  expect(chat.model.userText()).toContain('first line\nsecond line');
  expect(await chat.screen()).toMatch(/ask +claude-sonnet/);

  await chat.keys('idraft<Up>');
  expect(await chat.typed()).toBe('first line\nsecond line');
  await chat.keys('<Down><Down>');
  expect(await chat.typed()).toBe('draft');
  await chat.keys('<Esc>:Kiwi<CR>');
  expect(await chat.lua('return vim.fn.winnr("$")')).toBe(1);
});

test('r and A lead straight to their text', async () => {
  const box = scratch();
  const chat = await startChat(box, [touch('a'), touch('b'), touch('b'), say('Done.')]);
  const typing = () => expect.poll(async () => (await chat.mode()).mode).toBe('i');
  await chat.keys(':Kiwi go<CR>');
  await chat.answer('r');
  await typing();
  await chat.keys('call it b<CR>');
  await chat.answer('A');
  await typing();
  await chat.keys('<CR>');
  await chat.idle();
  expect(chat.model.results().map((result) => result.isError)).toEqual([true, false, false]);
  expect(chat.model.results()[0].text).toContain('call it b');
});

test('the Lua functions drive a turn without moving the cursor, and events mark it', async () => {
  const box = scratch({ 'a.txt': 'old\n' });
  const script = [
    call('edit_file', { path: 'a.txt', old_string: 'old', new_string: 'new' }),
    { until: never },
  ];
  const init = `events = {}
    vim.api.nvim_create_autocmd('User', { pattern = 'Kiwi{Turn*,Request,Settled,Edited}', callback = function(event)
      local data = event.data or {}
      table.insert(events, vim.trim(event.match .. ' ' .. (data.outcome or data.kind or data.paths and data.paths[1] or '')))
    end })`;
  const chat = await startChat(box, script, { init, args: ['a.txt'] });
  expect(await chat.state()).toBe('off');
  expect(await chat.lua('return require("kiwi").answer("yes")')).toBe(false);
  await expect(chat.lua('require("kiwi").answer("maybe")')).rejects.toThrow('"yes", "no" or "all"');
  await chat.lua('require("kiwi").send("go")');
  await expect.poll(chat.state).toBe('waiting');
  expect(await chat.lua('return require("kiwi").answer("yes")')).toBe(true);
  await expect.poll(() => chat.model.requests.length).toBe(2);
  expect(await chat.state()).toBe('working');
  await chat.lua('require("kiwi").interrupt()');
  await expect
    .poll(() => chat.lua('return events'))
    .toEqual([
      'KiwiTurnStart',
      'KiwiRequest approve',
      'KiwiSettled',
      `KiwiEdited ${box.path('a.txt')}`,
      'KiwiTurnEnd interrupted',
    ]);
  expect(await chat.focus()).toBe('a.txt');
});

test('keys change the mode, move a command to the background, and interrupt', async () => {
  const script = [call('bash', { command: 'echo li$((1))ve; sleep 600', timeout: 600 }), { until: never }];
  const chat = await startChat(scratch(), script);
  await chat.keys(':Kiwi<CR><S-Tab>');
  await chat.sees(/ auto +claude/);
  await chat.keys('<S-Tab>');
  await chat.sees(/ work +claude/);
  await chat.keys('go<CR>');
  await chat.sees(/li1ve.*C-b background/s);
  await chat.keys('<C-b>');
  await expect.poll(() => chat.model.results()[0]?.text).toContain('background');
  await chat.keys('<C-c>');
  await chat.idle();
});

test('a range, a motion and a diagnostic go along with the prompt', async () => {
  const box = scratch({ 'a.txt': 'alpha\nbeta\n\ngamma\ndelta\n\nomega\n' });
  const chat = await startChat(box, () => say('Seen.'), { args: ['a.txt'] });
  const sent = async (keys: string) => {
    const before = chat.model.userText().length;
    await chat.keys(keys);
    await chat.idle();
    await chat.keys('<Esc><C-w>h');
    return chat.model.userText().slice(before);
  };
  expect(await sent('Vj:Kiwi 50% | "this" #1<CR>')).toMatch(
    /^(?=.*50% \| "this" #1).*alpha.*beta(?!.*gamma)/s,
  );
  await chat.keys('4G\\koip');
  await chat.sees('with a.txt:4-5');
  expect(await sent('explain<CR>')).toMatch(/gamma.*delta/s);
  await chat.keys('G\\kf');
  await chat.sees('no diagnostic');
  await chat.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace('test'), 0, {
    { lnum = 6, col = 0, end_col = 2, message = 'too Greek' }, { lnum = 6, col = 3, end_col = 5, message = 'other' } })`);
  await sent('\\kf');
  // A fix is a conversation of its own.
  const fix = chat.model.userText();
  expect(fix).toMatch(/^(?=.*omega).*line 7: too Greek/s);
  expect(fix).not.toContain('line 7: other');
});

test('commands and mentions complete in the input and on the command line', async () => {
  const chat = await startChat(scratch({ 'src/apple.txt': '' }), []);
  await chat.keys(':Kiwi /mode pl');
  await expect
    .poll(() => chat.lua('return vim.fn.getcompletion("Kiwi /mode pl", "cmdline")'))
    .toEqual(['plan']);
  await chat.keys('<Tab><CR>');
  await chat.sees(/ plan +claude/);

  await chat.keys('\\ki/cos');
  await chat.sees(/\/cost +Show/);
  await chat.keys('<C-u>see @app');
  await chat.sees('@src/apple.txt');
  await chat.keys('<Tab><CR> now');
  expect(await chat.typed()).toMatch(/^see @src\/apple.txt +now$/);
});

test('/exit closes the chat, and the next :Kiwi starts afresh', async () => {
  const chat = await startChat(scratch(), [say('Hello.')]);
  await chat.keys(':Kiwi hi<CR>');
  await chat.idle();
  await chat.keys('\\ki/exit<CR>');
  await expect.poll(chat.state).toBe('off');
  expect(await chat.lua('return #vim.api.nvim_list_wins()')).toBe(1);
  await chat.keys(':Kiwi<CR>');
  await chat.sees('claude');
  expect(await chat.transcript()).not.toContain('Hello.');
});

test('C-c stops a delegated agent after its turn, but not on the way out of Insert mode', async () => {
  const { script } = cast({
    go: [call('delegate', { operation: 'launch', prompt: 'far', agent: 'explore' }), say('Started.')],
    far: [{ until: never }],
  });
  const chat = await startChat(scratch(), script);
  await chat.keys(':Kiwi<CR>go<CR>');
  await chat.sees(/Started/);
  await chat.idle();
  await chat.keys('<C-c>');
  await chat.keys(':Kiwi /todo<CR>');
  await chat.idle();
  expect(await chat.screen()).not.toContain('cancelled');
  await chat.keys('<C-c>');
  await chat.sees(/cancelled/);
});
