import { expect, test } from 'vitest';
import { call, calls, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const files = { 'a.txt': 'one\n', 'b.txt': 'two\n' };
const change = (path: string, old_string: string, new_string: string) =>
  ['edit_file', { path, old_string, new_string }] as const;
const edit = calls([...change('a.txt', 'one', '1')]);
const touch = (name: string) => call('bash', { command: `touch ${name}` });

test('consecutive changes build on each other and share one approval', async () => {
  const box = scratch(files);
  const step = calls(
    [...change('a.txt', 'one', 'uno')],
    [...change('b.txt', 'nope', '')],
    [...change('a.txt', 'uno', 'eins')],
    [...change('b.txt', 'two', 'zwei')],
  );
  const kiwi = await startSession(box, [step, say('ok')]);
  kiwi.submit('go');
  const asked = await kiwi.request();
  expect(asked.files.map(({ label, after }) => [label, after])).toEqual([
    ['a.txt', 'eins\n'],
    ['b.txt', 'zwei\n'],
  ]);
  expect(box.read('a.txt')).toBe('one\n');
  await kiwi.answer('yes');
  await kiwi.idle();
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['eins\n', 'zwei\n']);
  expect(kiwi.model.results().map(({ isError }) => isError)).toEqual([false, true, false, false]);
  expect(kiwi.events).toContainEqual({ type: 'edited', paths: [box.path('a.txt'), box.path('b.txt')] });
});

test('a read after a change sees it', async () => {
  const kiwi = await startSession(
    scratch(files),
    [calls([...change('a.txt', 'one', 'uno')], ['read_file', { path: 'a.txt' }]), say('ok')],
    { mode: 'work' },
  );
  await kiwi.run('go');
  expect(kiwi.model.results()[1].text).toContain('uno');
});

test('no changes nothing, and a reason reaches the model', async () => {
  const box = scratch(files);
  const kiwi = await startSession(box, [edit, edit, say('ok')]);
  kiwi.submit('go');
  await kiwi.answer('no');
  await kiwi.answer('reason');
  await kiwi.answer('no');
  expect((await kiwi.answer('reason')).kind).toBe('approve');
  await kiwi.answer({ choice: 'yes', text: 'spell it out' });
  await kiwi.idle();
  expect(box.read('a.txt')).toBe('one\n');
  expect(kiwi.model.results()).toMatchObject([
    { isError: true },
    { isError: true, text: 'The user refused, and said: spell it out' },
  ]);
});

test('refusing one file of a set keeps the other, and each result says which', async () => {
  const box = scratch(files);
  const kiwi = await startSession(box, [
    calls([...change('a.txt', 'one', '1')], [...change('b.txt', 'two', '2')]),
    say('ok'),
  ]);
  kiwi.submit('go');
  await kiwi.answer({ choice: 'yes', files: [{ path: box.path('a.txt'), rejected: [0] }] });
  await kiwi.idle();
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['one\n', '2\n']);
  expect(kiwi.model.results().map(({ isError }) => isError)).toEqual([true, false]);
});

test('all lasts for the rest of the turn, and no longer', async () => {
  const box = scratch(files);
  const kiwi = await startSession(box, [edit, touch('c'), say('ok'), touch('d'), say('ok')]);
  kiwi.submit('go');
  await kiwi.answer('all');
  await kiwi.idle();
  expect(box.read('c')).toBe('');
  kiwi.submit('again');
  expect((await kiwi.request()).body).toContain('touch d');
});

test('all does not lift what plan denies', async () => {
  const box = scratch({ ...files, '.env': 'A=1\n' });
  const kiwi = await startSession(box, [call('read_file', { path: '.env' }), edit, say('ok')], {
    mode: 'plan',
  });
  kiwi.submit('go');
  await kiwi.answer('all');
  await kiwi.idle();
  expect(kiwi.model.results().map(({ isError }) => isError)).toEqual([false, true]);
  expect(box.read('a.txt')).toBe('one\n');
});

test('a yes after switching to plan runs nothing', async () => {
  const box = scratch(files);
  const kiwi = await startSession(box, [edit, say('ok')]);
  kiwi.submit('go');
  await kiwi.request();
  kiwi.submit('/mode plan');
  await kiwi.answer('yes');
  await kiwi.idle();
  expect(box.read('a.txt')).toBe('one\n');
});

test('always saves the edited rule for this project only, outside it', async () => {
  const box = scratch();
  const kiwi = await startSession(box, [touch('c'), touch('d'), say('ok')]);
  kiwi.submit('go');
  await kiwi.answer('always');
  const offered = await kiwi.answer({ choice: 'yes', text: 'touch [cd]' });
  await kiwi.idle();
  expect(offered.value).toContain('touch');
  expect(box.git('status', '--porcelain')).toBe('?? c\n?? d\n');

  const again = await startSession(box, [touch('d'), touch('e')]);
  again.submit('go');
  expect((await again.request()).body).toContain('touch e');
});

test('a rule that is not valid is not saved, and the approval comes back', async () => {
  const kiwi = await startSession(scratch(), [touch('c')]);
  kiwi.submit('go');
  await kiwi.answer('always');
  await kiwi.answer({ choice: 'yes', text: 'touch (' });
  expect((await kiwi.request()).kind).toBe('approve');
  expect(kiwi.view.items.at(-1).kind).toBe('error');
});

test('an edited command runs in its place, unless a rule denies it', async () => {
  const box = scratch();
  box.configure({ toolsSettings: { shell: { deniedCommands: ['touch no'] } } });
  const kiwi = await startSession(box, [touch('c'), touch('c'), say('ok')]);
  kiwi.submit('go');
  await kiwi.answer({ choice: 'yes', text: 'touch d\n' });
  await kiwi.answer({ choice: 'yes', text: 'touch no' });
  await kiwi.idle();
  expect(box.git('status', '--porcelain')).toBe('?? d\n');
  expect(kiwi.model.results()).toMatchObject([
    { text: expect.stringContaining('What ran was:\ntouch d') },
    { isError: true },
  ]);
});

test('one request shows at a time, and a stale answer is dropped', async () => {
  const box = scratch({ '.env': 'A=1\n', '.env.local': 'B=2\n' });
  const kiwi = await startSession(box, [
    calls(['read_file', { path: '.env' }], ['read_file', { path: '.env.local' }]),
    say('ok'),
  ]);
  kiwi.submit('go');
  const first = await kiwi.answer('no');
  const second = await kiwi.request();
  kiwi.link.send({ type: 'answer', id: first.id, answer: { choice: 'yes' } });
  expect(kiwi.view.request).toEqual(second);
  expect(
    kiwi.events.filter(({ type }) => type === 'request' || type === 'settled').map(({ type }) => type),
  ).toEqual(['request', 'settled', 'request']);
});

test('an interrupt withdraws the request', async () => {
  const box = scratch(files);
  const kiwi = await startSession(box, [edit]);
  kiwi.submit('go');
  await kiwi.request();
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.idle();
  expect(kiwi.view.request).toBeUndefined();
  expect(box.read('a.txt')).toBe('one\n');
});

test('control characters in a command are made visible', async () => {
  const kiwi = await startSession(scratch(), [call('bash', { command: 'touch a\r\x1b[2Kls \u202e' })]);
  kiwi.submit('go');
  expect((await kiwi.request()).body).toBe('touch a^M^[[2Kls <202e>');
});

test('a failed edit does not quote a secret that the user has not let the model read', async () => {
  const kiwi = await startSession(scratch({ '.env': 'TOKEN=hunter2\n' }), [
    calls([...change('.env', 'TOKEN=hunter', 'x')], [...change('.env', 'TOKEN=hunter3', 'x')]),
    say('ok'),
  ]);
  kiwi.submit('go');
  await kiwi.answer('no');
  await kiwi.answer('no');
  await kiwi.idle();
  const refused = { isError: true, text: expect.stringMatching(/^The user refused\./) };
  expect(kiwi.model.results()).toMatchObject([refused, refused]);
  expect(JSON.stringify([kiwi.model.requests, kiwi.model.results()])).not.toContain('hunter2');
});

test('a late joiner gets the transcript and the waiting request', async () => {
  const kiwi = await startSession(scratch(files), [edit]);
  kiwi.submit('go');
  const request = await kiwi.request();
  const events = [];
  kiwi.core.connect((event) => events.push(event));
  expect(events).toMatchObject([
    { type: 'snapshot', items: kiwi.view.items, request, status: { state: 'waiting' } },
  ]);
});

test('edits that cancel out do not confirm a guess at a secret', async () => {
  const swap = (old_string, new_string): [string, unknown] => [
    'edit_file',
    { path: '.env', old_string, new_string },
  ];
  const step = calls(swap('hunter2', 'x'), swap('x', 'hunter2'));
  const kiwi = await startSession(scratch({ '.env': 'A=hunter2\n' }), [step, say('ok')]);
  kiwi.submit('go');
  await kiwi.answer('no');
  await kiwi.idle();
  expect(kiwi.model.results()).toMatchObject([{ isError: true }, { isError: true }]);
});

test('an approval for many files gives one short reason, with the gravest first', async () => {
  const writes = [...'abcde', '.git/hooks/x'].map((path): [string, unknown] => [
    'write_file',
    { path, content: 'x' },
  ]);
  const kiwi = await startSession(scratch(), [calls(...writes), say('ok')]);
  kiwi.submit('go');
  expect((await kiwi.answer('no')).reason).toMatch(
    /^ask mode asks before [^;]*\.git\/hooks\/x[^;]* and 3 more$/,
  );
  await kiwi.idle();
});
