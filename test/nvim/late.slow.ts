// Diagnostics that come after an edit has been reported.
import { expect, test } from 'vitest';
import { call, say } from '../support/model.ts';
import { fakeServer, mirrorServer, PATIENT, startAgent } from './agent.ts';
import { PROJECTS } from './projects.ts';

const FILES = { 'a.txt': 'one\nold bad\n', 'b.txt': 'other\n' };
const edit = (old_string: string, new_string: string) =>
  call('edit_file', { path: 'a.txt', old_string, new_string });
const LATE = 'New diagnostics have come since';

/** Its answers are always clean. `_G.report(name, message, line)` pushes, as a compiler run after a save would. */
const COMPILING = fakeServer(
  'compiler',
  '{ diagnosticProvider = { interFileDependencies = true } }',
  `{ ['textDocument/diagnostic'] = function(_, reply, server)
    _G.report = function(name, message, line)
      local at = { line = line or 0, character = 0 }
      server.notification('textDocument/publishDiagnostics', {
        uri = vim.uri_from_fname(vim.fn.getcwd() .. '/' .. name),
        diagnostics = { { range = { start = at, ['end'] = at }, message = message } } })
    end
    reply({ kind = 'full', items = {} })
  end }`,
);

test('a turn does not end before the model has heard of an error that a slow server found', async () => {
  const { nvim, session, script } = await startAgent(FILES, { init: mirrorServer(false), args: ['a.txt'] });
  await expect.poll(() => nvim.lua('return #vim.diagnostic.get()')).toBe(1);
  await nvim.lua('_G.delay = 2000 vim.lsp.get_clients()[1].kiwi_wire.since = 0');
  script.push(edit('one', 'bad one'), say('done'), say('noted'));
  await session.run('go');
  expect(session.model.results()[0].text).toContain('unconfirmed for a.txt');
  const heard = JSON.stringify(session.model.requests.at(-1));
  expect(heard).toContain(`${LATE} your edits were reported:\\na.txt:1: error: is bad`);
  expect(heard).not.toContain('a.txt:2');
  expect(session.transcript()).toContain('Late diagnostics\n1 new error');
});

test('news of a closed file reaches the next step once, even if another edit comes first', async () => {
  const { nvim, session, script } = await startAgent(FILES, {
    init: COMPILING,
    mode: 'ask',
    settings: { lsp: { ...PATIENT.lsp, precheck: 'off' } },
  });
  script.push(edit('one', '1'), edit('1', '2'), edit('2', '3'), say('done'));
  session.submit('go');
  for (const step of [1, 2, 3]) {
    await expect
      .poll(() => (session.view.request as { files?: { after: string }[] })?.files?.[0].after[0])
      .toBe(`${step}`);
    if (step === 2) await nvim.lua(`report('b.txt', 'moved value')`);
    await session.answer('yes');
  }
  await session.idle();
  const times = session.model.requests.map(
    (request) => JSON.stringify(request).split('b.txt:1: error').length - 1,
  );
  expect(times).toEqual([0, 0, 1, 1]);
});

test('a file opens though late news of it points past its end', async () => {
  const { nvim, use } = await startAgent(FILES, { init: COMPILING });
  await use('edit_file', { path: 'a.txt', old_string: 'one', new_string: '1' });
  await nvim.lua(`report('a.txt', 'from the longer text', 9)`);
  await nvim.command('edit a.txt');
  expect(await nvim.lua('return vim.diagnostic.get(0)[1].lnum')).toBe(1);
});

test("what the user types meanwhile is not laid at the model's door", async () => {
  const { nvim, session, script } = await startAgent(FILES, {
    init: mirrorServer(false),
    args: ['a.txt'],
    mode: 'ask',
  });
  await expect.poll(() => nvim.lua('return #vim.diagnostic.get()')).toBe(1);
  script.push(edit('one', '1'), call('write_file', { path: 'c.md', content: '' }), say('done'));
  session.submit('go');
  await session.answer('yes');
  await expect.poll(() => session.view.request?.title).toContain('c.md');
  await nvim.keys('Gomy bad<Esc>');
  await expect.poll(() => nvim.lua('return #vim.diagnostic.get()')).toBe(2);
  await session.answer('no');
  await session.idle();
  expect(JSON.stringify(session.model.requests)).not.toContain(LATE);
});

test('callers past the bound are named as not checked, and hints come only when asked for', async () => {
  const callers = Array.from({ length: 21 }, (_, index) => [`use${index}.ts`, PROJECTS.tsc.files['main.ts']]);
  const files = { ...PROJECTS.tsc.files, ...Object.fromEntries(callers) };
  const { use, lsp } = await startAgent(files, { servers: ['tsc'] });
  expect(
    await use('edit_file', {
      path: 'lib.ts',
      old_string: 'name: string',
      new_string: 'name: string, more = 1',
    }),
  ).toMatch(/No new diagnostics in lib\.ts and 20 callers\.\nNot checked: 3 more callers/);
  const folder = { operation: 'diagnostics', path: '.' };
  expect(await lsp(folder)).toMatch(/^No diagnostics found\.\nChecked 24 files.*\n\[1 hint left out/);
  expect(await lsp({ ...folder, hints: true })).toMatch(/^lib\.ts:1: hint: 'more'/);
});
