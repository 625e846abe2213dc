import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openRepository } from '../../lib/process/git.ts';
import { treeOf } from '../../lib/process/git-index.ts';
import type { Approval } from '../../lib/protocol/messages.ts';
import { listWorktrees } from '../../lib/worktrees/folders.ts';
import { addWorktree } from '../../lib/worktrees/git.ts';
import { edit } from '../support/changes.ts';
import { startChat } from '../support/chat.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, cast, say } from '../support/model.ts';
import { committed, type Files, scratch, writeFiles } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const LINES = 'a\nb\nc\nd\ne\nf\ng\nh\ni\n';

async function withWorktree(files: Files, changes: Files) {
  const box = committed(files);
  const { project: path } = await addWorktree(box.dirs, 'side');
  writeFiles(path, changes);
  return { box, path, git: (...args: string[]) => box.git('-C', path, ...args) };
}

describe('--worktree', () => {
  test('works on its own branch outside the repository, under its rules, and is resumed there', async () => {
    const box = committed({ f: 'a\n', hidden: 'x\n' });
    box.write({
      '.kiwi/config.json': JSON.stringify({ toolsSettings: { read: { deniedPaths: ['./hidden'] } } }),
    });
    const script = [edit('f', 'a', 'A'), call('read_file', { path: 'hidden' }), say('Done.')];
    const first = await turn(box, script, ['--worktree', 'fix/one', '--mode', 'work', '--output', 'json']);
    const [{ name, path }] = listWorktrees(box.dirs);
    expect(name).toBe('fix/one');
    expect(path.startsWith(box.project)).toBe(false);
    expect([box.read('f'), fs.readFileSync(join(path, 'f'), 'utf8')]).toEqual(['a\n', 'A\n']);
    expect(box.git('-C', path, 'branch', '--show-current')).toBe('fix/one\n');
    expect(first.results[1].text).toContain('Refused');

    const id = JSON.parse(first.stdout).conversation_id;
    const second = await turn(
      box,
      [call('bash', { command: 'pwd' }), say('There.')],
      ['--resume', id, '--yolo'],
    );
    expect(second.results.at(-1)?.text).toContain(path);
  });

  test.each([
    ['a taken branch', () => committed({ f: '' }), 'main', 'The branch "main" is taken'],
    ['no commit', () => scratch(), 'side', 'has none. Commit first'],
    ['a name that is a flag', () => committed({ f: '' }), '-f', 'cannot name a worktree'],
    ['a name that leads out', () => committed({ f: '' }), '../x', 'cannot name a worktree'],
  ])('names %s, and makes nothing', async (_, make, name, message) => {
    const box = make();
    const { exitCode, stderr } = await turn(box, [], [`--worktree=${name}`]);
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(message) });
    expect(listWorktrees(box.dirs)).toEqual([]);
  });

  test('names a folder without git', async () => {
    const box = scratch();
    fs.rmSync(box.path('.git'), { recursive: true });
    expect((await turn(box, [], ['--worktree', 'side'])).stderr).toContain('needs git and a repository');
  });

  test('a delegated agent works in one, from the files as they are, and asks here', async () => {
    const box = committed({ f: 'a\n' });
    box.write({ f: 'a\nuncommitted\n' });
    const { script } = cast({
      go: [call('delegate', { operation: 'launch', prompt: 'work', worktree: 'side' }), say('Launched.')],
      work: [edit('f', 'uncommitted', 'changed'), say('Changed it.')],
    });
    const session = await startSession(box, script);
    session.submit('go');
    await session.answer('yes');
    expect(await session.answer('yes')).toMatchObject({
      agent: 'general',
      files: [{ after: 'a\nchanged\n' }],
    });
    await expect.poll(session.transcript).toContain('/merge side');
    expect(box.read('f')).toBe('a\nuncommitted\n');
    await session.idle();
    session.submit('/merge side');
    await session.answer('yes');
    await session.idle();
    expect(box.read('f')).toBe('a\nchanged\n');
  });
});

describe('/merge', () => {
  test('brings what is committed and what is not in one approval, around later work, and is rewound', async () => {
    const { box, path, git } = await withWorktree({ f: LINES, gone: 'x\n' }, { f: LINES.replace('a', 'A') });
    git('commit', '-qam', 'first line');
    writeFiles(path, { f: LINES.replace('a', 'A').replace('i', 'I'), 'new/file': 'new\r\n' });
    fs.rmSync(join(path, 'gone'));
    const mine = LINES.replace('e', 'mine');
    box.write({ f: mine });
    const session = await startSession(box, []);
    session.submit('/merge side');
    const asked = await session.answer({ choice: 'yes', files: [{ path: box.path('f'), rejected: [1] }] });
    await session.idle();
    expect((asked as Approval).files?.map(({ kind }) => kind)).toEqual(['edit', 'delete', 'create']);
    expect([box.read('f'), box.read('new/file')]).toEqual([mine.replace('a', 'A'), 'new\r\n']);
    expect(git('status', '--porcelain')).toBe(' M f\n D gone\n?? new/\n');

    await session.run('/rewind 1 files');
    expect([box.read('f'), box.read('gone'), fs.existsSync(box.path('new/file'))]).toEqual([
      mine,
      'x\n',
      false,
    ]);
    await session.run('/worktree');
    expect(session.transcript()).toContain('3 files to merge');
  });

  test('shows a conflict, leaves that file alone, and still counts it as unmerged', async () => {
    const { box } = await withWorktree({ f: 'a\n', g: 'a\n' }, { f: 'theirs\n', g: 'b\n', both: 'theirs\n' });
    box.write({ f: 'mine\n', both: 'mine\n' });
    const { exitCode, stderr } = await turn(box, [], ['--yolo'], '/merge side');
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/`both`: it was created on both sides.*`f`: both sides changed line 1.*\+theirs/s);
    expect(['f', 'g', 'both'].map(box.read)).toEqual(['mine\n', 'b\n', 'mine\n']);
    expect((await turn(box, [], [], '/worktree remove side')).stderr).toContain(
      'unmerged changes in 2 files',
    );
  });

  test('brings only what is new the second time', async () => {
    const { box, path } = await withWorktree({ f: 'a\n' }, { f: 'b\n' });
    const session = await startSession(box, [], { mode: 'work' });
    await session.run('/merge side');
    writeFiles(path, { f: 'c\n' });
    await session.run('/merge side');
    expect(box.read('f')).toBe('c\n');
    await session.run('/merge side');
    expect(session.transcript()).toContain('nothing that is not here already');
  });

  test('brings bytes, links and modes, and rewinds them', async () => {
    const bytes = Buffer.from([0, 1, 255]);
    const { box, path } = await withWorktree({ old: Buffer.from([0]) }, { old: bytes, run: '#!/bin/sh\n' });
    fs.chmodSync(join(path, 'run'), 0o755);
    fs.symlinkSync('run', join(path, 'link'));
    const session = await startSession(box, [], { mode: 'work' });
    await session.run('/merge side');
    expect(fs.readFileSync(box.path('old'))).toEqual(bytes);
    expect([fs.readlinkSync(box.path('link')), fs.statSync(box.path('run')).mode & 0o100]).toEqual([
      'run',
      0o100,
    ]);
    await session.run('/rewind 1 files');
    expect(box.git('status', '--porcelain')).toBe('');
  });

  test('lands in a buffer, around unsaved typing', async () => {
    const { box } = await withWorktree({ f: LINES }, { f: LINES.replace('i', 'I') });
    const chat = await startChat(box, [], { args: ['f'] });
    await chat.keys('Otyped<Esc>:Kiwi /merge side<CR>');
    await chat.answer('y');
    await chat.idle();
    expect((await chat.lines('f')).join('')).toBe('typedabcdefghI');
    expect(box.read('f')).toBe(LINES);
  });
});

test('a worktree with unmerged work is removed only once that is confirmed, and its commits stay', async () => {
  const { box, path, git } = await withWorktree({ f: 'a\n' }, { f: 'b\n' });
  git('commit', '-qam', 'work');
  const session = await startSession(box, []);
  session.submit('/worktree remove side');
  await session.answer({ choice: 'yes', picked: [0] });
  await session.idle();
  expect(fs.existsSync(path)).toBe(true);
  session.submit('/worktree remove side');
  await session.answer({ choice: 'yes', picked: [1] });
  await session.idle();
  expect([fs.existsSync(path), box.git('show', 'side:f')]).toEqual([false, 'b\n']);
  expect((await kiwi(box, ['-p', '/worktree'], { env: session.model.env })).stdout).toContain(
    'There is no worktree',
  );
});

test("reading a checkout's tree starts no submodule's filter", async () => {
  const box = scratch({ 'sub/.gitattributes': '* filter=f\n', 'sub/a': 'a\n' });
  for (const args of ['init -q', 'add .', 'commit -qm a']) box.git('-C', 'sub', ...args.split(' '));
  box.git('add', '--no-warn-embedded-repo', 'sub');
  box.git('-C', 'sub', 'config', 'filter.f.clean', `touch ${box.root}/ran; cat`);
  box.write({ 'sub/a': 'b\n', new: '' });
  const tree = await treeOf(await openRepository(box.dirs));
  expect(box.git('ls-tree', '--name-only', tree)).toBe('new\nsub\n');
  expect(fs.existsSync(`${box.root}/ran`)).toBe(false);
});

test('a submodule that a sparse checkout leaves out stays in its tree', async () => {
  const box = committed({ 'kept/a': '' });
  box.git('update-index', '--add', '--cacheinfo', `160000,${box.git('rev-parse', 'HEAD').trim()},far/sub`);
  box.git('commit', '-qm', 'submodule');
  box.git('sparse-checkout', 'set', 'kept');
  expect(await treeOf(await openRepository(box.dirs))).toBe(box.git('rev-parse', 'HEAD^{tree}').trim());
});
