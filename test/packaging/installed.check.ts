// Run by `npm run test:package`, which makes the copies.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { calls, say, startModel } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startTmux } from '../support/tmux.ts';

const installs = process.env.KIWI_TEST_INSTALLS as string;
const plugin = join(installs, 'pack/DATA/nvim/site/pack/core/opt/kiwi');
const byNpm = (name: string) => ({
  name,
  bin: join(installs, name, 'bin/kiwi'),
  root: join(installs, name, 'lib/node_modules/kiwi'),
});

describe.each([
  byNpm('tarball'),
  byNpm('git'),
  { name: 'vim.pack', bin: join(plugin, 'bin/kiwi.js'), root: plugin },
])('installed from $name', ({ bin, root }) => {
  test('kiwi -p edits and searches, and finds its skills and manual', async () => {
    const box = scratch({ 'a.js': 'greet(1);\n' });
    const model = await startModel([
      calls(
        ['edit_file', { path: 'a.js', old_string: '1', new_string: '2' }],
        ['grep', { pattern: 'greet' }],
        ['code', { operation: 'search', pattern: 'greet($A)', language: 'js' }],
        ['load_skill', { name: 'commit' }],
        ['introspect', { query: 'how do I save a conversation?' }],
      ),
      say('Done.'),
    ]);
    const { stdout } = await execa(bin, ['-p', 'go', '--allow-writes'], {
      cwd: box.project,
      env: { ...box.env, ...model.env },
      input: '',
    });
    expect(stdout).toBe('Done.');
    expect(model.results()).toMatchObject(
      ['Edited', 'greet(2)', 'greet(2)', 'staged', '/chat save'].map((text) => ({
        isError: false,
        text: expect.stringContaining(text),
      })),
    );
    expect(
      readdirSync(join(box.home, '.config/kiwi/skills')).filter((name) => name.endsWith('.md')),
    ).toHaveLength(7);
  });

  test(':Kiwi edits a buffer', async () => {
    const box = scratch({ 'a.txt': 'one\n' });
    const model = await startModel([
      calls(['edit_file', { path: 'a.txt', old_string: 'one', new_string: 'two' }]),
      say('All edited.'),
    ]);
    box.configure({ mode: 'work' });
    const nvim = [
      'nvim',
      '--clean',
      '--cmd',
      'lua vim.opt.runtimepath:prepend(vim.env.PLUGIN)',
      'a.txt',
      '-c',
      'Kiwi go',
    ];
    await startTmux(box, nvim, { env: { ...model.env, PLUGIN: root } }).first.waitFor('All edited.');
    expect(box.read('a.txt')).toBe('two\n');
    expect(existsSync(join(root, 'doc/kiwi.txt'))).toBe(true);
  });
});

test('nothing scripted ships in the package', () => {
  expect(readdirSync(byNpm('tarball').root)).not.toContain('test');
});

test("a plugin manager's build leaves under 100 MB", async () => {
  const { stdout } = await execa('du', ['-sm', plugin]);
  expect(Number.parseInt(stdout, 10)).toBeLessThan(100);
});
