import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { DiagnosticReport } from '../../lib/workspace/diagnostics.ts';
import { disk } from '../../lib/workspace/disk.ts';
import { Draft } from '../../lib/workspace/draft.ts';
import type { Workspace } from '../../lib/workspace/workspace.ts';
import { withUnsaved } from '../support/buffers.ts';
import { calls, say } from '../support/model.ts';
import { road } from '../support/road.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const edit = (path: string, old_string: string, new_string: string): [string, unknown] => [
  'edit_file',
  { path, old_string, new_string },
];

describe('a file that moves on between the proposal and the approval', () => {
  test('is merged when other lines changed', async () => {
    const box = scratch({ f: 'a\nb\n' });
    const { stage, commit } = road(box);
    const draft = await stage(edit('f', 'a', 'A'));
    box.write({ f: 'a\nb typed\n' });
    const { files } = await commit(draft);
    expect(box.read('f')).toBe('A\nb typed\n');
    expect(files.get(box.path('f'))).toMatchObject({
      diff: { hunks: [{ removed: ['a'], added: ['A'] }] },
      notes: [expect.stringContaining('merged')],
    });
  });

  test.each<[string, [string, unknown], string, string]>([
    ['an edit', edit('g', 'a', 'A'), 'g', 'at the same line 1'],
    ['a deletion', ['delete_file', { path: 'g' }], 'g', 'was changed'],
    ['a deletion of a binary file', ['delete_file', { path: 'binary' }], 'binary', 'was changed'],
    ['a new file', ['write_file', { path: 'h', content: 'x\n' }], 'h', 'was created'],
  ])('conflicts with %s, and no file of the set changes', async (_, call, name, message) => {
    const box = scratch({ f: 'a\n', g: 'a\n', binary: '\0' });
    const { stage, commit, options } = road(box);
    const draft = await stage(edit('f', 'a', 'A'), call);
    box.write({ [name]: 'typed\n' });
    await expect(commit(draft)).rejects.toThrow(message);
    expect([box.read('f'), box.read(name)]).toEqual(['a\n', 'typed\n']);
    expect(options.checkpoints.steps()).toEqual([]);
  });
});

test('sets that are committed at once do not overwrite each other', async () => {
  const box = scratch({ f: 'a\nb\nc\n' });
  const { stage, commit } = road(box);
  const drafts = await Promise.all(['a', 'b', 'c'].map((line) => stage(edit('f', line, line + line))));
  await Promise.all(drafts.map(commit));
  expect(box.read('f')).toBe('aa\nbb\ncc\n');
});

test('several edits of one step run in call order, under one approval', async () => {
  const box = scratch({ f: 'a\n' });
  const session = await startSession(box, [
    calls(edit('f', 'a', 'b'), edit('f', 'b', 'c'), edit('f', 'c', 'd')),
    say('ok'),
  ]);
  session.submit('go');
  expect(await session.answer('yes')).toMatchObject({ files: [{ before: 'a\n', after: 'd\n' }] });
  await session.idle();
  expect(box.read('f')).toBe('d\n');
});

test("a formatter's changes are reported, and join the checkpoint", async () => {
  const box = scratch({ f: 'a\n' });
  const formatting: Workspace = {
    ...disk,
    apply: (changes, options) =>
      disk.apply(
        changes.map((change) => ({ ...change, after: 'b;\n' })),
        options,
      ),
  };
  const { call, options } = road(box, formatting);
  expect((await call(...edit('f', 'a', 'b'))).text).toMatch(/formatter changed f:\n@@.*\n-b\n\+b;/);
  const [file] = options.checkpoints.steps()[0].files;
  expect(options.checkpoints.texts.text(file.after)).toBe('b;\n');
  expect(await options.seen.changed(disk)).toEqual([]);
});

test.each<[Partial<DiagnosticReport>, string, string | undefined]>([
  [{}, '', undefined],
  [{ confirmed: ['/f'] }, 'No new diagnostics in /f.', undefined],
  [
    { confirmed: ['/g'], unconfirmed: ['/f'] },
    'No new diagnostics in /g.\nDiagnostics are unconfirmed for /f: the language server has not answered yet.',
    'diagnostics unconfirmed',
  ],
  [
    { introduced: [{ path: '/f', line: 3, severity: 'error', message: 'No\nsuch name', source: 'ts' }] },
    'New diagnostics:\n/f:3: error: No such name (ts)',
    '1 new error',
  ],
])('diagnostics %j', async (report, diagnostics, summary) => {
  const checking: Workspace = {
    ...disk,
    apply: async () => ({
      status: 'applied',
      files: [],
      diagnostics: { introduced: [], confirmed: [], unconfirmed: [], ...report },
    }),
  };
  const { stage, commit } = road(scratch({ f: 'a\n' }), checking);
  expect(await commit(await stage(edit('f', 'a', 'b')))).toMatchObject({ diagnostics, summary });
});

describe('a draft', () => {
  test('holds one net change per file', async () => {
    const box = scratch({ a: 'a\n', same: 's\n' });
    const draft = new Draft(disk);
    await draft.rename(box.path('a'), box.path('b'));
    await draft.write(box.path('b'), 'b\n');
    await draft.rename(box.path('b'), box.path('dir/c'));
    await draft.write(box.path('short-lived'), 'x');
    await draft.delete(box.path('short-lived'));
    await draft.delete(box.path('same'));
    await draft.write(box.path('same'), 's\n');
    expect(draft.changes()).toMatchObject([
      { kind: 'rename', path: box.path('a'), to: box.path('dir/c'), after: 'b\n' },
    ]);
    await road(box).commit(draft);
    expect([fs.existsSync(box.path('a')), box.read('dir/c')]).toEqual([false, 'b\n']);
  });

  test('rolls back to a mark', async () => {
    const box = scratch({ a: 'a\n' });
    const draft = new Draft(disk);
    await draft.write(box.path('a'), 'first\n');
    const mark = draft.mark();
    await draft.rename(box.path('a'), box.path('b'));
    expect(mark.touched()).toEqual([box.path('a'), box.path('b')]);
    mark.rollBack();
    expect(draft.changes()).toMatchObject([{ kind: 'edit', after: 'first\n' }]);
  });

  test('never deletes or renames unsaved work, nor renames onto a file', async () => {
    const box = scratch({ a: 'a\n', b: 'b\n', c: 'c\n' });
    const draft = new Draft(withUnsaved(box, { a: 'typed\n' }));
    await expect(draft.delete(box.path('a'))).rejects.toThrow('unsaved work');
    await expect(draft.rename(box.path('a'), box.path('z'))).rejects.toThrow('unsaved work');
    await expect(draft.rename(box.path('b'), box.path('c'))).rejects.toThrow('already exists');
    expect(draft.changes()).toEqual([]);
  });
});

test('each change to a file that the model has seen is news once', async () => {
  const box = scratch({ a: 'a\n', b: 'b\n', c: 'c\n', same: 's\n' });
  const { call, options } = road(box);
  for (const path of ['a', 'b', 'c', 'same']) await call('read_file', { path });
  expect(await options.seen.changed(disk)).toEqual([]);
  box.write({ a: 'A\nx\n', same: 's\n' });
  await call(...edit('a', 'x', 'y'));
  fs.rmSync(box.path('b'));
  const editor = withUnsaved(box, { c: 'typed\n' });
  expect((await options.seen.changed(editor)).sort()).toEqual(['a', 'b', 'c'].map(box.path));
  expect(await options.seen.changed(editor)).toEqual([]);
  expect(await options.seen.changed(disk)).toEqual([box.path('c')]);
});
