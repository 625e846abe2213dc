import { expect, it } from 'vitest';
import { ctrl, fakePane, item, KEY, paste } from '../support/fake-pane.ts';

const alt = (key: string) => `\x1b${key}`;
const filler = (from: number) =>
  Array.from({ length: 40 }, (_, at) => item(from + at, { body: `filler ${at}` }));
const hunk = { oldStart: 7, newStart: 7, removed: ['old'], added: ['new'], above: [], below: [] };
const diff = [{ kind: 'edit' as const, path: '/p/a.ts', label: 'a.ts', hunks: [hunk] }];
const LONG = [
  item(1, { body: 'the **first** Needle' }),
  ...filler(10),
  item(2, { kind: 'tool', title: 'Read log', body: `top\nfolded needle\n${'more\n'.repeat(40)}end` }),
  ...filler(100),
];

it('finds text far above and inside a fold, steps both ways, and copies what it found whole', () => {
  const { press, feed, screen, seen, prompts } = fakePane(structuredClone(LONG));
  press(ctrl('f'), 'needle');
  expect(screen()).toContain('folded needle');
  const current = seen.rows.flat().filter(({ style }) => style.inverse && !style.bold);
  expect(current.map(({ text }) => text).join('')).toBe('needle');
  press(KEY.enter);
  expect(screen()).toContain('the first Needle');
  press(KEY.up);
  expect(screen()).toMatch(/first Needle.*no earlier match/s);
  press(KEY.down, KEY.escape);
  expect(screen()).toMatch(/folded needle.*Ask Kiwi/s);
  feed(alt('w'));
  expect([seen.copied, prompts()]).toEqual([[LONG[41].body], []]);
});

it('searches what is shown, minds a capital, and leaves the prompt as it was', () => {
  const { press, screen } = fakePane(structuredClone(LONG));
  press('draft', alt('/'), 'first Needle');
  expect(screen()).toContain('the first Needle');
  press(ctrl('u'), 'Folded');
  expect(screen()).toContain('no match');
  press(ctrl('c'));
  expect(screen()).toMatch(/filler 39\s.*❯ draft/s);
});

it('answers no approval with what is typed in a search', () => {
  const { press, ask, answers, wait } = fakePane(structuredClone(LONG));
  press(ctrl('f'));
  ask({ kind: 'approve', title: 'Run it', reason: 'why', canAlways: false });
  press('y', KEY.enter, KEY.escape);
  expect(answers()).toEqual([]);
  wait(300);
  press('y');
  expect(answers()).toEqual([{ choice: 'yes' }]);
});

it('runs a typed !, and never one that was pasted or given back, not from the history either', () => {
  const { press, sent, screen, receive } = fakePane();
  press('!', paste('ls'));
  expect(screen()).toContain('runs in the shell');
  press(KEY.enter, KEY.up, KEY.enter, paste('!rm x'), KEY.enter, KEY.up, KEY.enter);
  receive({ type: 'draft', text: '!important' });
  press(KEY.enter);
  expect(sent.map((command) => command.type === 'submit' && [command.text.trim(), command.shell])).toEqual([
    ['!ls', true],
    ['!ls', true],
    ['!rm x', undefined],
    ['!rm x', undefined],
    ['!important', undefined],
  ]);
});

it('takes a queued prompt back with Up, which is otherwise the history', () => {
  const { press, sent, screen, receive } = fakePane();
  press('later', KEY.enter);
  receive({ type: 'item', item: item(1, { kind: 'user', body: 'later', isQueued: true }) });
  expect(screen()).toContain('Up takes it back');
  press(KEY.up);
  expect(sent.at(-1)).toEqual({ type: 'take_back' });
  receive({ type: 'item', item: item(1, { kind: 'user', body: 'later' }) });
  press(KEY.up);
  expect([sent.length, screen()]).toEqual([2, expect.stringMatching(/❯ later.*❯ later/s)]);
});

it("shows a finished test run's totals, all of the user's own command, and a message in whole words", () => {
  const run = { kind: 'tool', isCommand: true } as const;
  const { screen } = fakePane(
    [
      item(1, { ...run, title: 'Run npm test', body: 'ok 1\n# pass 3\n# fail 0\n# todo 0\n# duration 5' }),
      item(2, { ...run, title: 'Run ls', body: 'a\nb\nc\nd', unfolded: true }),
      item(3, { kind: 'notice', body: '```\n"notes": two files are indexed today\n```' }),
    ],
    { width: 30 },
  );
  expect(screen()).toMatch(/npm test ▸\n.*# pass 3\n.*# fail 0\n\n.*Run ls ▾\n.* a\n.* b\n.* c\n.* d\n/);
  expect(screen()).toMatch(/files are\s*\n.*indexed today/);
});

it('names a command once while it asks, and draws a commit as a message and a diff', () => {
  const { ask, screen, press, prompts } = fakePane([
    item(1, { kind: 'tool', title: 'Run make', state: 'waiting' }),
  ]);
  const asked = { kind: 'approve', title: 'Run make', reason: '`make` may write', canAlways: true } as const;
  ask({ ...asked, body: 'make', brief: { title: 'Run this?', reason: 'it may write' } });
  expect(screen().match(/make/g)).toHaveLength(1);
  ask({ ...asked, body: 'Fix\n\ndiff --git', editable: 'Fix', commit: { message: 'Fix', files: diff } });
  expect(screen()).toMatch(/Fix\n\na\.ts \+1 -1\n7 - old\n7 \+ new.*e edit the message/s);
  press(alt('o'));
  expect(prompts()).toEqual(['/open /p/a.ts:7']);
});

it("opens the selected call's place, or asks for the list", () => {
  const { press, prompts } = fakePane([item(1, { kind: 'tool', title: 'Edit a.ts', diff })]);
  press(alt('o'), alt('p'), alt('o'));
  expect(prompts()).toEqual(['/open', '/open /p/a.ts:7']);
});
