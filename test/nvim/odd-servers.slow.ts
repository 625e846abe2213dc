// Servers that are slow, dead, silent or lack an operation. They run inside Neovim, so a test can stage them.
import { expect, test } from 'vitest';
import { fakeServer, startAgent } from './agent.ts';

const FILES = { 'a.txt': 'first\n🥝é name and name\n' };
const AT = { path: 'a.txt', line: 2, symbol: 'name' };
const UNCHECKED = { lsp: { timeout: 90, diagnosticsTimeout: 0 } };
const EDIT = { path: 'a.txt', old_string: 'first', new_string: 'bad' };

const hovering = (name: string, body: string) =>
  fakeServer(
    name,
    '{ hoverProvider = true }',
    `{ ['textDocument/hover'] = function(params, reply, server) ${body} end }`,
  );

/** Renames the four units at the position that it is given. `meanwhile` runs before it answers. */
const renaming = (encoding: string, meanwhile = '') =>
  fakeServer(
    'fake',
    `{ renameProvider = true, positionEncoding = '${encoding}' }`,
    `{ ['textDocument/rename'] = function(params, reply)
      local from = params.position
      local range = { start = from, ['end'] = { line = from.line, character = from.character + 4 } }
      _G.asked = from
      ${meanwhile}
      reply({ changes = { [params.textDocument.uri] = { { range = range, newText = params.newName } } } })
    end }`,
  );

test.each([
  ['utf-8', 7],
  ['utf-16', 4],
  ['utf-32', 3],
])('positions count in %s', async (encoding, character) => {
  const { box, nvim, lsp } = await startAgent(FILES, { init: renaming(encoding), settings: UNCHECKED });
  await lsp({ operation: 'rename', ...AT, new_name: 'label' });
  expect(await nvim.lua('return asked')).toEqual({ line: 1, character });
  expect(box.read('a.txt')).toBe('first\n🥝é label and name\n');
});

test('a rename is asked again if the buffer moved while the server thought', async () => {
  const typing = `_G.round = (_G.round or 0) + 1
    if round <= 4 then vim.api.nvim_buf_set_lines(0, 0, 0, true, { 'typed' }) end`;
  const options = {
    init: renaming('utf-16', typing),
    args: ['a.txt'],
    settings: UNCHECKED,
  };
  const { nvim, lsp } = await startAgent(FILES, options);
  await lsp({ operation: 'rename', ...AT, new_name: 'label' });
  expect(await nvim.lines()).toEqual([...Array(4).fill('typed'), 'first', '🥝é label and name']);
});

test('a rename gives up, with nothing changed, if the buffer never stands still', async () => {
  const init = renaming('utf-16', `vim.api.nvim_buf_set_text(0, 0, 0, 0, 0, { 'x' })`);
  const { nvim, lsp } = await startAgent(FILES, { init, args: ['a.txt'] });
  expect(await lsp({ operation: 'rename', ...AT, new_name: 'label' })).toMatch(
    /^ERROR The files kept changing/,
  );
  expect((await nvim.lines())[1]).toBe('🥝é name and name');
});

test('several servers answer together, and one that fails or hangs is named', async () => {
  const init = [
    hovering('one', `reply({ contents = 'from one' })`),
    hovering('two', `reply({ contents = { kind = 'markdown', value = 'from two' } })`),
    hovering('cross', `reply(nil, { code = 1, message = 'not today' })`),
    hovering('slow', ''),
    fakeServer('starting', '{}', '{ initialize = function() end }'),
  ].join('');
  const result = await (await startAgent(FILES, { init })).lsp({ operation: 'hover', ...AT });
  for (const part of [
    'from one',
    'from two',
    'cross refused: not today',
    'slow was too slow',
    'starting had not started',
  ]) {
    expect(result).toContain(part);
  }
});

test.each([
  ['is missing', '', /no language server running for a\.txt/],
  ['is starting', fakeServer('fake', '{}', '{ initialize = function() end }'), /fake is still starting/],
  ['is slow', hovering('fake', ''), /fake did not answer within 3 s/],
  ['dies', hovering('fake', 'server.die()'), /fake has stopped/],
  ['lacks the operation', fakeServer('fake', '{}', '{}'), /fake does not support hover/],
])('a server that %s is an error that says so', async (state, init, message) => {
  const timeout = /starting|slow/.test(state) ? 3 : 90;
  const { lsp } = await startAgent(FILES, { init, settings: { lsp: { timeout } } });
  expect(await lsp({ operation: 'hover', ...AT })).toMatch(new RegExp(`^ERROR .*${message.source}`));
});

test('an interrupt ends the wait for a server, and unloads the file', async () => {
  const { nvim, session, begin } = await startAgent(FILES, { init: hovering('fake', '_G.asked = true') });
  begin('lsp', { operation: 'hover', ...AT });
  await expect.poll(() => nvim.lua('return asked')).toBe(true);
  session.link.send({ type: 'interrupt' });
  await session.idle();
  await expect.poll(() => nvim.lua('return #vim.api.nvim_list_bufs()')).toBe(1);
});

test('bad input says what to change', async () => {
  const { lsp } = await startAgent({ ...FILES, 'b.bin': '\0\0' }, { init: hovering('fake', 'reply(nil)') });
  const cases: [object, RegExp][] = [
    [{ path: 'a.txt' }, /hover needs `symbol`/],
    [{ symbol: 'name' }, /hover needs `path`/],
    [{ ...AT, path: 'none.txt' }, /none\.txt does not exist/],
    [{ ...AT, path: '.' }, /is a folder/],
    [{ ...AT, path: 'b.bin' }, /binary/],
    [{ ...AT, line: 9 }, /no line 9/],
    [{ ...AT, line: 1 }, /Line 1 is `first`, without "name"\. "name" is on line 2/],
    [{ ...AT, symbol: 'nam' }, /"nam" is not in that file/],
    [{ ...AT, operation: 'rename' }, /rename needs `new_name`/],
    [{ ...AT, operation: 'rename_file', new_name: 'dir/' }, /names a folder/],
    [{ ...AT, operation: 'implementation' }, /does not support implementation/],
  ];
  for (const [input, message] of cases) expect(await lsp({ operation: 'hover', ...input })).toMatch(message);
});

test('a file moves without a server that updates imports, and the model is told to', async () => {
  const files = { 'one.txt': '1\n', 'two.txt': 'import one\n', 'three.md': '' };
  const { box, lsp } = await startAgent(files, {
    init: fakeServer('fake', '{}', '{}'),
    settings: { lsp: { diagnosticsTimeout: 0 } },
  });
  expect(await lsp({ operation: 'rename_file', path: 'one.txt', new_name: 'lib/1.txt' })).toMatch(
    /^Moved one.txt to lib\/1.txt. Imports were not updated: fake does not support that.*occurs in two.txt/,
  );
  expect(await lsp({ operation: 'rename_file', path: 'three.md', new_name: '3.md' })).toMatch(
    /^Moved.*has no language server/,
  );
  expect(box.git('ls-files', '--others')).toBe('3.md\nlib/1.txt\ntwo.txt\n');
});

test('results in files that may not be read are left out', async () => {
  const init = fakeServer(
    'fake',
    '{ referencesProvider = true }',
    `{ ['textDocument/references'] = function(_, reply)
      local at = { line = 0, character = 0 }
      reply(vim.tbl_map(function(name)
        return { uri = vim.uri_from_fname(vim.fn.getcwd() .. '/' .. name), range = { start = at, ['end'] = at } }
      end, { 'a.txt', '.env' }))
    end }`,
  );
  const { lsp } = await startAgent({ ...FILES, '.env': 'KEY=hunter2\n' }, { init });
  expect(await lsp({ operation: 'references', ...AT })).toMatch(
    /^a\.txt:1: first\n\[1 reference left out[^\n]*$/,
  );
});

test('an action that is an unknown command is not run', async () => {
  const init = fakeServer(
    'fake',
    '{ codeActionProvider = true }',
    `{ ['textDocument/codeAction'] = function(_, reply) reply({ { title = 'Run it', command = 'fake.run' } }) end,
       ['workspace/executeCommand'] = function() _G.ran = true end }`,
  );
  const { nvim, lsp } = await startAgent(FILES, { init, settings: { lsp: { timeout: 9 } } });
  expect(await lsp({ operation: 'code_action', ...AT, action: 'Run it' })).toMatch(
    /^ERROR.*cannot be reviewed/,
  );
  expect(await nvim.lua('return ran')).toBeNull();
});

/** Pushes an error for each line that says "bad". Like some real servers, it says nothing if nothing changed. */
const PUSHING = fakeServer(
  'fake',
  '{}',
  `(function()
    local last
    local function check(document, text, server)
      local found = {}
      for row, line in ipairs(vim.split(text, '\\n')) do
        local at = { line = row - 1, character = 0 }
        found[#found + 1] = line:find('bad') and { range = { start = at, ['end'] = at }, message = 'is bad' } or nil
      end
      if not vim.deep_equal(found, last) then
        last = found
        server.notification('textDocument/publishDiagnostics', { uri = document.uri, version = document.version, diagnostics = found })
      end
    end
    return {
      ['textDocument/didOpen'] = function(params, _, server) check(params.textDocument, params.textDocument.text, server) end,
      ['textDocument/didChange'] = function(params, _, server) check(params.textDocument, params.contentChanges[1].text, server) end,
    }
  end)()`,
);

test('silence is unconfirmed, never clean, and an old error that moved is not new', async () => {
  const settings = { lsp: { diagnosticsTimeout: 4 } };
  const { use } = await startAgent(
    { 'a.txt': 'first\nold bad\n' },
    { init: PUSHING, args: ['a.txt'], settings },
  );
  expect(await use('edit_file', { ...EDIT, new_string: 'first!' })).toContain('unconfirmed for a.txt');
  expect(await use('edit_file', { ...EDIT, new_string: 'bad\nfine' })).toMatch(
    /New diagnostics:\na\.txt:1: error: is bad$/,
  );
});

test('a server that never reports is waited for once', async () => {
  const init = PUSHING + fakeServer('completion', '{}', '{}');
  const { box, use } = await startAgent(FILES, {
    init,
    args: ['a.txt'],
    settings: { lsp: { diagnosticsTimeout: 3 } },
  });
  expect(await use('edit_file', EDIT)).toMatch(/is bad.*unconfirmed/s);
  expect(await use('edit_file', { ...EDIT, old_string: 'bad', new_string: 'good' })).toContain(
    'No new diagnostics in',
  );
  expect(box.read('a.txt')).toBe(FILES['a.txt'].replace('first', 'good'));
});

test('a file with no server costs no wait', async () => {
  const { box, use } = await startAgent(
    { 'a.md': 'first\n' },
    { init: PUSHING, settings: { lsp: { diagnosticsTimeout: 600 } } },
  );
  expect(await use('edit_file', { ...EDIT, path: 'a.md' })).not.toMatch(/diagnostics|ERROR/i);
  expect(box.read('a.md')).toBe('bad\n');
});
