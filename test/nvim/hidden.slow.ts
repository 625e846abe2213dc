import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../support/commands.ts';
import { kiwi } from '../support/kiwi.ts';
import { call, type Script, say, startModel } from '../support/model.ts';
import { type NvimOptions, nvimBin, nvimInit, startNvim } from '../support/nvim.ts';
import { type Scratch, scratch, writeFiles } from '../support/scratch.ts';
import { PATIENT } from './agent.ts';
import { PROJECTS } from './projects.ts';

const REFERENCES = call('lsp', { operation: 'references', path: 'lib.ts', symbol: 'greet' });

/** `kiwi -p` for a user with this Neovim configuration. */
async function start(box: Scratch, options: NvimOptions, script: Script, flags: string[] = []) {
  box.configure(PATIENT);
  writeFiles(box.home, { '.config/nvim/init.lua': nvimInit(options) });
  const bin = join(box.root, 'bin');
  mkdirSync(bin);
  symlinkSync(
    execFileSync('sh', ['-c', 'command -v "$0"', nvimBin], { encoding: 'utf8' }).trim(),
    join(bin, 'nvim'),
  );
  const model = await startModel(script);
  const env = { ...model.env, PATH: bin + delimiter + box.env.PATH };
  return { child: kiwi(box, ['-p', 'go', '--mode', 'work', ...flags], { env }), model };
}

test("without an editor, lsp uses the user's configuration and follows the disk", async () => {
  const box = scratch({ ...PROJECTS.tsc.files, '.nvim.lua': `vim.fn.writefile({}, vim.env.HOME .. '/ran')` });
  const init = `vim.o.exrc = true print('a\\nb') vim.cmd('silent! nonsense')`;
  const { child, model } = await start(box, { servers: ['tsc'], init }, [
    REFERENCES,
    call('write_file', { path: 'late.ts', content: "import { greet } from './lib';\ngreet(3);\n" }),
    REFERENCES,
    call('lsp', { operation: 'diagnostics', path: 'late.ts' }),
    call('lsp', { operation: 'rename', path: 'lib.ts', symbol: 'greet', new_name: 'welcome' }),
    say('done'),
  ]);
  expect((await child).exitCode).toBe(0);
  const [first, , second, diagnostics] = model.results().map(({ text }) => text);
  expect(first).toContain('main.ts:3: ');
  expect(second).toContain('late.ts:2: greet(3);');
  expect(diagnostics).toContain('late.ts:2: error: ');
  expect(box.read('other.ts')).toBe(PROJECTS.tsc.files['other.ts'].replaceAll('greet', 'welcome'));
  expect(existsSync(join(box.home, 'ran'))).toBe(false);
});

test('once it runs, edits on disk get diagnostics, for their callers too', async () => {
  const box = scratch(PROJECTS.tsc.files);
  const edit = (old_string: string, new_string: string) =>
    call('edit_file', { path: 'lib.ts', old_string, new_string });
  const { child, model } = await start(box, { servers: ['tsc'] }, [
    edit('return name', 'return (name)'),
    REFERENCES,
    edit('name: string', 'name: string, more: number'),
    edit(', more: number', ''),
    call('write_file', { path: 'new.ts', content: 'export const n: number = "";\n' }),
    call('lsp', { operation: 'rename_file', path: 'lib.ts', new_name: 'words.ts' }),
    call('delete_file', { path: 'words.ts' }),
    say('done'),
  ]);
  expect((await child).exitCode).toBe(0);
  const [unwatched, , broken, mended, created, moved, deleted] = model.results().map(({ text }) => text);
  expect(unwatched).not.toContain('diagnostics');
  expect(broken).toMatch(/main\.ts:3: error: Expected 2.*other\.ts:2: error/s);
  expect(mended).toContain('No new diagnostics in lib.ts and 2 callers.');
  expect(created).toContain('new.ts:1: error');
  expect(moved).toMatch(/No new diagnostics in .*words\.ts/);
  expect(deleted).toMatch(/main\.ts:1: error: Cannot find module/);
});

test('the hidden Neovim and its servers end when Kiwi is killed', async () => {
  const box = scratch(PROJECTS.tsc.files);
  const record = join(box.home, 'pids');
  const init = `vim.api.nvim_create_autocmd('LspAttach', { callback = function()
    vim.fn.writefile({ vim.fn.getpid(), unpack(vim.api.nvim_get_proc_children(vim.fn.getpid())) }, '${record}') end })`;
  const { child, model } = await start(box, { servers: ['tsc'], init }, [REFERENCES, { fault: 'silent' }]);
  await expect.poll(() => model.requests.length).toBe(2);
  const pids = readFileSync(record, 'utf8').trim().split('\n').map(Number);
  expect(pids.filter(isAlive).length).toBeGreaterThan(1);
  child.kill('SIGKILL');
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});

test('a configuration that quits is an error for the call, not for the turn', async () => {
  const { child, model } = await start(scratch(PROJECTS.tsc.files), { init: 'os.exit(3)' }, [
    REFERENCES,
    say('done'),
  ]);
  expect((await child).exitCode).toBe(0);
  expect(model.results()).toMatchObject([
    { isError: true, text: expect.stringMatching(/exited while starting/) },
  ]);
});

test("with --nvim, kiwi -p edits that editor's buffers", async () => {
  const box = scratch({ 'a.txt': 'one\ntwo\n' });
  const nvim = await startNvim(box, { args: ['a.txt'] });
  await nvim.keys('A typed<Esc>');
  const edit = call('edit_file', { path: 'a.txt', old_string: 'typed\ntwo', new_string: 'typed\n2' });
  const { child } = await start(box, {}, [edit, say('done')], ['--nvim', nvim.socket]);
  expect((await child).exitCode).toBe(0);
  expect([await nvim.lines(), box.read('a.txt')]).toEqual([['one typed', '2'], 'one\ntwo\n']);
});
