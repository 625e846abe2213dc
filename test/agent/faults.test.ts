import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withinLimits } from '../../lib/actions/result.ts';
import { Transcript } from '../../lib/core/transcript.ts';
import { turn } from '../support/kiwi.ts';
import { call, calls, failure, type Step, say } from '../support/model.ts';
import { TEST_KEY } from '../support/model-server.ts';
import { png } from '../support/png.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const doomed = { ...call('write_file', { path: 'x', content: '' }), text: 'Half a reply' };

test.each<[string, Step, string]>([
  ['429', failure(429, 'rate_limit_error', 'Slow down'), 'answered 429: Slow down'],
  ['529', failure(529, 'overloaded_error', 'Overloaded'), 'answered 529: Overloaded'],
  ['an error inside the stream', { ...doomed, fault: 'overloaded' }, 'answered: Overloaded'],
  ['a stream that is cut', { ...doomed, fault: 'cut' }, 'cut off'],
  ['a stream that goes silent', { ...doomed, fault: 'silent' }, 'connection to the model server'],
])('%s is retried in view, and the partial reply is discarded', async (_name, step, cause) => {
  const box = scratch();
  box.configure({ streamIdleTimeout: step.fault === 'silent' ? 2 : 300 });
  const kiwi = await startSession(box, [step, say('Whole.')], { yolo: true });
  await kiwi.run('go');
  expect(kiwi.transcript()).toContain(cause);
  expect(kiwi.transcript()).toMatch(/\(1 of 5\)[\s\S]*Whole\./);
  expect(kiwi.transcript()).not.toContain('Half a reply');
  expect(kiwi.model.requests[1].messages).toEqual(kiwi.model.requests[0].messages);
  expect(box.git('status', '--porcelain')).toBe('');
});

test('retries are limited, and the conversation goes on afterwards', async () => {
  const busy = failure(529, 'overloaded_error', 'Overloaded');
  const kiwi = await startSession(scratch(), [...Array(6).fill(busy), say('Back.')]);
  await kiwi.run('first');
  expect(kiwi.events.at(-2)).toEqual({ type: 'turn_end', outcome: 'failed' });
  await kiwi.run('second');
  expect(kiwi.model.userText()).toMatch(/first[\s\S]*second/);
});

test.each([
  [
    'a spent limit',
    failure(429, 'rate_limit_error', 'No more', { code: 'enforced_spend_limit_reached' }),
    'spending limit',
  ],
  [
    'a very long wait',
    failure(429, 'rate_limit_error', 'Later', { headers: { 'retry-after': '3600' } }),
    '3600 s',
  ],
  ['an unknown model', failure(404, 'not_found_error', 'model: x'), '/model'],
])('%s is not retried', async (_name, step, remedy) => {
  const kiwi = await startSession(scratch(), () => step);
  await kiwi.run('go');
  expect(kiwi.model.requests).toHaveLength(1);
  expect(kiwi.view.items.at(-1)).toMatchObject({ kind: 'error', body: expect.stringContaining(remedy) });
});

test('the wait before a retry can be interrupted', async () => {
  const kiwi = await startSession(scratch(), [
    failure(429, 'rate_limit_error', 'Later', { headers: { 'retry-after': '290' } }),
  ]);
  kiwi.submit('go');
  await expect.poll(() => kiwi.view.status.activity).toBe('retry 1 of 5');
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.idle();
  expect(kiwi.view.status.activity).toBeUndefined();
});

test('thinking that the server rejects is dropped once, for good', async () => {
  const bound = failure(400, 'invalid_request_error', 'this block is bound to a different conversation');
  const kiwi = await startSession(scratch(), [
    { thinking: 'Hm.', text: 'One.' },
    bound,
    say('Two.'),
    say('Three.'),
  ]);
  for (const prompt of ['1', '2', '3']) await kiwi.run(prompt);
  expect(kiwi.model.requests.map((request) => JSON.stringify(request.messages).includes('Hm.'))).toEqual([
    false,
    true,
    false,
    false,
  ]);
});

test('an image that the server rejects is dropped from the history', async () => {
  const rejected = failure(400, 'invalid_request_error', 'Could not process image');
  const kiwi = await startSession(scratch({ 'a.png': png() }), [
    call('read_file', { path: 'a.png' }),
    rejected,
    say('Blind.'),
    say('Still.'),
  ]);
  await kiwi.run('look');
  await kiwi.run('and now?');
  expect(kiwi.model.requests.map((request) => JSON.stringify(request.messages).includes('"base64"'))).toEqual(
    [false, true, false, false],
  );
});

test.each([
  [2400, 'claude-sonnet-5-6', 11, [0, 11, 15, 15]],
  [100, 'claude-sonnet-5-6', 11, [0, 11, 22, 22]],
  [100, 'claude-haiku-4-5', 51, [0, 51, 75, 75]],
])(
  'images %i pixels wide stay within what %s takes, after a resume too',
  async (width, model, each, expected) => {
    const box = scratch({ 'a.png': png(width) });
    box.configure({ model, autoCompact: false });
    const look = { ...calls(...Array(each).fill(['read_file', { path: 'a.png' }])), thinking: 'Hm.' };
    const kiwi = await startSession(box, [look, look, say('Seen.')]);
    await kiwi.run('look');
    await kiwi.core.close();
    const resumed = await turn(box, [say('Still.')], ['--continue']);
    const requests = [...kiwi.model.requests, ...resumed.model.requests];
    expect(requests.map((request) => JSON.stringify(request).split('"base64"').length - 1)).toEqual(expected);
    expect(resumed.results.at(-1).content.at(-1).type).toBe('image');
  },
);

test("the transcript's diff of a change holds no key, and has an end", async () => {
  const box = scratch({ 'a.txt': `${TEST_KEY}\none\n` });
  const new_string = `${'x'.repeat(9000)}${'\nmore'.repeat(5000)}`;
  const edit = call('edit_file', { path: 'a.txt', old_string: 'one', new_string });
  const kiwi = await startSession(box, [edit, say('ok')], { mode: 'work' });
  await kiwi.run('go');
  expect(JSON.stringify(kiwi.events)).not.toContain(TEST_KEY);
  const [{ removed, added, below }] = kiwi.view.items.find(({ diff }) => diff).diff[0].hunks;
  expect([removed, added.length, below]).toEqual([['one'], 1999, [expect.stringContaining('3002 more')]]);
  expect(added[0].length).toBeLessThanOrEqual(2000);
  expect(box.read('a.txt')).toBe(`${TEST_KEY}\n${new_string}\n`);
});

test('a character that arrives in two halves is shown whole', () => {
  const live = new Transcript(() => {}).add('text', { body: 'a ' });
  live.append('\ud83e');
  live.append('\udd5d');
  live.update({ state: 'done' });
  expect(live.item.body).toBe('a 🥝');
});

test('a key reaches neither the model nor the transcript, wherever it turns up', async () => {
  const kiwi = await startSession(scratch({ 'notes.txt': `key ${TEST_KEY}\n` }), [
    call('read_file', { path: 'notes.txt' }),
    say('ok'),
  ]);
  await kiwi.run(`my key is ${TEST_KEY}`);
  expect(JSON.stringify([kiwi.model.requests, kiwi.events])).not.toContain(TEST_KEY);
  expect(kiwi.model.results()[0].text).toContain('key ');
});

describe('limits', () => {
  test('a long result keeps its head and tail, and the rest in a file', () => {
    scratch();
    const text = Array.from({ length: 20_000 }, (_, line) => `🥝🥝 ${line}`).join('\n');
    const limited = withinLimits(text);
    expect(limited.length).toBeLessThanOrEqual(30_000);
    expect(limited.isWellFormed()).toBe(true);
    expect(limited).toMatch(/^🥝🥝 0\n[\s\S]*characters cut[\s\S]*🥝🥝 19999$/);
    expect(readFileSync(/is in (\S+)/.exec(limited)[1], 'utf8')).toBe(text);
  });

  test('a long line is cut, and can be read whole from the file', () => {
    scratch();
    const limited = withinLimits('x'.repeat(9000));
    expect(limited.split('\n')[0].length).toBeLessThanOrEqual(2000);
    const lines = readFileSync(/is in (\S+)\]/.exec(limited)[1], 'utf8').split('\n');
    expect(lines.join('')).toHaveLength(9000);
    expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(2000);
  });

  test('a prompt over 2 MB is refused, not sent', async () => {
    const kiwi = await startSession(scratch(), []);
    await kiwi.run('é'.repeat(1024 * 1024 + 1));
    expect(kiwi.view.items).toMatchObject([{ kind: 'error', body: expect.stringContaining('over 2 MB') }]);
  });
});
