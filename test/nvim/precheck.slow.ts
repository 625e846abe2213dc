import { expect, test } from 'vitest';
import type { Approval } from '../../lib/protocol/messages.ts';
import { call, say } from '../support/model.ts';
import { mirrorServer, PATIENT, startAgent } from './agent.ts';
import { startEditor } from './editor.ts';
import { PROJECTS } from './projects.ts';

const FILES = { 'a.txt': 'one\ntwo\n' };
const BAD = { path: 'a.txt', old_string: 'two', new_string: 'bad' };
const GOOD = { ...BAD, new_string: 'good' };

const asking = (pulls: boolean, lsp = {}) =>
  startAgent(FILES, {
    mode: 'ask',
    init: mirrorServer(pulls),
    args: ['a.txt'],
    settings: { lsp: { ...PATIENT.lsp, ...lsp } },
  });

test.each([true, false])(
  'the approval gains the errors, Neovim never shows them, and one key sends them back (pulls: %s)',
  async (pulls) => {
    const { box, nvim, session, begin, result, checked } = await asking(pulls);
    await nvim.lua(`_G.shown = 0
      vim.api.nvim_create_autocmd('DiagnosticChanged', { callback = function(event) shown = shown + #event.data.diagnostics end })`);
    const state = () => nvim.lua('return { vim.b.changedtick, vim.fn.undotree().seq_last, shown, texts }');
    await expect.poll(() => nvim.lua(`return _G.texts and texts['a.txt']`)).toBe(FILES['a.txt']);
    const before = await state();

    begin('edit_file', BAD);
    expect(await checked()).toEqual({
      state: 'failed',
      line: 'mirror: 1 new error',
      problems: [{ path: box.path('a.txt'), label: 'a.txt', line: 2, severity: 'error', message: 'is bad' }],
    });
    await session.answer({ choice: 'no', sendBack: true });
    expect(await result()).toMatch(/^ERROR Not applied.*\na\.txt:2: error: is bad\n/);

    begin('edit_file', GOOD);
    expect(await checked()).toMatchObject({ state: 'passed', line: 'mirror: no new errors' });
    await expect.poll(state).toEqual(before);
    await session.answer('yes');
    expect(await result()).toContain('No new diagnostics in a.txt.');
    expect(await nvim.lua('return shown')).toBe(0);
  },
);

test('the approval does not wait for a server that never answers', async () => {
  const { box, nvim, session, begin, result } = await asking(true);
  await nvim.lua(`_G.stall = 'good'`);
  begin('edit_file', GOOD);
  await expect.poll(() => nvim.lua(`return _G.texts and texts['a.txt']`)).toContain('good');
  await nvim.lua('_G.stall = nil');
  await session.answer('yes');
  expect(await result()).toContain('No new diagnostics');
  expect(box.read('a.txt')).toBe('one\ngood\n');
});

test('typing ends the pretence, and the check is made again in a pause', async () => {
  const { nvim, begin, checked } = await asking(true);
  await nvim.lua(`_G.stall = 'bad'`);
  begin('edit_file', BAD);
  await expect.poll(() => nvim.lua(`return _G.texts and texts['a.txt']`)).toContain('bad');
  await nvim.lua('_G.stall = nil');
  await nvim.keys('A typed<Esc>');
  expect((await checked()).line).toBe('mirror: 1 new error');
  await expect.poll(() => nvim.lua(`return texts['a.txt']`)).toBe('one typed\ntwo\n');
});

test('a Kiwi that dies in the middle leaves the server with the real text', async () => {
  const { nvim, connection, workspace, change } = await startEditor(FILES, {
    init: `_G.stall = 'bad' ${mirrorServer(true)}`,
    args: ['a.txt'],
  });
  const limits = { timeoutMs: 600_000, signal: new AbortController().signal };
  const checking = workspace.precheck([await change('a.txt', 'two', 'bad')], limits);
  const served = () => nvim.lua(`return _G.texts and texts['a.txt']`);
  await expect.poll(served).toContain('bad');
  connection.close();
  await expect(checking).rejects.toThrow();
  await expect.poll(served).toBe(FILES['a.txt']);
});

test('with "fix", errors go back once before the user is asked', async () => {
  const { session, script, checked } = await asking(true, { precheck: 'fix' });
  script.push(call('edit_file', BAD), call('edit_file', { ...BAD, new_string: 'bad again' }), say('done'));
  session.submit('go');
  const asked = (await session.request()) as Approval;
  expect(asked.files?.[0].after).toBe('one\nbad again\n');
  expect(session.model.results()[0].text).toMatch(/^Not applied.*a\.txt:2: error: is bad/s);
  expect((await checked()).state).toBe('failed');
});

test('with "off", no server sees the proposal', async () => {
  const { nvim, session, begin, result } = await asking(true, { precheck: 'off' });
  begin('edit_file', BAD);
  await session.answer('no');
  await result();
  expect(await nvim.lua(`return vim.lsp.get_clients()[1].kiwi_wire.changed_at`)).toBe(0);
  expect(session.events.map(({ type }) => type)).not.toContain('checked');
});

test('what a server cannot judge is "not checked"', async () => {
  const { begin, checked } = await asking(true);
  begin('delete_file', { path: 'a.txt' });
  expect(await checked()).toMatchObject({
    state: 'unchecked',
    line: expect.stringMatching(/^mirror: not checked/),
  });
});

test('renames in a row share one approval, which says what they leave alone', async () => {
  const files = { ...PROJECTS.tsc.files, 'notes.ts': "// greet is kind\nexport const word = 'greet';\n" };
  const { box, session, script } = await startAgent(files, { servers: ['tsc'], mode: 'ask' });
  const rename = (symbol: string, new_name: string) => ({
    name: 'lsp',
    input: { operation: 'rename', path: 'lib.ts', line: 1, symbol, new_name },
  });
  script.push(
    { calls: [rename('greet', 'welcome'), rename('name', 'who'), rename('who', 'guest')] },
    say('done'),
  );
  session.submit('go');
  expect(await session.answer('yes')).toMatchObject({
    notes: ['The rename leaves "greet" alone at notes.ts:1, notes.ts:2.'],
    files: expect.arrayContaining([
      expect.objectContaining({
        after: 'export function welcome(who: string): string {\n  return who;\n}\n',
      }),
    ]),
  });
  // The third needs the second to have been made.
  await expect.poll(() => session.view.request?.title).toContain('Rename who');
  await session.answer('yes');
  await session.idle();
  expect(box.read('lib.ts')).toBe('export function welcome(guest: string): string {\n  return guest;\n}\n');
  expect(session.transcript()).toContain('leaves "greet" alone at notes.ts:1 and 1 more');
});
