import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { turn } from '../support/kiwi.ts';
import { call, calls, say } from '../support/model.ts';
import { committed } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const HIDDEN = 'export const needle = "classified";\n';

function project(toolsSettings: object) {
  const box = committed({ 'vault/plan.ts': 'before\n', 'src/open.ts': 'export const needle = 1;\n' });
  box.write({ 'vault/plan.ts': HIDDEN, 'src/open.ts': 'export const needle = 2;\n' });
  symlinkSync('../vault/plan.ts', box.path('src/alias.ts'));
  box.configure({ toolsSettings });
  return box;
}

test('a denied file cannot be read by any tool, under --yolo', async () => {
  const box = project({ read: { deniedPaths: ['vault'] } });
  const refused: [string, unknown][] = [
    ['read_file', { path: 'vault/plan.ts' }],
    ['read_file', { path: 'src/alias.ts' }],
    ['read_file', { path: 'src/../vault/plan.ts' }],
    ['grep', { pattern: 'needle', path: 'vault' }],
    ['glob', { pattern: '*', base_path: 'vault' }],
    ['ls', { path: 'vault' }],
    ['lsp', { operation: 'document_symbols', path: 'src/alias.ts' }],
    ['git_diff', { path: 'vault/plan.ts' }],
    ['edit_file', { path: 'vault/plan.ts', old_string: 'const needle = "c', new_string: 'x' }],
    ['bash', { command: 'cat src/alias.ts' }],
    ['bash', { command: 'cd src && grep needle ../v*/*' }],
    ['bash_background', { command: 'cat vault/plan.ts' }],
  ];
  const filtered: [string, unknown][] = [
    ['grep', { pattern: 'needle' }],
    ['glob', { pattern: '**/*.ts' }],
    ['ls', { recursive: true }],
    ['code', { operation: 'symbols' }],
    ['git_diff', {}],
    ['git_status', {}],
  ];
  const { results } = await turn(box, [calls(...refused, ...filtered), say('done')], ['--yolo']);

  expect(results).toHaveLength(refused.length + filtered.length);
  for (const [index, { text, isError }] of results.entries()) {
    const label = JSON.stringify([...refused, ...filtered][index]);
    expect(text, label).not.toContain('classified');
    expect(isError, label).toBe(index < refused.length);
    expect(text, label).toContain(isError ? 'toolsSettings.read.deniedPaths' : 'open.ts');
    if (!isError) expect(text, label).not.toContain('plan.ts');
  }
});

test('a denied file cannot be changed by any tool or redirect, under --yolo', async () => {
  const box = project({ write: { deniedPaths: ['vault'] } });
  const edit = { old_string: 'needle', new_string: 'pin' };
  const attempts: [string, unknown][] = [
    ['write_file', { path: 'vault/plan.ts', content: '' }],
    ['write_file', { path: 'src/../vault/new.ts', content: '' }],
    ['edit_file', { path: 'src/alias.ts', ...edit }],
    ['multi_edit', { path: 'vault/plan.ts', edits: [edit] }],
    ['delete_file', { path: 'vault/plan.ts' }],
    ['code', { operation: 'rewrite', pattern: '"classified"', replacement: '1', language: 'typescript' }],
    ['lsp', { operation: 'rename_file', path: 'src/open.ts', new_name: 'vault/open.ts' }],
    ['bash', { command: 'echo x >> src/alias.ts' }],
  ];
  const script = [call('read_file', { path: 'vault/plan.ts' }), calls(...attempts), say('done')];
  const { results } = await turn(box, script, ['--yolo']);

  expect(results.slice(1).map(({ text }) => text)).toEqual(
    attempts.map(() => expect.stringContaining('toolsSettings.write.deniedPaths')),
  );
  expect([box.read('vault/plan.ts'), readdirSync(box.path('vault'))]).toEqual([HIDDEN, ['plan.ts']]);
});

test('a chain of allowed commands runs unasked, and a redirect after one does not', async () => {
  const box = project({ shell: { allowedCommands: ['echo .*', 'ls'] } });
  const script = [
    calls(['bash', { command: 'cd src && ls && echo end' }], ['bash', { command: 'echo x > made' }]),
    say('done'),
  ];
  const { results, stderr } = await turn(box, script);

  expect(results.map(({ isError }) => isError)).toEqual([false, true]);
  expect(results[0].text).toContain('open.ts\nend');
  expect(stderr).toContain('ask mode asks before changing made; --allow-writes would allow it');
  expect(existsSync(box.path('made'))).toBe(false);
});

test('the rule that A saves spares the next question', async () => {
  const box = project({});
  const script = [
    call('bash', { command: 'git log -1' }),
    call('bash', { command: 'git log --oneline' }),
    say('done'),
  ];
  const session = await startSession(box, script);
  session.submit('go');
  await session.answer('always');
  await expect.poll(() => session.view.request).toMatchObject({ kind: 'input', value: 'git log …' });
  await session.answer({ choice: 'yes', text: 'git log( .*)?' });
  await session.idle();

  expect(session.model.results().map(({ isError }) => isError)).toEqual([false, false]);
});
