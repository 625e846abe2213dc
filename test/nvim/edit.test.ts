import { chmodSync, linkSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startEditor } from './editor.ts';

const FIVE = 'one\ntwo\nthree\nfour\nfive\n';
const OPEN = { args: ['a.txt'] };

test('reading sees unsaved text, and a file that is not open is not loaded for it', async () => {
  const { nvim, read, workspace, box, buffers } = await startEditor({ 'a.txt': FIVE, 'b.txt': 'b\n' }, OPEN);
  await nvim.keys('Atyped');
  expect(await read('a.txt')).toMatchObject({ text: FIVE.replace('one', 'onetyped'), unsaved: true });
  expect(await read('b.txt')).toMatchObject({ text: 'b\n', unsaved: false });
  expect((await workspace.unsaved()).map(({ path }) => path)).toEqual([box.path('a.txt')]);
  expect(await workspace.read(box.path('none.txt'))).toBeUndefined();
  expect(await buffers()).toEqual(['a.txt']);
});

test('an edit keeps the cursor, marks, extmarks and folds', async () => {
  const { nvim, edit, box } = await startEditor({ 'a.txt': 'one\ntwo = 2 + x\nthree\nfour\nfive\n' }, OPEN);
  await nvim.keys('3Gzfj5Gma2Gmbfx');
  await nvim.lua(`vim.api.nvim_buf_set_extmark(0, vim.api.nvim_create_namespace('t'), 1, 10, {})`);
  await edit('a.txt', 'two = 2', '-- a comment\ntwo = 222');
  expect(box.read('a.txt')).toBe('one\n-- a comment\ntwo = 222 + x\nthree\nfour\nfive\n');
  expect(
    await nvim.lua(`return {
      cursor = vim.api.nvim_win_get_cursor(0), a = vim.fn.line("'a"), b = vim.fn.line("'b"),
      fold = { vim.fn.foldclosed(4), vim.fn.foldclosedend(4) }, modified = vim.bo.modified,
      extmark = vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('t'), 0, -1, {})[1] }`),
  ).toEqual({ cursor: [3, 12], a: 6, b: 3, fold: [4, 5], modified: false, extmark: [1, 2, 12] });
});

test('each edit is one undo step, apart from the typing around it', async () => {
  const { nvim, edit } = await startEditor({ 'a.txt': 'a\nb\nc\n' }, OPEN);
  await nvim.keys('A1');
  await edit('a.txt', 'b\nc', 'B\nC');
  await edit('a.txt', 'C', 'CC');
  await nvim.keys('2<Esc>');
  expect(await nvim.lines()).toEqual(['a12', 'B', 'CC']);
  for (const lines of ['a1 B CC', 'a1 B C', 'a1 b c', 'a b c']) {
    await nvim.keys('u');
    expect((await nvim.lines()).join(' ')).toBe(lines);
  }
});

test('nothing changes when one file of a set has moved on', async () => {
  const { nvim, change, apply, box, buffers } = await startEditor({ 'a.txt': FIVE, 'b.txt': FIVE }, OPEN);
  const changes = [await change('b.txt', 'two', '2'), await change('a.txt', 'two', '2')];
  await nvim.keys('A!<Esc>');
  expect(await apply(changes)).toEqual({ status: 'stale', paths: [box.path('a.txt')] });
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual([FIVE, FIVE]);
  expect((await nvim.lines()).slice(0, 2)).toEqual(['one!', 'two']);
  expect(await buffers()).toEqual(['a.txt']);
});

test.each([
  ['clean', FIVE, /unsaved work/],
  ['never', FIVE, /"never"/],
  ['always', 'one!\n2\nthree\nfour\nfive\n', /^$/],
] as const)('with save %s, a buffer with unsaved work', async (save, onDisk, why) => {
  const { nvim, edit, box } = await startEditor({ 'a.txt': FIVE }, OPEN);
  await nvim.keys('A!<Esc>');
  const { notSaved = '', text } = await edit('a.txt', 'two', '2', { save });
  expect(notSaved).toMatch(why);
  expect(text).toBe('one!\n2\nthree\nfour\nfive\n');
  expect(box.read('a.txt')).toBe(onDisk);
});

test('a hidden buffer that is not saved stays, and is listed', async () => {
  const { nvim, edit, box, workspace, buffers } = await startEditor({ 'a.txt': FIVE });
  await edit('a.txt', 'two', '2', { save: 'never' });
  expect(await buffers()).toContain('a.txt');
  expect(await nvim.lua(`return vim.fn.buflisted('a.txt')`)).toBe(1);
  expect(box.read('a.txt')).toBe(FIVE);
  expect(await workspace.save([box.path('a.txt')])).toEqual([]);
  expect(box.read('a.txt')).toContain('2');
});

test.each([
  ['', 'text'],
  ['', '\n'],
  ['\n', ''],
  ['a\nb\n', ''],
  ['a\nb\n', 'a\nb'],
  ['a', 'a\n'],
  ['a\n', 'x\ny\nz\n'],
  ['a\nb\nc\n', 'é\n'],
  ['é\n', 'è\n'],
  ['a\r\nb\r\n', 'a\nb\n'],
  ['a\nb\n', 'a\r\nb\r\n'],
  ['a\r\nb\r\n', 'a\r\nb\n'],
])('%j becomes %j', async (before, after) => {
  const { edit, box, read } = await startEditor({ 'a.txt': before }, OPEN);
  expect((await edit('a.txt', /^.*$/s, after)).text).toBe(after);
  expect([box.read('a.txt'), (await read('a.txt')).text]).toEqual([after, after]);
});

test("a final newline that the user's own write added stays", async () => {
  const { nvim, edit, box } = await startEditor({ 'a.txt': 'one' }, OPEN);
  await nvim.command('write');
  await edit('a.txt', 'one', 'two');
  expect(box.read('a.txt')).toBe('two\n');
  expect(await nvim.lua('return vim.bo.fixendofline')).toBe(true);
});

test('mode, symlinks and hard links stay, and a buffer is found under any of its names', async () => {
  const { nvim, edit, box } = await startEditor({ 'a.txt': FIVE, 'b.txt': FIVE });
  chmodSync(box.path('b.txt'), 0o755);
  linkSync(box.path('a.txt'), box.path('twin.txt'));
  symlinkSync('b.txt', box.path('link.txt'));
  await nvim.command('edit a.txt');
  await edit('twin.txt', 'two', '2');
  await edit('link.txt', 'two', '2');
  expect(await nvim.lines()).toContain('2');
  for (const name of ['a.txt', 'twin.txt', 'b.txt']) expect(box.read(name)).toContain('\n2\n');
  expect(lstatSync(box.path('link.txt')).isSymbolicLink()).toBe(true);
  expect(statSync(box.path('b.txt')).mode & 0o777).toBe(0o755);
});

test('an edit in a buffer of 100,000 lines touches one line', async () => {
  const text = Array.from(
    { length: 100_000 },
    (_, index) => `const value${index} = ${index}; // padding\n`,
  ).join('');
  const { nvim, edit, box } = await startEditor({ 'a.txt': text }, OPEN);
  await nvim.lua(`touched = {}
    vim.api.nvim_buf_attach(0, false, { on_lines = function(_, _, _, first, last) table.insert(touched, { first, last }) end })`);
  await edit('a.txt', 'value50000 ', 'middle ');
  expect(await nvim.lua('return touched')).toEqual([[50_000, 50_001]]);
  expect(box.read('a.txt') === text.replace('value50000 ', 'middle ')).toBe(true);
});
