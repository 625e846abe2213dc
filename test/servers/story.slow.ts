// The same story on every real server. doc/editor.md has the table that comes of it.
import { expect, test, vi } from 'vitest';
import { startAgent } from '../nvim/agent.ts';
import type { ServerName } from '../support/language-servers.ts';
import { call, say } from '../support/model.ts';
import { STORIES } from './stories.ts';

const SERVERS = Object.keys(STORIES) as ServerName[];
const editing = (path: string, [old_string, new_string]: string[]) => ({ path, old_string, new_string });

test.each(SERVERS)('%s', async (server) => {
  const { files, lib, main, right, wrong, breaking, subtle, action, acted, moved, seesUnsaved } =
    STORIES[server];
  const agent = await startAgent(files, { servers: [server] });
  const { box, nvim, session, script, use, lsp, begin, result, checked } = agent;
  const edit = (path: string, change: string[]) => use('edit_file', editing(path, change));
  const inMain = `${main}:\\d: (error|warning): `;
  const brokenMain = new RegExp(`New diagnostics:\n${inMain}`);

  for (let round = 0; round < 3; round++)
    expect.soft(await edit(lib, right), 'right edit').toContain(`No new diagnostics in ${lib}.`);

  expect.soft(await edit(main, wrong), 'wrong edit').toMatch(brokenMain);
  for (const path of [main, '.'])
    expect.soft(await lsp({ operation: 'diagnostics', path })).toMatch(new RegExp(`^${inMain}`, 'm'));
  expect.soft(await edit(main, wrong.toReversed())).toContain(`No new diagnostics in ${main}.`);
  expect.soft(await lsp({ operation: 'diagnostics', path: main })).toMatch(/^No diagnostics found/);

  expect.soft(await edit(lib, breaking), 'broken caller').toMatch(brokenMain);
  expect.soft(await edit(lib, breaking.toReversed())).toContain(`No new diagnostics in ${lib} and 1 caller.`);

  if (subtle) {
    script.push(call('edit_file', editing(main, subtle)), say('done'), say('noted'));
    await session.run('go');
    expect
      .soft(JSON.stringify(session.model.requests.at(-1)), 'late error')
      .toMatch(new RegExp(`since your edits were reported:..${inMain}`));
    script.length = 0;
    await edit(main, subtle.toReversed());
  }

  await session.run('/mode ask');
  await nvim.command(`edit ${main}`);
  await vi.waitUntil(
    () => nvim.lua('return #vim.diagnostic.get(0, { severity = { min = 2 } }) == 0'),
    45_000,
  );
  await nvim.lua(`_G.shown = {}
    vim.api.nvim_create_autocmd('DiagnosticChanged', { buffer = 0, callback = function()
      vim.list_extend(shown, vim.diagnostic.get(0, { severity = { min = 2 } })) end })`);
  const precheck = async (path: string, change: string[]) => {
    begin('edit_file', editing(path, change));
    const { line, problems } = await checked();
    await session.answer('no');
    await result();
    return [line, ...problems.map(({ label }) => label)].join(' @ ');
  };
  expect.soft(await precheck(main, wrong), 'proposal').toMatch(new RegExp(`^${server}: 1 new .* @ ${main}$`));
  expect.soft(await precheck(lib, right)).toMatch(`${server}: no new errors`);
  expect
    .soft(await precheck(lib, breaking), 'callers of a proposal')
    .toMatch(seesUnsaved ? new RegExp(`1 new \\w+, 1 caller checked.* @ ${main}$`) : 'not checked: 1 caller');
  expect.soft(await lsp({ operation: 'diagnostics', path: main })).toMatch(/^No diagnostics found/);
  expect.soft(await nvim.lua('return shown'), 'what the user saw of the proposals').toEqual([]);
  await session.run('/mode work');

  const line = files[lib].split('\n').findIndex((text) => text.includes('greet')) + 1;
  const renamed = await lsp({ operation: 'rename', path: lib, line, symbol: 'greet', new_name: 'welcome' });
  expect.soft(renamed, 'rename').toMatch(/in 2 files.*No new diagnostics/s);
  expect.soft(box.read(main)).toBe(files[main].replaceAll('greet', 'welcome'));

  const answer = await lsp({ operation: 'code_action', ...action });
  expect.soft(action.action ? box.read(action.path) : answer, `code action: ${answer}`).toMatch(acted);

  const move = await lsp({ operation: 'rename_file', path: lib, new_name: lib.replace(/^.*\./, 'words.') });
  expect
    .soft(moved ? box.read(main) : move, `file rename: ${move}`)
    .toContain(moved ?? 'Imports were not updated');
});
