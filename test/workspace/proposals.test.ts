import { expect, test } from 'vitest';
import type { Verdict } from '../../lib/protocol/messages.ts';
import { applyVerdicts, propose } from '../../lib/workspace/proposals.ts';
import type { Change } from '../../lib/workspace/workspace.ts';

const dirs = { cwd: '/p', project: '/p' };
const path = '/p/f';
const document = (text: string) => ({ path, text, unsaved: false });
const edit: Change = {
  kind: 'edit',
  path,
  before: document('a\r\n1\r\nb\n2\r\nc'),
  after: 'A\r\n1\r\nB\n2\r\nC',
};

function decide(change: Change, verdict: Omit<Verdict, 'path'>) {
  const { changes, notes } = applyVerdicts([change], [{ path, ...verdict }], dirs);
  return { change: changes[0], note: notes.get(path) };
}

test('a proposal has LF between its lines', () => {
  expect(propose([edit], dirs)).toMatchObject([
    { label: 'f', before: 'a\n1\nb\n2\nc', after: 'A\n1\nB\n2\nC' },
  ]);
});

test('refused hunks are left out, and the model is told which', () => {
  const { change, note } = decide(edit, { rejected: [1] });
  expect(change).toMatchObject({ after: 'A\r\n1\r\nb\n2\r\nC' });
  expect(note).toBe(
    'Of 3 hunks in f, the user kept hunks 1, 3 and refused hunk 2. Not applied:\n@@ -3,2 +3,2 @@\n-b\n+B\n 2',
  );
});

test.each<Change>([
  edit,
  { kind: 'create', path, after: 'x\n' },
  { kind: 'create', path, after: '' },
  { kind: 'delete', path, before: document('x\n') },
  { kind: 'rename', path, to: '/p/g', before: document('x\n'), after: 'x\n' },
])('refusing every hunk drops a $kind', (change) => {
  expect(decide(change, { rejected: [0, 1, 2] })).toEqual({
    note: expect.stringContaining('refused the whole'),
  });
});

test("a rewritten proposal keeps the file's line endings and its missing final newline", () => {
  const { change, note } = decide(edit, { text: 'A\n1\nmine\n2\nC\n' });
  expect(change).toMatchObject({ after: 'A\r\n1\r\nmine\n2\r\nC' });
  expect(note).toMatch(/rewrote.*\n-B\n\+mine\n/s);
});

test('a proposal that comes back as it was, or as the file was, is taken or refused', () => {
  expect(decide(edit, { text: 'A\n1\nB\n2\nC' })).toEqual({ change: edit });
  expect(decide(edit, { rejected: [7] })).toEqual({ change: edit });
  expect(decide(edit, { text: 'a\n1\nb\n2\nc\n' }).change).toBeUndefined();
});
