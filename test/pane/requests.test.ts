import { describe, expect, it } from 'vitest';
import type { Approval, Proposal } from '../../lib/protocol/messages.ts';
import { ctrl, fakePane, KEY, paste } from '../support/fake-pane.ts';

const COMMAND: Approval = {
  kind: 'approve',
  title: 'Run make',
  reason: 'Commands ask.',
  body: 'make',
  canAlways: true,
};
const hunk = (line: number) => ({
  oldStart: line,
  newStart: line,
  removed: [`old ${line}`],
  added: [`new ${line}`],
  above: [],
  below: [],
});
const file = (name: string, ...lines: number[]): Proposal => ({
  kind: 'edit',
  path: `/p/${name}`,
  label: name,
  hunks: lines.map(hunk),
  before: '',
  after: '',
});
const FILES = [file('a.ts', 1, 20), file('b.ts', 5)];
const EDIT: Approval = {
  kind: 'approve',
  title: 'Edit',
  reason: 'Changes ask.',
  files: FILES,
  canAlways: false,
};

describe('an approval', () => {
  it('gains its check, with each error under its line, and then f sends them back', () => {
    const pane = fakePane();
    pane.ask({ ...EDIT, files: [file('a.ts', 1)], notes: ['The rename leaves "x" alone at c.ts:9.'] });
    expect(pane.screen()).toContain('! The rename leaves "x" alone');
    expect(pane.screen()).not.toContain('send the errors back');
    const problem = (label: string, line: number) =>
      ({ path: `/p/${label}`, label, line, severity: 'error', message: 'No such name' }) as const;
    const problems = [problem('a.ts', 1), problem('c.ts', 4)];
    pane.receive({ type: 'checked', id: 7, check: { state: 'failed', line: 'tsc: 2 new errors', problems } });
    expect(pane.screen()).toMatch(
      /✗ tsc: 2 new errors\n {2}c\.ts:4 error: No such name\n.*new 1\n +✗ error: No such name\n/s,
    );
    pane.press('f');
    expect(pane.answers()).toEqual([{ choice: 'no', sendBack: true }]);
  });

  it('takes no key that it does not offer', () => {
    const pane = fakePane();
    pane.ask({ ...COMMAND, canAlways: false, yesOrNo: true });
    for (const key of ['a', 'A', 'r']) pane.press(key);
    expect(pane.answers()).toEqual([]);
  });

  it.each([
    ['y', 'yes'],
    ['s', 'yes'],
    ['n', 'no'],
    [KEY.enter, 'no'],
    [KEY.escape, 'no'],
    ['a', 'all'],
    ['A', 'always'],
    ['r', 'reason'],
  ])('takes %j as %s, and rings once', (key, choice) => {
    const pane = fakePane();
    pane.ask(COMMAND);
    pane.press(key);
    expect(pane.sent).toEqual([{ type: 'answer', id: 7, answer: { choice } }]);
    expect(pane.seen.bells).toBe(1);
  });

  it.each(['y', KEY.enter, KEY.escape])('drops %j in its first 300 ms, and takes a later key', (key) => {
    const pane = fakePane();
    pane.ask(COMMAND, 250);
    pane.press(key);
    pane.wait(400);
    expect(pane.sent).toEqual([]);
    pane.press('y');
    expect(pane.answers()).toEqual([{ choice: 'yes' }]);
  });

  it.each([0, 150, 290, 2000])('leaves a sentence that starts after %d ms to the prompt, whole', (ms) => {
    const pane = fakePane();
    pane.ask(COMMAND, ms);
    for (const letter of 'yes and say why') {
      pane.feed(letter);
      pane.wait(120);
    }
    pane.press(KEY.enter);
    expect(pane.sent).toEqual([{ type: 'submit', text: 'yes and say why' }]);
  });

  it('waits for Tab while a prompt is half written, however slow the typing', () => {
    const pane = fakePane();
    pane.press('s');
    pane.ask(COMMAND, 5000);
    pane.press('a', 'y');
    expect(pane.screen()).toMatch(/Press Tab to answer[\s\S]*❯ say/);
    pane.press(KEY.tab);
    pane.wait(100);
    pane.press('y');
    expect(pane.answers()).toEqual([{ choice: 'yes' }]);
    expect(pane.screen()).toContain('❯ say');
  });

  it('is not answered by a paste', () => {
    const pane = fakePane();
    pane.ask(COMMAND);
    pane.press(paste('y'), paste('\ry\r'));
    expect(pane.sent).toEqual([]);
  });

  it('does not pass a key on to the next request', () => {
    const pane = fakePane();
    pane.ask(COMMAND);
    pane.feed('y');
    pane.receive({ type: 'settled', id: 7 });
    pane.ask({ ...COMMAND, title: 'Run another' }, 1000);
    expect(pane.sent).toEqual([]);
  });

  it('spells out what would be invisible, and says when more is below', () => {
    const pane = fakePane();
    const body = `echo \x1b[8mhid\u200bden\r\u202e\n${'true\n'.repeat(60)}touch last`;
    pane.ask({ ...COMMAND, body });
    expect(pane.screen()).toContain('echo ^[[8mhid<200b>den^M<202e>');
    expect(pane.screen()).toContain('more below');
    pane.press('d', 'G');
    expect(pane.screen()).toContain('touch last');
    expect(pane.screen()).not.toContain('more below');
    pane.press(KEY.escape);
    expect(pane.sent).toEqual([]);
  });

  it('is answered hunk by hunk, across files, with undo', () => {
    const pane = fakePane();
    pane.ask(EDIT);
    pane.press('h', 'n', 'u', 'y');
    expect(pane.screen()).toMatch(/Hunk 2 of 3[\s\S]*20 - old 20\n20 \+ new 20/);
    pane.press('n', 'y');
    expect(pane.answers()).toEqual([{ choice: 'yes', files: [{ path: '/p/a.ts', rejected: [1] }] }]);
  });

  it.each([
    ['in the hunks', ['h', 'y', 'y', 'r']],
    ['after going back', ['h', 'y', 'y', 'q', 'r']],
  ])('keeps the accepted hunks with a reason that is given %s', (_, keys) => {
    const pane = fakePane();
    pane.ask(EDIT);
    pane.press(...keys);
    expect(pane.answers()).toEqual([{ choice: 'reason', files: [{ path: '/p/b.ts', rejected: [0] }] }]);
  });

  it('keeps its decisions when the question for a reason is cancelled, and the reason goes to the history', () => {
    const pane = fakePane();
    pane.ask(EDIT);
    pane.press('h', 'y', 'n', 'r');
    pane.ask({ kind: 'input', title: 'Why not?' });
    pane.press('hm', KEY.escape);
    pane.ask(EDIT);
    pane.press('y');
    expect(pane.answers().at(-1)).toEqual({ choice: 'yes', files: [{ path: '/p/a.ts', rejected: [1] }] });
    expect(pane.history.entries).toEqual(['hm']);
  });

  it('is refused when every hunk is', () => {
    const pane = fakePane();
    pane.ask(EDIT);
    pane.press('h', 'x');
    expect(pane.answers()).toEqual([{ choice: 'no' }]);
  });
});

it('reverts the rejected hunks of a review', () => {
  const pane = fakePane();
  pane.ask({ kind: 'review', title: 'Changes', files: FILES });
  pane.press('y', 'x');
  const files = [
    { path: '/p/a.ts', rejected: [1] },
    { path: '/p/b.ts', rejected: [0] },
  ];
  expect(pane.answers()).toEqual([{ choice: 'yes', files }]);
});

it.each(['approve', 'review'] as const)('%s: a change with no lines gets a verdict of its own', (kind) => {
  const pane = fakePane();
  const files: Proposal[] = [file('a.ts', 1), { ...file('b.ts'), kind: 'rename', label: 'b.ts -> c.ts' }];
  pane.ask({ ...EDIT, kind, files });
  pane.press(...(kind === 'approve' ? 'hy' : 'y'));
  expect(pane.screen()).toMatch(/Hunk 2 of 2.*\nb\.ts -> c\.ts \(renamed\)/);
  pane.press('n');
  expect(pane.answers()).toEqual([{ choice: 'yes', files: [{ path: '/p/b.ts', rejected: [0] }] }]);
});

describe('a picker', () => {
  const options = [{ label: 'red' }, { label: 'green' }, { label: 'blue', detail: 'like the sky' }];

  it.each([
    [{}, [KEY.down, KEY.enter], { choice: 'yes', picked: [1] }],
    [{}, [KEY.up, KEY.enter], { choice: 'yes', picked: [2] }],
    [{}, ['sky', KEY.enter], { choice: 'yes', picked: [2] }],
    [{}, ['pink', KEY.enter, KEY.escape], { choice: 'no' }],
    [{ multiple: true }, [KEY.up, ' ', KEY.down, ' ', KEY.enter], { choice: 'yes', picked: [0, 2] }],
    [{ custom: true }, ['dark pink', KEY.enter], { choice: 'yes', picked: [], text: 'dark pink' }],
    [{ custom: true }, ['re', KEY.enter], { choice: 'yes', picked: [], text: 're' }],
    [{ custom: true }, ['gr', KEY.down, KEY.enter], { choice: 'yes', picked: [1] }],
    [{ custom: true }, ['Red', KEY.enter], { choice: 'yes', picked: [0] }],
    [
      { options: [{ label: 'Model server' }, { label: 'model' }] },
      ['model', KEY.enter],
      { choice: 'yes', picked: [1] },
    ],
    [{ multiple: true }, [' ', 'blue', KEY.enter], { choice: 'yes', picked: [0, 2] }],
  ])('with %j takes %j', (kind, keys, answer) => {
    const pane = fakePane();
    pane.ask({ kind: 'pick', title: 'Colour', options, ...kind });
    pane.press(...keys);
    expect(pane.answers()).toEqual([answer]);
  });
});

it('masks a secret, and keeps it out of the history', () => {
  const pane = fakePane();
  pane.ask({ kind: 'input', title: 'Key', secret: true });
  pane.press(paste('sk-secret\n'));
  expect(pane.screen()).toContain('❯ *********\n');
  pane.press(KEY.enter);
  pane.pane.close();
  expect(pane.answers()).toEqual([{ choice: 'yes', text: 'sk-secret' }]);
  expect(pane.history.entries).toEqual([]);
});

it('edits a document, in which Enter is a line break', () => {
  const pane = fakePane();
  pane.ask({ kind: 'input', title: 'Memory', value: '- one', filetype: 'markdown' });
  pane.press(KEY.enter, '- two', ctrl('s'));
  expect(pane.answers()).toEqual([{ choice: 'yes', text: '- one\n- two' }]);
});
