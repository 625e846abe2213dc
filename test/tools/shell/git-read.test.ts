import { chmodSync, existsSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openRepository } from '../../../lib/process/git.ts';
import { workingTreeDiff } from '../../../lib/tools/shell/git-diff.ts';
import { calls, say } from '../../support/model.ts';
import { committed, type Scratch, scratch, writeFiles } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

/** In `ask` mode, where a question would leave the turn waiting. */
async function ask(box: Scratch, ...list: [string, unknown][]) {
  const session = await startSession(box, [calls(...list), say('done')]);
  await session.run('go');
  return session.model.results().map(({ text }) => text);
}

const everything = { keepVisible: (entries) => entries };

test('status is porcelain with the branch, and diff takes a side and a path', async () => {
  const box = committed({ 'a[1].txt': 'a\n', 'a1.txt': 'a\n', 'old name': 'same\n' });
  box.git('mv', 'old name', 'né.txt');
  box.write({ 'a[1].txt': 'bracket\n', 'a1.txt': 'plain\n', new: '' });
  const [status, one, staged, none] = await ask(
    box,
    ['git_status', {}],
    ['git_diff', { path: 'a[1].txt' }],
    ['git_diff', { staged: true }],
    ['git_diff', { path: '--output=x' }],
  );
  expect(status).toBe('## main\n M a1.txt\n M a[1].txt\nR  "old name" -> né.txt\n?? new');
  expect([one.includes('+bracket'), one.includes('+plain')]).toEqual([true, false]);
  expect(staged).toContain('rename to né.txt');
  expect(none).toContain('No unstaged changes');
});

test('denied and secret files drop out, also as the old side of a rename', async () => {
  const lines = 'one\ntwo\nthree\nfour\nfive\n';
  const box = committed({
    '.env': 'A=hush\n',
    'private/a*': 'hush\n',
    'private/b': `${lines}hush\n`,
    open: 'a\n',
  });
  box.configure({ toolsSettings: { fs_read: { deniedPaths: ['private'] } } });
  box.git('mv', 'private/b', 'moved');
  box.write({ '.env': 'A=hush2\n', 'private/a*': 'hush2\n', open: 'b\n', moved: lines });
  box.git('add', 'moved');
  const [status, diff, staged, named] = await ask(
    box,
    ['git_status', {}],
    ['git_diff', {}],
    ['git_diff', { staged: true }],
    ['git_diff', { path: 'private' }],
  );
  expect(status).toBe('## main\nR  moved\n M open\n[2 denied or secret files not shown]');
  expect(diff).toMatch(/\+b\n\[2 denied or secret files not shown\]$/);
  expect(staged).toContain('+five');
  expect(named).toContain('deniedPaths');
  expect([status, diff, staged, named].join()).not.toContain('hush');
});

test("no program in the repository's config is started, and the index is not written", async () => {
  const box = committed({
    '.gitattributes': 'a diff=d filter=f\nb filter=g.h diff=e\n',
    a: 'a\n',
    b: 'b\n',
    c: 'c\n',
  });
  const program = join(box.root, 'program');
  const script = `#!/bin/sh\ntouch ${box.root}/ran\ncat "$1"`;
  writeFiles(box.root, { program: script });
  box.write({ '.git/hooks/post-index-change': script, a: 'A\n', b: 'B\n' });
  for (const path of [program, box.path('.git/hooks/post-index-change')]) chmodSync(path, 0o755);
  utimesSync(box.path('c'), 1, 1);
  for (const key of [
    'core.fsmonitor',
    'core.pager',
    'diff.external',
    'diff.d.textconv',
    'diff.e.command',
    'filter.f.clean',
    'filter.g.h.process',
  ])
    box.git('config', key, program);
  box.git('config', 'filter.f.required', 'true');
  box.git('config', 'color.ui', 'always');
  const index = readFileSync(box.path('.git/index'));

  const [status, diff] = await ask(box, ['git_status', {}], ['git_diff', {}]);
  expect(status).toBe('## main\n M a\n M b');
  expect(diff).toMatch(/\n-a\n\+A\n.*\n-b\n\+B\n?$/s);
  expect(await workingTreeDiff(box.dirs, everything)).toContain('+B');
  expect(existsSync(join(box.root, 'ran'))).toBe(false);
  expect(readFileSync(box.path('.git/index'))).toEqual(index);

  box.git('config', 'filter.x=y.clean', program);
  await expect(openRepository(box.dirs)).rejects.toThrow(/cannot switch off/);
});

test('nor is a filter of a submodule', async () => {
  const box = scratch({ 'sub/.gitattributes': '* filter=f\n', 'sub/a': 'a\n' });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'a'],
  ])
    box.git('-C', 'sub', ...args);
  box.git('-c', 'advice.addEmbeddedRepo=false', 'add', '--no-warn-embedded-repo', 'sub');
  box.git('commit', '-qm', 'first');
  box.git('-C', 'sub', 'config', 'filter.f.clean', `touch ${box.root}/ran; cat`);
  box.write({ 'sub/a': 'b\n' });
  await ask(box, ['git_status', {}], ['git_diff', {}]);
  expect(existsSync(join(box.root, 'ran'))).toBe(false);
});

test("the working tree's diff has staged, unstaged and untracked work, before the first commit too", async () => {
  const box = scratch({ a: 'staged\n' });
  box.git('add', 'a');
  box.write({ a: 'staged\nunstaged\n', 'b/c': '' });
  expect(await workingTreeDiff(box.dirs, everything)).toMatch(/\+staged\n\+unstaged\nUntracked files:\nb\/$/);
  await expect(workingTreeDiff({ cwd: box.home, project: box.home }, everything)).rejects.toThrow(
    /not a git repository/,
  );
});
