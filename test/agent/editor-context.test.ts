import { describe, expect, test } from 'vitest';
import { call, type Script, say } from '../support/model.ts';
import { startNvim } from '../support/nvim.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

/** Neovim on a.txt, whose first line is changed and not saved. */
async function start(script: Script, options = {}) {
  const box = scratch({ 'a.txt': 'one\ntwo\nthree\n', 'b.txt': 'bee\n', '.env': 'TOKEN=hunter2\n' });
  const nvim = await startNvim(box, { args: ['a.txt', 'b.txt'] });
  await nvim.keys('cwtyped<Esc>');
  const kiwi = await startSession(box, script, options);
  kiwi.core.useWorkspace(await (await nvim.connect()).workspace());
  return { box, nvim, kiwi };
}

describe('a prompt', () => {
  test('carries the cursor, and @buffer, @buffers and @selection the unsaved text', async () => {
    const { nvim, kiwi } = await start(() => say('ok'));
    await nvim.keys('Vj<Esc>');
    const sent = async (prompt: string) => {
      await kiwi.run('/chat new');
      await kiwi.run(prompt);
      return kiwi.model.userText();
    };
    expect(await sent('@buffer')).toMatch(/cursor is at a\.txt:2[\s\S]*typed[\s\S]*three/);
    expect(kiwi.model.userText()).not.toContain('bee');
    expect(await sent('@buffers')).toMatch(/typed[\s\S]*bee/);
    expect(await sent('@selection')).toMatch(
      /a\.txt:1-2[\s\S]*<attachment>\n1\ttyped\n2\ttwo\n<\/attachment>/,
    );
  });

  test("gets @diagnostics and @quickfix without a secret's lines, nor a cursor that is in one", async () => {
    const { nvim, kiwi } = await start([say('ok')]);
    await nvim.lua(`local space = vim.api.nvim_create_namespace('test')
      vim.diagnostic.set(space, 0, { { lnum = 1, col = 0, message = 'no such thing' } })
      vim.cmd('split .env')
      vim.diagnostic.set(space, 0, { { lnum = 0, col = 0, message = 'hunter2 is weak' } })
      vim.fn.setqflist({ { filename = 'b.txt', lnum = 1, text = 'a hit' }, { filename = '.env', lnum = 1, text = 'TOKEN=hunter2' } })`);
    await kiwi.run('@diagnostics @quickfix');
    expect(kiwi.model.userText()).toMatch(/a\.txt:2: error: no such thing[\s\S]*b\.txt:1: a hit/);
    expect(kiwi.model.userText()).not.toMatch(/hunter2|\.env/);
  });

  test('gets hints only with @diagnostics:all', async () => {
    const { nvim, kiwi } = await start(() => say('ok'));
    await nvim.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace('test'), 0,
      { { lnum = 0, col = 0, message = 'wrong' }, { lnum = 1, col = 0, severity = 4, message = 'unused' } })`);
    await kiwi.run('@diagnostics');
    expect(kiwi.model.userText()).not.toContain('unused');
    await kiwi.run('@diagnostics:all');
    expect(kiwi.model.userText()).toContain('a.txt:2: hint: unused');
  });

  test('can mention a buffer that has no file yet', async () => {
    const { nvim, kiwi } = await start([say('ok')]);
    await nvim.keys(':split new.txt<CR>ifresh<Esc>');
    await kiwi.run('@new.txt');
    expect(kiwi.model.userText()).toContain('fresh');
  });
});

describe('before a command, the question about unsaved buffers', () => {
  const cat = call('bash', { command: 'cat a.txt' });

  test('comes once a turn, and after a no each result names them', async () => {
    const { box, kiwi } = await start([cat, cat, say('ok'), cat, say('ok')], { mode: 'work' });
    kiwi.submit('go');
    expect(await kiwi.answer('no')).toMatchObject({ title: 'Save 1 buffer first?', body: 'a.txt' });
    await kiwi.idle();
    expect(box.read('a.txt')).toBe('one\ntwo\nthree\n');
    kiwi.submit('again');
    await kiwi.answer('yes');
    await kiwi.idle();
    const old = expect.stringMatching(/one[\s\S]*Unsaved.*a\.txt/);
    const saved = expect.stringMatching(/^(?![\s\S]*Unsaved)[\s\S]*typed[\s\S]*Saved by now.*a\.txt/);
    expect(kiwi.model.results().map(({ text }) => text)).toEqual([old, old, saved]);
  });

  test('heeds a save by hand while it is open', async () => {
    const { kiwi } = await start([call('read_file', { path: 'a.txt' }), cat, say('ok')], { mode: 'work' });
    kiwi.submit('go');
    await kiwi.request();
    const { workspace, dirs } = kiwi.core.project;
    await workspace.save([`${dirs.project}/a.txt`]);
    await kiwi.answer('no');
    await kiwi.idle();
    expect(kiwi.model.results()[1].text).toMatch(/typed[^U]*Saved by now.*a\.txt\.$/);
  });

  test('is not asked for a command that was refused', async () => {
    const { kiwi } = await start([cat, say('ok')]);
    kiwi.submit('go');
    expect(await kiwi.answer('no')).toMatchObject({ body: 'cat a.txt' });
    await kiwi.idle();
    expect(kiwi.events.filter(({ type }) => type === 'request')).toHaveLength(1);
  });
});
