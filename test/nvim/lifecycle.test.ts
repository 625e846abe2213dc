import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Change } from '../../lib/workspace/workspace.ts';
import { startEditor } from './editor.ts';

const TEXT = 'one\ntwo\nthree\n';
const OPEN = { args: ['a.txt'] };

test.each(['a.txt', 'deep/er/b.txt', 'odd %#[x]* $HOME |\'".txt'])('creating %s', async (name) => {
  const init = `vim.api.nvim_create_autocmd('BufNewFile', { command = 'call setline(1, "template")' })`;
  const { box, applied, buffers } = await startEditor({}, { init });
  await applied([{ kind: 'create', path: box.path(name), after: 'new\r\ntext' }]);
  await applied([{ kind: 'create', path: box.path(`${name}.empty`), after: '' }]);
  expect([box.read(name), box.read(`${name}.empty`)]).toEqual(['new\r\ntext', '']);
  expect(await buffers()).toEqual(['']);
});

test('creating does not replace a file, or text typed for it, that came in the meantime', async () => {
  const { box, nvim, apply } = await startEditor({ 'b.txt': TEXT }, OPEN);
  await nvim.keys('ityped<Esc>');
  const changes = ['a.txt', 'b.txt'].map(
    (name): Change => ({ kind: 'create', path: box.path(name), after: 'x' }),
  );
  expect(await apply(changes)).toEqual({ status: 'stale', paths: changes.map(({ path }) => path) });
});

test('deleting an open file keeps its windows', async () => {
  const { box, nvim, read, applied, buffers } = await startEditor({ 'a.txt': TEXT, 'b.txt': TEXT }, OPEN);
  await nvim.command('vsplit');
  const deletion = async (name: string): Promise<Change> => ({
    kind: 'delete',
    path: box.path(name),
    before: await read(name),
  });
  await applied([await deletion('a.txt'), await deletion('b.txt')]);
  expect(readdirSync(box.project)).toEqual(['.git']);
  expect(await nvim.lua('return #vim.api.nvim_list_wins()')).toBe(2);
  expect((await buffers()).filter(Boolean)).toEqual([]);
});

test('a renamed file keeps its buffer, cursor and undo history', async () => {
  const { box, nvim, read, applied, buffers, expectNoPrompt } = await startEditor({ 'a.txt': TEXT }, OPEN);
  await nvim.keys('GA!<Esc>:w<CR>');
  const before = await read('a.txt');
  const to = box.path('sub/b %.lua');
  await applied([{ kind: 'rename', path: before.path, to, before, after: before.text.replace('one', '1') }]);
  expect([existsSync(before.path), box.read(to)]).toEqual([false, '1\ntwo\nthree!\n']);
  expect(await buffers()).toEqual(['b %.lua']);
  expect(await nvim.lua(`return { vim.fn.line('.'), vim.bo.filetype, vim.fn.bufname() }`)).toEqual([
    3,
    'lua',
    'sub/b %.lua',
  ]);
  await nvim.keys('uu:w<CR>');
  expect(box.read(to)).toBe(TEXT);
  await expectNoPrompt();
});

test('a file with unsaved work is neither deleted nor renamed, and then nothing is', async () => {
  const { box, nvim, read, apply } = await startEditor({ 'a.txt': TEXT, 'b.txt': TEXT }, OPEN);
  await nvim.keys('A!<Esc>');
  const [a, b] = [await read('a.txt'), await read('b.txt')];
  const other: Change = { kind: 'delete', path: b.path, before: b };
  await expect(apply([other, { kind: 'delete', path: a.path, before: a }])).rejects.toThrow(
    /unsaved.*not deleted/,
  );
  const move: Change = { kind: 'rename', path: a.path, to: box.path('c.txt'), before: a, after: a.text };
  await expect(apply([other, move])).rejects.toThrow(/unsaved.*not renamed/);
  expect(readdirSync(box.project)).toEqual(['.git', 'a.txt', 'b.txt']);
});

test('after 200 files, the editor is as it was', async () => {
  const names = Array.from({ length: 200 }, (_, index) => `f${index}.txt`);
  const files = Object.fromEntries(['a.txt', 'b.txt', ...names].map((name) => [name, TEXT]));
  const { box, nvim, change, applied, connection } = await startEditor(files, { args: ['a.txt', 'f0.txt'] });
  await nvim.keys(':vsplit b.txt<CR>G"ayy/two<CR>');
  const state = () =>
    connection.lua(`local options = {}
      for name in pairs(vim.api.nvim_get_all_options_info()) do options[name] = vim.api.nvim_get_option_value(name, {}) end
      return { options, vim.fn.execute('ls! | registers | marks | messages'), vim.fn.winlayout(), vim.fn.getcurpos(),
        vim.fn.getjumplist(), vim.fn.win_getid(), vim.fn.winnr('#'), vim.v.errmsg }`);
  // The first look at the registers prints a note about the clipboard.
  await state();
  const before = await state();
  await applied(await Promise.all(names.map((name) => change(name, 'two', '2'))));
  expect(names.every((name) => box.read(name) === 'one\n2\nthree\n')).toBe(true);
  expect(await state()).toEqual(before);
});

test.each([
  ['a pending key', 'g', 'g'],
  ['a hit-enter prompt', ':echo "a\\nb"<CR>', '<CR>'],
  ['the command-line window', 'q:', ':q<CR>'],
])('an edit waits behind %s', async (_, keys, release) => {
  const { box, nvim } = await startEditor({ 'a.txt': TEXT }, OPEN);
  let blocked = false;
  const workspace = await (await nvim.connect({ onBlocked: (now) => (blocked = now) })).workspace();
  const path = box.path('a.txt');
  const before = { path, text: TEXT, unsaved: false };
  await nvim.input(keys);
  await expect
    .poll(async () => (await nvim.mode()).blocking || nvim.lua('return vim.fn.getcmdwintype() ~= ""'))
    .toBe(true);
  const options = { save: 'clean', diagnosticsTimeoutMs: 0, signal: new AbortController().signal } as const;
  const applying = workspace.apply([{ kind: 'edit', path, before, after: 'new\n' }], options);
  await expect.poll(() => blocked).toBe(true);
  await nvim.input(release);
  expect(await applying).toMatchObject({ status: 'applied' });
  expect([blocked, box.read('a.txt')]).toEqual([false, 'new\n']);
});

test('an edit that is interrupted behind a pending key never applies', async () => {
  const { box, nvim, change, apply, connection, buffers } = await startEditor({ 'a.txt': TEXT });
  const edit = await change('a.txt', 'two', '2');
  const controller = new AbortController();
  // The key comes between loading the file and the request that would change it.
  const lua = connection.lua.bind(connection);
  connection.lua = async <T>(code: string, ...args: unknown[]) => {
    if (!args.includes('apply.apply')) return lua<T>(code, ...args);
    await nvim.input('g');
    await expect.poll(nvim.mode).toMatchObject({ blocking: true });
    controller.abort(new Error('interrupted'));
    return lua<T>(code, ...args);
  };
  await expect(apply([edit], { signal: controller.signal })).rejects.toThrow('interrupted');
  await nvim.keys('g');
  expect(await buffers()).toEqual(['']);
  expect(box.read('a.txt')).toBe(TEXT);
});

test('when Neovim quits, a waiting edit goes on from disk', async () => {
  const { box, nvim, change, applied, read, workspace } = await startEditor({ 'a.txt': TEXT }, OPEN);
  const edit = await change('a.txt', 'two', '2');
  await nvim.input('Z');
  await expect.poll(nvim.mode).toMatchObject({ blocking: true });
  const applying = applied([edit]);
  nvim.child.kill('SIGKILL');
  await applying;
  expect([box.read('a.txt'), (await read('a.txt')).text]).toEqual(['one\n2\nthree\n', 'one\n2\nthree\n']);
  expect([await workspace.unsaved(), await workspace.editor.cursor()]).toEqual([[], undefined]);
});

test('two Kiwis share a hidden buffer, and one that dies leaves none behind', async () => {
  const { box, nvim, edit, buffers } = await startEditor({ 'a.txt': TEXT });
  const other = await nvim.connect();
  const { language } = await other.workspace();
  await language.session({ timeoutMs: 1000, signal: new AbortController().signal }, async (session) => {
    await session.open([box.path('a.txt')]);
    await edit('a.txt', 'two', '2');
    expect(await buffers()).toEqual(['', 'a.txt']);
    expect((await session.read(box.path('a.txt')))?.text).toBe('one\n2\nthree\n');
    other.close();
  });
  await expect.poll(buffers).toEqual(['']);
  expect(
    await nvim.lua(`return { vim.o.runtimepath:find('lua/kiwi', 1, true), (pcall(require, 'kiwi')) }`),
  ).toEqual([null, false]);
});

test("the user's place is known from inside Kiwi's windows", async () => {
  const { box, nvim, workspace } = await startEditor({ 'a.txt': TEXT }, OPEN);
  const { editor } = workspace;
  const path = box.path('a.txt');
  expect(await editor.selection()).toBeUndefined();
  await nvim.keys('lvj');
  expect(await editor.selection()).toEqual({ path, startLine: 1, endLine: 2, text: 'ne\ntw' });
  await nvim.keys('<Esc>Vj<Esc>');
  await nvim.lua(`vim.fn.setqflist({ { filename = 'a.txt', lnum = 2, text = 'here' }, { text = 'noise' } })
    vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 0, { { lnum = 0, col = 0, message = 'odd', severity = 2 } })
    vim.cmd('vnew | setlocal buftype=nofile filetype=kiwi | new | setlocal filetype=kiwi-input')`);
  expect(await editor.cursor()).toEqual({ path, line: 3 });
  expect(await editor.selection()).toEqual({ path, startLine: 2, endLine: 3, text: 'two\nthree' });
  expect(await editor.buffers()).toEqual([path]);
  expect(await editor.quickfix()).toEqual([{ path, line: 2, text: 'here' }]);
  expect(await editor.diagnostics()).toEqual([{ path, line: 1, severity: 'warning', message: 'odd' }]);
});
