import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startNvim } from '../support/nvim.ts';
import { startEditor } from './editor.ts';

const TEXT = 'one\ntwo\nthree\n';
const OPEN = { args: ['a.txt'] };

test('a swap file raises no prompt, and is reported', async () => {
  const { box, edit, nvim, expectNoPrompt } = await startEditor({ 'a.txt': TEXT });
  const other = await startNvim(box, OPEN);
  await other.keys('Alost<Esc>:preserve<CR>');
  other.child.kill('SIGKILL');
  await other.exited;
  const shortmess = await nvim.lua('return vim.o.shortmess');
  expect((await edit('a.txt', 'two', '2')).warning).toMatch(/a\.txt has a swap file/);
  expect(box.read('a.txt')).toBe('one\n2\nthree\n');
  expect(await nvim.lua('return vim.o.shortmess')).toBe(shortmess);
  await expectNoPrompt();
});

test("text that the buffer's encoding cannot hold is refused, whoever wrote it", async () => {
  const bytes = Buffer.from('caf\xe9\n', 'latin1');
  const { box, edit, nvim, workspace } = await startEditor({ 'a.txt': bytes });
  await nvim.command('edit ++enc=cp1252 a.txt');
  await expect(edit('a.txt', 'caf', '🥝')).rejects.toThrow(/encoding.*cp1252.*cannot/);
  await nvim.keys('A🥝<Esc>');
  expect(await workspace.save([box.path('a.txt')])).toMatchObject([
    { error: expect.stringMatching(/encoding/) },
  ]);
  expect(readFileSync(box.path('a.txt'))).toEqual(bytes);
});

test('invalid UTF-8 in a buffer is refused, and a leading U+FEFF survives', async () => {
  const { nvim, read } = await startEditor({ 'a.txt': TEXT }, OPEN);
  await nvim.lua(`vim.api.nvim_buf_set_lines(0, 0, -1, true, { '\\239\\187\\191' .. ('x'):rep(5000) })`);
  expect((await read('a.txt')).text).toBe(`\ufeff${'x'.repeat(5000)}\n`);
  await nvim.lua(`vim.api.nvim_buf_set_lines(0, 0, -1, true, { 'bad \\255' })`);
  await expect(read('a.txt')).rejects.toThrow(/not valid in its encoding/);
});

test.each(['setlocal readonly', 'setlocal nomodifiable'])(
  'after %s, no file of the set changes',
  async (command) => {
    const { box, nvim, change, apply, workspace } = await startEditor({ 'a.txt': TEXT, 'b.txt': TEXT }, OPEN);
    await nvim.command(command);
    const changes = [await change('b.txt', 'two', '2'), await change('a.txt', 'two', '2')];
    await expect(workspace.check(changes[1])).rejects.toThrow(/read-only/);
    await expect(apply(changes)).rejects.toThrow(/a\.txt is read-only/);
    expect([box.read('b.txt'), await nvim.lines()]).toEqual([TEXT, ['one', 'two', 'three']]);
  },
);

test('a read-only file is refused', async () => {
  const { box, edit } = await startEditor({ 'a.txt': TEXT });
  chmodSync(box.path('a.txt'), 0o444);
  await expect(edit('a.txt', 'two', '2')).rejects.toThrow(/read-only/);
});

test.each(['autoread', 'noautoread'])(
  'with %s, clean buffers follow the disk, hidden ones too',
  async (option) => {
    const files = { 'a.txt': 'a\r\n', 'b.txt': 'b\n', 'c.txt': 'c\n' };
    const { box, nvim, workspace, read, expectNoPrompt } = await startEditor(files, {
      init: `vim.cmd('set ${option}')`,
    });
    await nvim.command('edit a.txt | edit b.txt | edit c.txt | edit new.txt');
    box.write({ 'a.txt': 'read\n', 'b.txt': 'reloaded\n', 'new.txt': 'made\n' });
    rmSync(box.path('c.txt'));
    expect((await read('a.txt')).text).toBe('read\n');
    await workspace.reload();
    expect([await nvim.lines('b.txt'), await nvim.lines()]).toEqual([['reloaded'], ['made']]);
    expect(await workspace.read(box.path('c.txt'))).toBeUndefined();
    expect(await nvim.lua(`return vim.fn.getbufvar('a.txt', '&l:autoread')`)).toBe(-1);
    await expectNoPrompt();
  },
);

test('with the disk and the buffer both changed, neither is lost and nothing prompts', async () => {
  const { box, nvim, edit, workspace, expectNoPrompt } = await startEditor({ 'a.txt': TEXT }, OPEN);
  await nvim.keys('A!<Esc>');
  box.write({ 'a.txt': 'outside\n' });
  expect((await edit('a.txt', 'two', '2', { save: 'always' })).notSaved).toMatch(/also changed on disk/);
  expect(await workspace.save([box.path('a.txt')])).toHaveLength(1);
  expect([box.read('a.txt'), await nvim.lines()]).toEqual(['outside\n', ['one!', '2', 'three']]);
  await expectNoPrompt();
  await nvim.command('noautocmd write!');
  expect((await edit('a.txt', 'three', '3')).notSaved).toBeUndefined();
});

test('a change on disk whose warning the user dismissed is not overwritten', async () => {
  const { box, nvim, read, workspace } = await startEditor({ 'a.txt': TEXT }, OPEN);
  await read('a.txt');
  await nvim.keys('A!<Esc>');
  box.write({ 'a.txt': 'outside\n' });
  await nvim.input(':checktime<CR>');
  await expect.poll(async () => (await nvim.mode()).mode).toMatch(/^[rc]/);
  await nvim.keys('o<Esc>');
  expect(await workspace.save([box.path('a.txt')])).toHaveLength(1);
  expect(box.read('a.txt')).toBe('outside\n');
});

const FORMATTERS = {
  'edits the buffer': `vim.api.nvim_create_autocmd('BufWritePre', { command = [[%s/ \\+$//e]] })`,
  'rewrites the file': `vim.api.nvim_create_autocmd('BufWritePost', { callback = function(event)
    vim.fn.system({ 'sed', '-i', 's/ *$//', event.match }) end })`,
  'talks a lot': `vim.api.nvim_create_autocmd('BufWritePre', { callback = function()
    vim.cmd([[%s/ \\+$//e]]) print('a\\nb\\nc') vim.notify('d\\ne') error('and fails') end })`,
};

test.each(Object.entries(FORMATTERS))('a formatter that %s joins the undo step', async (_, init) => {
  const files = { 'a.txt': TEXT, 'b.txt': TEXT };
  const { box, nvim, edit, expectNoPrompt } = await startEditor(files, { ...OPEN, init });
  for (const name of ['a.txt', 'b.txt']) {
    expect(await edit(name, 'two', '2   ')).toMatchObject({ text: 'one\n2\nthree\n', notSaved: undefined });
    expect(box.read(name)).toBe('one\n2\nthree\n');
  }
  await expectNoPrompt();
  await nvim.keys('u');
  expect(await nvim.lines()).toEqual(['one', 'two', 'three']);
  expect(await nvim.lua('return vim.bo.modified')).toBe(true);
});

test('a verbatim write is not formatted', async () => {
  const { box, nvim, edit } = await startEditor({ 'a.txt': TEXT }, { init: FORMATTERS['edits the buffer'] });
  await edit('a.txt', 'two', '2  ', { verbatim: true });
  expect([box.read('a.txt'), await nvim.lua('return vim.o.eventignore')]).toEqual(['one\n2  \nthree\n', '']);
});

test.each([[[]], [['a.txt']]])(
  'undoing an edit that left only ASCII brings the encoding back (open: %j)',
  async (args) => {
    const bytes = Buffer.from('un caf\xe9 au lait\n', 'latin1');
    const { box, read, edit, applied } = await startEditor({ 'a.txt': bytes }, { args });
    const { path, text, encoding } = await read('a.txt');
    await edit('a.txt', 'é', 'e');
    await applied([{ kind: 'edit', path, before: { ...(await read('a.txt')), encoding }, after: text }]);
    expect(readFileSync(box.path('a.txt'))).toEqual(bytes);
  },
);

test('an auto-save does not get in the way', async () => {
  const init = `vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, { command = 'silent update' })`;
  const { box, nvim, edit, expectNoPrompt } = await startEditor({ 'a.txt': TEXT }, { ...OPEN, init });
  await nvim.keys('A!');
  await expect.poll(() => box.read('a.txt')).toContain('one!');
  await edit('a.txt', 'two', '2');
  await nvim.keys('?<Esc>');
  await expect.poll(() => box.read('a.txt')).toBe('one!?\n2\nthree\n');
  await expectNoPrompt();
});

test('a write that fails is reported, and the edit stays in its buffer', async () => {
  const init = `vim.api.nvim_create_autocmd('BufWriteCmd', { command = 'echoerr "disk full"' })`;
  const { edit, read } = await startEditor({ 'a.txt': TEXT }, { init });
  expect((await edit('a.txt', 'two', '2')).notSaved).toMatch(/disk full/);
  expect(await read('a.txt')).toMatchObject({ text: 'one\n2\nthree\n', unsaved: true });
});

test.each([
  ['Visual mode', 'Vj', 'V'],
  ['the command line', ':abc', 'c'],
])('edits leave the user in %s', async (_, keys, mode) => {
  const { box, nvim, edit } = await startEditor({ 'a.txt': TEXT, 'b.txt': TEXT }, OPEN);
  await nvim.keys(keys);
  await edit('a.txt', 'three', '3');
  await edit('b.txt', 'three', '3');
  expect([(await nvim.lines('a.txt')).at(-1), box.read('b.txt')]).toEqual(['3', 'one\ntwo\n3\n']);
  expect(await nvim.mode()).toEqual({ mode, blocking: false });
});
