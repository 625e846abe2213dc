// The user's own words, when the context cannot hold them.
import { expect, test } from 'vitest';
import { kiwi as run } from '../support/kiwi.ts';
import { call, failure, gate, say, startModel } from '../support/model.ts';
import { png } from '../support/png.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const prose = (name: string, lines: number) =>
  Array.from({ length: lines }, (_, line) => `${name} has a rule, which is number ${line}.`).join('\n');
const files = { 'big.txt': prose('The file', 600) };
const read = call('read_file', { path: 'big.txt' });
const tooLong = failure(400, 'invalid_request_error', 'prompt is too long');

test('a piped prompt that is too long fails, whole, and the conversation can go on', async () => {
  const box = scratch();
  const model = await startModel(() => say('Fine.'), { window: 50_000 });
  const failed = await run(box, ['-p', 'sum this up'], { env: model.env, input: prose('The log', 24_000) });
  expect(failed).toMatchObject({ exitCode: 1, stdout: '' });
  expect(failed.stderr).toMatch(/Your prompt, of about \d+k tokens, is too long.*not cut it/);
  expect(model.requests).toEqual([]);

  expect(await run(box, ['-p', 'hello', '--continue'], { env: model.env })).toMatchObject({
    stdout: 'Fine.',
  });
  expect(model.userText()).not.toMatch(/The log|sum this up/);
});

test('a prompt that could never fit costs the conversation nothing', async () => {
  const kiwi = await startSession(scratch(files), [read, say('One.'), say('Two.')], {}, { window: 30_000 });
  for (const text of ['read it', prose('The log', 6000), 'go on']) await kiwi.run(text);
  expect(kiwi.transcript()).not.toContain('Compact');
  expect(kiwi.model.results()[0].text).toContain('number 599');
});

test('a long prompt that fits once the past is compacted arrives whole, with what it attaches', async () => {
  const script = [read, read, read, say('One.'), say('Two.')];
  const kiwi = await startSession(
    scratch({ ...files, 'note.txt': 'the attached words' }),
    script,
    {},
    { window: 30_000 },
  );
  const long = `${prose('The plan', 1500)} @note.txt`;
  await kiwi.run('read it');
  await kiwi.run(long);
  expect(kiwi.transcript()).toContain('Compact');
  expect(kiwi.model.userText().split(long)).toHaveLength(2);
  expect(kiwi.model.userText()).toMatch(/read it[\s\S]*the attached words/);
});

test('a prompt that is sent during a turn outlives the results that it came with', async () => {
  const { until, open } = gate();
  const kiwi = await startSession(scratch(files), [read, { ...read, until }, tooLong, say('Done.')]);
  const steer = prose('The change of plan', 150);
  kiwi.submit('read it');
  await expect.poll(() => kiwi.model.requests.length).toBe(2);
  kiwi.submit(steer);
  open();
  await expect.poll(kiwi.transcript).toContain('Done.');
  expect(kiwi.model.results()).toEqual([]);
  expect(kiwi.model.userText()).toContain(steer);
});

test('every earlier prompt is kept word for word, or the user is told which was not', async () => {
  const script = [say('1'), say('2'), say('3'), read, read, tooLong, say('Done.')];
  const kiwi = await startSession(scratch(files), script);
  const task = prose('The task', 300);
  for (const text of ['use tabs', prose('The pasted log', 900), 'never push', task]) await kiwi.run(text);
  for (const kept of ['use tabs', 'never push', task])
    expect(kiwi.model.userText()).toContain(`said:\n${kept}`);
  expect(kiwi.transcript()).toMatch(/Kiwi cut 1 prompt of yours: "The pasted log has a rule/);
});

test('a request of too many bytes sheds its images before any words', async () => {
  const script = [
    call('read_file', { path: 'a.png' }),
    failure(413, 'request_too_large', 'Too large'),
    say('Done.'),
  ];
  const kiwi = await startSession(scratch({ 'a.png': png() }), script);
  await kiwi.run('look');
  expect(kiwi.transcript()).toMatch(/without the images\.\nDone\./);
  expect(kiwi.model.results()[0].text).toContain('An image was here');
});

test('a summary that is itself too long is cut again, and so, with a word, is the prompt in it', async () => {
  const kiwi = await startSession(scratch(files), [read, read, tooLong, tooLong, say('Done.')]);
  await kiwi.run(prose('The task', 300));
  expect(kiwi.transcript().slice(-600)).toMatch(/Kiwi cut 1 prompt of yours.*\nDone\.$/);
});
