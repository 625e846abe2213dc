import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startChat, startPuppet } from '../support/chat.ts';
import { call, calls, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';

const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 1}.`);
const text = `${lines.join('\n')}\n`;
const change = (number: number) => ({ old_string: `line ${number}.`, new_string: `LINE ${number}!` });
const edit = (path: string, ...numbers: number[]) => ({ path, edits: numbers.map(change) });
const changed = (...numbers: number[]) =>
  numbers.reduce((all, number) => all.replace(change(number).old_string, change(number).new_string), text);

const SURROUNDINGS = `return {
  listed = vim.tbl_map(function(info) return info.name end, vim.fn.getbufinfo({ buflisted = 1 })),
  tabs = vim.fn.tabpagenr('$'),
  windows = vim.tbl_map(function(win)
    return { vim.fn.bufname(vim.fn.winbufnr(win)), vim.wo[win].diff, vim.wo[win].foldmethod, vim.wo[win].wrap }
  end, vim.api.nvim_list_wins()),
  code = vim.api.nvim_win_call(vim.fn.win_getid(1), function()
    return { vim.fn.getcurpos(), vim.fn.getjumplist(), vim.fn.bufname('#'), vim.fn.maparg(']h'), vim.fn.maparg('\\\\ka') }
  end),
  shortmess = vim.o.shortmess,
}`;

test('the first and third of three hunks are accepted while the user types elsewhere', async () => {
  const box = scratch({ 'a.txt': text });
  const chat = await startChat(box, [call('multi_edit', edit('a.txt', 3, 10, 17)), say('Done.')], {
    args: ['a.txt'],
  });
  await chat.keys(':Kiwi shout<CR>');
  await chat.answer('<C-w>hggOtyped above<Esc>');
  expect(await chat.lines()).toEqual(['typed above', ...lines]);
  expect(await chat.screen()).toMatch(/^Kiwi 1\/3.*\nline 3\. .*\nLINE 3! /m);
  await chat.keys(']h\\ka');
  expect(await chat.lua('return vim.api.nvim_get_current_line()')).toBe('line 10.');
  await chat.keys('\\kx14Gotyped between<Esc>]h\\ka');
  await chat.idle();

  const expected = `typed above\n${changed(3, 17).replace('line 14.', 'typed between\nline 14.')}`;
  expect(`${await chat.text('a.txt')}\n`).toBe(expected);
  expect(chat.model.results()[0]).toMatchObject({
    isError: false,
    text: expect.stringContaining('LINE 10!'),
  });
  expect(chat.model.results()[0].text).toMatch(/refused|rejected/);
  expect(await chat.screen()).not.toContain('Kiwi 1/3');
});

test('a review across files leaves maps, buffers, windows and options as they were', async () => {
  const box = scratch({ 'a.txt': text, 'b.txt': text });
  const step = calls(
    ['multi_edit', edit('a.txt', 1)],
    ['multi_edit', edit('b.txt', 5, 20)],
    ['write_file', { path: 'new.txt', content: 'fresh\n' }],
  );
  const chat = await startChat(box, [step, say('Done.')], { args: ['a.txt'] });
  await chat.keys(':nnoremap <lt>buffer> ]h :echo "mine"<lt>CR><CR>:Kiwi /cost<CR>');
  await chat.idle();
  const before = await chat.lua(SURROUNDINGS);
  await chat.keys(':Kiwi shout<CR>');
  await chat.answer('');
  expect(await chat.screen()).toMatch(/^Kiwi 1\/4/);

  const place = () => chat.lua('return vim.fn.expand("%:t") .. ":" .. vim.fn.line(".")');
  const visited = [];
  for (const keys of ['R', ']h', ']h', ']h', ']h', '[h', '\\kx', '\\ks\\ks', '\\ka']) {
    await chat.keys(keys);
    visited.push(await place());
  }
  expect(visited.join(' ')).toBe(
    'a.txt:1 b.txt:5 b.txt:20 new.txt:1 a.txt:1 new.txt:1 a.txt:1 a.txt:1 b.txt:5',
  );
  await chat.keys('\\kx\\kA');
  await chat.idle();
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual([changed(1), changed(20)]);
  expect(existsSync(box.path('new.txt'))).toBe(false);
  expect(await chat.lua(SURROUNDINGS)).toEqual(before);
  expect(await chat.focus()).toBe('kiwi://chat');
});

test.each([
  ['LF', 'one\ntwo\n', 'one\nTWO, mine\n'],
  ['CRLF and a BOM', '\ufeffone\r\ntwo\r\n', '\ufeffone\r\nTWO, mine\r\n'],
  ['no final newline', 'one\ntwo', 'one\nTWO, mine'],
])('a proposal is rewritten side by side in a file with %s', async (_, content, expected) => {
  const box = scratch({ 'a.txt': content });
  const proposal = call('edit_file', { path: 'a.txt', old_string: 'two', new_string: 'TWO' });
  const chat = await startChat(box, [proposal, say('Done.')], { args: ['a.txt'] });
  await chat.keys(':Kiwi shout<CR>');
  await chat.answer('eA, mine<Esc>');
  expect(await chat.lua('return { vim.wo.diff, vim.fn.tabpagenr() }')).toEqual([true, 2]);
  await chat.keys(':quit<CR>');
  await expect.poll(chat.focus).toBe('kiwi://chat');
  await chat.keys('e\\ka');
  await chat.idle();
  expect(box.read('a.txt')).toBe(expected);
  expect(chat.model.results()[0].text).toContain('TWO, mine');
  expect(await chat.lua('return vim.fn.tabpagenr("$")')).toBe(1);
});

test('an answer from elsewhere leaves the user in the file, and keeps their rewritten proposal', async () => {
  const box = scratch({ 'b.txt': 'old\n' });
  const chat = await startPuppet(box);
  const hunks = [{ oldStart: 1, newStart: 1, removed: ['old'], added: ['new'], above: [], below: [] }];
  const file = {
    kind: 'edit' as const,
    path: box.path('b.txt'),
    label: 'b.txt',
    before: 'old\n',
    after: 'new\n',
    hunks,
  };
  await chat.ask({ kind: 'approve', title: 'Edit', reason: 'Asks.', canAlways: false, files: [file] });
  await chat.answer('R\\ksA words<Esc>\\ks');
  expect(await chat.screen()).toContain('rewritten');
  await chat.emit({ type: 'settled', id: 1 });
  expect(await chat.lua('return { vim.fn.expand("%:."), vim.bo.buflisted }')).toEqual(['b.txt', true]);
  await chat.keys('\\ki<Up>');
  expect(await chat.typed()).toBe('new words\n');
});

test('saving is no answer, and rejecting every hunk changes nothing', async () => {
  const box = scratch({ 'a.txt': text });
  const chat = await startChat(box, [call('multi_edit', edit('a.txt', 3, 10)), say('Fine.')], {
    args: ['a.txt'],
  });
  await chat.keys(':Kiwi shout<CR>');
  await chat.answer('R:write<CR>\\ks:silent! write<CR>\\ks');
  expect([await chat.state(), box.read('a.txt')]).toEqual(['waiting', text]);
  await chat.keys('\\kX');
  await chat.idle();
  expect(box.read('a.txt')).toBe(text);
  expect(chat.model.results()[0].isError).toBe(true);
});

test('a refused hunk on the first line leaves no filler above it', async () => {
  const chat = await startChat(
    scratch({ 'a.txt': text }),
    [call('multi_edit', edit('a.txt', 1)), say('Fine.')],
    {
      args: ['a.txt'],
    },
  );
  await chat.keys(':Kiwi shout<CR>');
  await chat.sees(/^Kiwi 1\/1/);
  await chat.answer('n');
  expect(await chat.screen()).toMatch(/^line 1\./);
});

test('/diff fills quickfix, and a rejected hunk is reverted', async () => {
  const box = scratch({ 'a.txt': text });
  const chat = await startChat(box, [call('multi_edit', edit('a.txt', 3, 10)), say('Done.')]);
  await chat.keys(':Kiwi shout<CR>');
  await chat.answer('y');
  await chat.idle();
  await chat.keys(':Kiwi /diff<CR>');
  await chat.answer('<C-w>h:cfirst<CR>');
  expect(await chat.lua('return vim.tbl_map(function(e) return e.lnum end, vim.fn.getqflist())')).toEqual([
    3, 10,
  ]);
  expect(await chat.screen()).toMatch(/^Kiwi 1\/2.*\nline 3\. .*\nLINE 3! /m);
  await chat.keys('\\kx\\ka');
  await expect.poll(() => box.read('a.txt')).toBe(changed(10));
  expect(await chat.focus()).toBe('a.txt');
});

test('a proposed line wider than the window is wrapped, with its control characters shown', async () => {
  const long = call('edit_file', {
    path: 'a.txt',
    old_string: 'line 9.',
    new_string: `${'漢'.repeat(100)}\u001bend`,
  });
  const chat = await startChat(scratch({ 'a.txt': text }), [long], { args: ['a.txt'] });
  await chat.keys(':Kiwi go<CR>:Kiwi<CR>');
  await chat.listening();
  const screen = await chat.screen();
  expect(screen.match(/漢/g)).toHaveLength(100);
  expect(screen).toContain('^[end');
});

test('d runs the diffTool on both texts', async () => {
  const box = scratch({ 'a.txt': text });
  box.configure({ diffTool: 'diff -u' });
  const chat = await startChat(box, [call('multi_edit', edit('a.txt', 3)), say('Done.')]);
  await chat.keys(':Kiwi shout<CR>');
  await chat.answer('d');
  await chat.sees(/@@.*-line 3\..*\+LINE 3!/s);
  await expect.poll(async () => (await chat.mode()).mode).toBe('nt');
  await chat.keys('qy');
  await expect.poll(() => box.read('a.txt')).toBe(changed(3));
});
