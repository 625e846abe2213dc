// Where Neovim would write other bytes than it read.
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startEditor } from './editor.ts';

const latin1 = (text: string) => Buffer.from(text, 'latin1');

test.each([
  ['end_of_line = lf', 'one\r\ntwo\r\n'],
  ['insert_final_newline = true', 'one\ntwo'],
  ['insert_final_newline = false', 'one\ntwo\n'],
  ['charset = utf-8', '\xef\xbb\xbfone\ntwo\n'],
  ['charset = utf-8', 'one\nun caf\xe9 au lait\n'],
  ['charset = utf-8-bom', 'one\ntwo\n'],
])('an EditorConfig with %s leaves the rest of %j alone', async (rule, bytes) => {
  const init = `vim.api.nvim_create_autocmd('BufWritePre', { command = 'let g:width = &shiftwidth' })`;
  const files = { '.editorconfig': `[*]\nindent_size = 3\n${rule}\n`, 'a.txt': latin1(bytes) };
  const { edit, box, nvim } = await startEditor(files, { init });
  await edit('a.txt', 'one', '1');
  expect(readFileSync(box.path('a.txt'), 'latin1')).toBe(bytes.replace('one', '1'));
  expect(await nvim.lua('return vim.g.width')).toBe(3);
});

test('a final newline that an EditorConfig adds to an open file is reported', async () => {
  const files = { '.editorconfig': '[*]\ninsert_final_newline = true\n', 'a.txt': 'one\ntwo' };
  const { edit, box } = await startEditor(files, { args: ['a.txt'] });
  expect((await edit('a.txt', 'one', '1')).text).toBe(box.read('a.txt'));
});

test('the Ctrl-Z that ends a DOS file stays', async () => {
  const { edit, box } = await startEditor({ 'a.txt': 'one\r\ntwo\r\n\x1a' }, { args: ['a.txt'] });
  await edit('a.txt', 'one', '1');
  expect(box.read('a.txt')).toBe('1\r\ntwo\r\n\x1a');
});

const RETAB = { init: `vim.api.nvim_create_autocmd('BufReadPost', { command = 'set expandtab | retab' })` };
const SET = { 'tabs.txt': '\tone\n', 'open.txt': 'one\n' };

test('a file that an autocommand converts as it loads is changed on disk', async () => {
  const { change, applied, box } = await startEditor(SET, RETAB);
  await applied([await change('tabs.txt', 'one', '1'), await change('open.txt', 'one', '1')]);
  expect([box.read('tabs.txt'), box.read('open.txt')]).toEqual(['\t1\n', '1\n']);
});

test('such a file is part of all or nothing', async () => {
  const { change, apply, box, nvim } = await startEditor(SET, { ...RETAB, args: ['open.txt'] });
  const changes = [await change('tabs.txt', 'one', '1'), await change('open.txt', 'one', '1')];
  await nvim.command('setlocal readonly');
  await expect(apply(changes)).rejects.toThrow(/read-only/);
  expect([box.read('tabs.txt'), box.read('open.txt')]).toEqual(Object.values(SET));

  await nvim.command('setlocal noreadonly');
  // A write on disk starts with a note in this folder.
  const notes = `${box.home}/.local/share/kiwi/writing`;
  rmSync(notes, { recursive: true });
  box.write({ [notes]: '' });
  await expect(apply(changes)).rejects.toThrow();
  expect([box.read('tabs.txt'), await nvim.lines()]).toEqual(['\tone\n', ['one']]);
});
