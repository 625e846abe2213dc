import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { editCases } from '../../support/edit-cases.ts';
import { turn } from '../../support/kiwi.ts';
import { call, say } from '../../support/model.ts';
import { road } from '../../support/road.ts';
import { scratch } from '../../support/scratch.ts';

async function edit(content: string | Buffer, old_string: string, new_string: string, replace_all = false) {
  const box = scratch({ f: content });
  const result = await road(box).call('edit_file', { path: 'f', old_string, new_string, replace_all });
  return { ...result, after: box.read('f'), bytes: fs.readFileSync(box.path('f')) };
}

test('every edit case holds on disk, through the built program', async () => {
  const box = scratch(Object.fromEntries(editCases.map(({ name, before }) => [name, before])));
  const edits = editCases.map(({ name, input }) => call('edit_file', { path: name, ...input }));
  const { results } = await turn(box, [...edits, say('done')], ['--allow-writes']);
  for (const [index, { name, verify }] of editCases.entries()) {
    const { text, isError } = results[index];
    expect(() => verify(fs.readFileSync(box.path(name)), isError ? text : undefined), name).not.toThrow();
  }
});

describe('line endings', () => {
  test.each([
    ['a line added after an unended last line', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['a match that starts at a line end', 'a\r\nb\r\n', '\nb', '\nB\nc', 'a\r\nB\r\nc\r\n'],
    ['a match that ends with one', 'a\r\nb\nc\n', 'a\n', 'x\ny\n', 'x\r\ny\r\nb\nc\n'],
    ['CRLF typed into an LF file', 'a\nb\n', 'a', 'x\r\ny', 'x\ny\nb\n'],
    ['stray CRs elsewhere', 'p\r\r\nq\rr\r\nb\r\n', 'b', 'b\nc', 'p\r\r\nq\rr\r\nb\r\nc\r\n'],
    ['one of two lines that differ only in their ending', 'h\nx\r\nx\n', 'h\nx\n', 'h\n', 'h\nx\n'],
  ])('%s', async (_, before, old, fresh, after) => {
    expect((await edit(before, old, fresh)).after).toBe(after);
  });

  test('replace_all gives each place the ending of its own line', async () => {
    expect((await edit('x\r\nx\n', 'x', 'y\nz', true)).after).toBe('y\r\nz\r\ny\nz\n');
  });
});

describe('a miss shows the nearest text and how it differs', () => {
  const file = 'func main() {\n\tif ready { \n\t\treturn total + 1\n\t}\n\tsay(“hi”)\n}';
  test.each([
    ['    if ready {', 'At line 2, the file has 1 tab where old_string has 4 spaces'],
    [
      'if ready {\n\t\treturn total + 1',
      'At line 2, the file has 1 space where old_string has the end of the line',
    ],
    ['\t\treturn total + 2\n\t}', 'At line 3, the file has "1" where old_string has "2"'],
    ['say("hi")', '(U+201C first)'],
    ['\tsay(“hi”)\n}\n', 'the file has ended, with no final newline'],
    ['3\t\t\treturn total + 1', 'line numbers'],
    ['zzzz qqqq', 'Nothing like it'],
  ])('%j', async (old, hint) => {
    const { text, after } = await edit(file, old, 'x');
    expect(text).toContain(hint);
    expect(after).toBe(file);
  });

  test('with its tabs as they are', async () => {
    expect((await edit(file, '        return total + 1', 'x')).text).toContain('\n3\t\t\treturn total + 1');
  });
});

test('an ambiguous match names its lines', async () => {
  expect((await edit('x\ny\nx\n', 'x', 'z')).text).toContain('occurs 2 times in f, at lines 1, 3');
});

test.each([
  ['a', 'a', /as it is/],
  ['a', 'b\0', /zero character/],
  ['a', '\ud83e', /cannot represent/],
])('refuses %j -> %j', async (old, fresh, message) => {
  expect(await edit('a\n', old, fresh)).toMatchObject({ text: expect.stringMatching(message), after: 'a\n' });
});

test('a file over 20 MB is refused, and so is growing one past that', async () => {
  expect((await edit(`a${'x'.repeat(21 << 20)}`, 'a', 'b')).text).toContain('20 MB');
  expect((await edit('x'.repeat(1 << 20), 'x', 'y'.repeat(1000), true)).text).toContain('20 MB');
});

test('UTF-16BE keeps its byte order and its BOM', async () => {
  const bigEndian = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16();
  expect((await edit(bigEndian('one\ntwo\n'), 'two', 'zwö')).bytes).toEqual(bigEndian('one\nzwö\n'));
});

test('multi_edit works in order, and is all or nothing', async () => {
  const box = scratch({ f: 'a b\n' });
  const { call } = road(box);
  const edits = [
    { old_string: 'a', new_string: 'c' },
    { old_string: 'c b', new_string: 'd' },
  ];
  const failed = await call('multi_edit', {
    path: 'f',
    edits: [...edits, { old_string: 'a', new_string: 'e' }],
  });
  expect(failed.text).toContain('Edit 3 of 3 failed');
  expect(box.read('f')).toBe('a b\n');
  await call('multi_edit', { path: 'f', edits });
  expect(box.read('f')).toBe('d\n');
});

describe('what a file is, besides its bytes', () => {
  const change = { old_string: 'old', new_string: 'new' };

  test('mode, owner, symlink and hard link are kept', async () => {
    const box = scratch({ 'run.sh': 'old\n' });
    fs.chmodSync(box.path('run.sh'), 0o751);
    fs.symlinkSync('run.sh', box.path('link'));
    fs.linkSync(box.path('run.sh'), box.path('twin'));
    const { ino, mode, uid, gid } = fs.statSync(box.path('run.sh'));
    await road(box).call('edit_file', { path: 'link', ...change });
    expect(fs.statSync(box.path('run.sh'))).toMatchObject({ ino, mode, uid, gid });
    expect(fs.readlinkSync(box.path('link'))).toBe('run.sh');
    expect([box.read('run.sh'), box.read('twin')]).toEqual(['new\n', 'new\n']);
  });

  test('a read-only file is refused before anyone is asked', async () => {
    const box = scratch({ f: 'old\n' });
    fs.chmodSync(box.path('f'), 0o444);
    await expect(road(box).stage(['edit_file', { path: 'f', ...change }])).rejects.toThrow('read-only');
  });

  test.each([fs.symlinkSync, fs.linkSync])('two names of one file are one change', async (link) => {
    const box = scratch({ f: 'old\nsecond\n' });
    link(box.path('f'), box.path('g'));
    const { stage, commit } = road(box);
    const draft = await stage(
      ['edit_file', { path: 'f', ...change }],
      ['edit_file', { path: 'g', old_string: 'second', new_string: '2nd' }],
    );
    expect(draft.changes()).toHaveLength(1);
    await commit(draft);
    expect(box.read('f')).toBe('new\n2nd\n');
  });
});
