// An edit lands while the user is in the middle of something, and they go on as if it had not.
import { expect, test } from 'vitest';
import { startNvim } from '../support/nvim.ts';
import { road } from '../support/road.ts';
import { scratch } from '../support/scratch.ts';
import { fakeServer, startAgent } from './agent.ts';
import { startEditor } from './editor.ts';

const TEXT = 'top\nalpha\nbeta\nalphabet\nend  \n';

test.each([
  ['Insert mode', '3GAx', 'y<Esc>', 'alpha|betaxy|alphabet'],
  ['an insert with a count', '3G2Ax', 'y<Esc>', 'alpha|betaxyxy|alphabet'],
  ['an indent that waits for its line', ':set ai<CR>3GI  <Esc>o', 'x<Esc>', 'alpha|  beta|  x|alphabet'],
  ['Replace mode', '3GRxy', '<BS>z<Esc>', 'alpha|xzta|alphabet'],
  ['a changed word', '3Gcwx', 'y<Esc>', 'alpha|xy|alphabet'],
  ['a selection', '3GVj', 'd', 'alpha'],
  ['a selection, backwards', '4GVk', 'd', 'alpha'],
  ['a block to the ends of its lines', '3Gl<C-v>j$', 'd', 'alpha|b|a'],
  ['a command line with a preview', '3G:s/beta/ga', 'mma<CR>', 'alpha|gamma|alphabet'],
  ['a search', '2G/alphab', '<CR>D', 'alpha|beta|'],
  ['a change to repeat', '2GA!<Esc>j', '.', 'alpha!|beta!|alphabet'],
  ['a recording', '2GqqA!<Esc>', 'jq@q', 'alpha!|beta!|alphabet'],
  ['the last insert', '3GA!<Esc>G', 'gi?<Esc>', 'alpha|beta!?|alphabet'],
])('%s', async (_, before, after, expected) => {
  const { nvim, edit } = await startEditor({ 'a.txt': TEXT }, { args: ['a.txt'] });
  await nvim.keys(before);
  await edit('a.txt', 'top', 'new\nlines\ntop', { save: 'always' });
  await nvim.keys(after);
  expect((await nvim.lines()).join('|')).toBe(`new|lines|top|${expected}|end  `);
});

test.each([
  ['an operator', '3Gd', 'd', 'alpha|alphabet'],
  ['the completion menu', '3GA al<C-n>', '<C-n><C-y>!<Esc>', 'alpha|beta alpha!|alphabet'],
  ['a placeholder', '3Gve<C-g>', 'x<Esc>', 'alpha|x|alphabet'],
  ['an insert into a block', '2G<C-v>jjIx', 'y<Esc>', 'xyalpha|xybeta|xyalphabet'],
  ['a change of a block', '2G<C-v>jjcx', 'y<Esc>', 'xylpha|xyeta|xylphabet'],
])('an edit waits for %s', async (_, before, after, expected) => {
  const box = scratch({ 'a.txt': TEXT });
  const nvim = await startNvim(box, { args: ['a.txt'] });
  let waited = false;
  const connection = await nvim.connect({ onBlocked: (blocked) => (waited ||= blocked) });
  const { call } = road(box, await connection.workspace());
  await nvim.keys(before);
  const result = call('edit_file', { path: 'a.txt', old_string: 'top', new_string: 'new\nlines\ntop' });
  await expect.poll(() => waited).toBe(true);
  await nvim.keys(after);
  expect((await result).isError).toBeUndefined();
  expect((await nvim.lines()).join('|')).toBe(`new|lines|top|${expected}|end  `);
});

test('an edit lands while the user types faster than the server answers', async () => {
  const typesFirst = `{ ['textDocument/diagnostic'] = function(_, reply)
    vim.defer_fn(function()
      vim.api.nvim_buf_set_text(0, 4, 0, 4, 0, { 'x' })
      reply({ kind = 'full', items = {} })
    end, 100)
  end }`;
  const init = fakeServer('slow', '{ diagnosticProvider = {} }', typesFirst);
  const { nvim, use } = await startAgent({ 'a.txt': TEXT }, { args: ['a.txt'], init });
  expect(await use('edit_file', { path: 'a.txt', old_string: 'top', new_string: 'new' })).toMatch(/^Edited/);
  expect((await nvim.lines()).join('|')).toMatch(/^new\|.*\|x+end {2}$/);
});

test.each([
  ['substitutes', String.raw`%s/ \+$//e`, 'end'],
  ['filters the whole buffer', `%!sed 's/ *$//'`, 'end'],
  ['only moves about', 'normal! gg', 'end  '],
])('a formatter that %s leaves the cursor and marks on their lines', async (_, command, last) => {
  const init = `vim.api.nvim_create_autocmd('BufWritePre', { command = [[${command}]] })`;
  const { nvim, edit } = await startEditor({ 'a.txt': TEXT }, { args: ['a.txt'], init });
  await nvim.keys('4Gma3Gli');
  await edit('a.txt', 'top', 'new\ntop');
  await nvim.keys(`X<Esc>'aA!<Esc>`);
  expect(await nvim.lines()).toEqual(['new', 'top', 'alpha', 'bXeta', 'alphabet!', last]);
});
