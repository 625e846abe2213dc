import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listConversations } from '../../lib/history/saved.ts';
import { call, calls, type Step, say } from '../support/model.ts';
import { userTextOf } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const big = Array.from({ length: 400 }, (_, line) => `filler line number ${line} of the big file`).join('\n');
const read = { ...call('read_file', { path: 'big.txt' }), thinking: 'Reading.' };
const asksForSummary = (request) =>
  userTextOf({ messages: request.messages.slice(-1) }).includes('replaced by your summary');
const size = (request) => JSON.stringify(request.messages).length;

/** Sets a todo, writes a file, reads `reads` times and ends. A request for a summary gets `summary`. */
function longTask(reads: number, summary: Step) {
  const start = calls(
    ['todo_write', { todos: [{ text: 'tidy up', status: 'pending' }] }],
    ['write_file', { path: 'made.txt', content: 'x' }],
  );
  const steps = [start, ...Array(reads).fill(read)];
  return (request) => (asksForSummary(request) ? summary : (steps.shift() ?? say('Done.')));
}

function expectEssentials(text: string) {
  for (const kept of ['count the filler', '[pending] tidy up', 'Files changed so far: made.txt'])
    expect(text).toContain(kept);
}

test('it compacts before the window fills, and keeps the task, decisions, todos and files', async () => {
  const box = scratch({ 'big.txt': big });
  box.configure({ contextWindow: 40_000 });
  const kiwi = await startSession(
    box,
    longTask(20, say('We chose tabs.')),
    { mode: 'work' },
    { window: 40_000 },
  );
  await kiwi.run('count the filler');

  expect(kiwi.view.items.findLast(({ kind }) => kind === 'text').body).toBe('Done.');
  expect(kiwi.model.requests.filter(asksForSummary).length).toBeGreaterThan(1);
  expectEssentials(kiwi.model.userText());
  expect(kiwi.model.userText()).toContain('We chose tabs.');
  const log = readFileSync(listConversations(box.project)[0].path, 'utf8');
  expect(log.match(/"type":"result".*filler line number 399/g)).toHaveLength(20);
});

test('when the server says that the prompt is too long, it drops old output with no model call', async () => {
  const kiwi = await startSession(
    scratch({ 'big.txt': big }),
    longTask(20, say('unused')),
    { mode: 'work' },
    { window: 30_000 },
  );
  await kiwi.run('count the filler');
  expect(kiwi.view.items.findLast(({ kind }) => kind === 'text').body).toBe('Done.');
  expect(kiwi.model.requests.filter(asksForSummary)).toEqual([]);
  expectEssentials(kiwi.model.userText());
});

test.each<[string, Step]>([
  ['fails', { error: { status: 500, type: 'api_error', message: 'Oops' } }],
  ['is a tool call', call('ls')],
  ['is longer than the conversation', say('on and on '.repeat(20_000))],
])('/compact still shrinks when the summary %s', async (_name, summary) => {
  const kiwi = await startSession(scratch({ 'big.txt': big }), longTask(4, summary), { mode: 'work' });
  await kiwi.run('count the filler');
  const before = size(kiwi.model.requests.at(-1));
  await kiwi.run('/compact');
  await kiwi.run('go on');
  expect(size(kiwi.model.requests.at(-1))).toBeLessThan(before);
  expectEssentials(kiwi.model.userText());
});

test('an interrupted compaction leaves the history as it was', async () => {
  const kiwi = await startSession(
    scratch({ 'big.txt': big }),
    longTask(2, { text: 'Sum', fault: 'silent' }),
    { mode: 'work' },
  );
  await kiwi.run('count the filler');
  kiwi.submit('/compact keep the numbers');
  await expect.poll(() => kiwi.model.userText()).toContain('keep the numbers');
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.idle();
  await kiwi.run('go on');
  expect(kiwi.model.results()).toHaveLength(4);
  expect(JSON.stringify(kiwi.model.requests.at(-1))).toContain('Reading.');
});

test('a conversation that cannot shrink says so, and ends', async () => {
  const kiwi = await startSession(scratch(), [], {}, { window: 100 });
  await kiwi.run('/compact');
  await kiwi.run('hello');
  expect(kiwi.transcript()).toMatch(/too short to compact[\s\S]*prompt is too long[\s\S]*larger context/);
});

test('a compacted conversation resumes compacted, and a rewind goes back past the compaction', async () => {
  const box = scratch({ 'big.txt': big });
  const first = await startSession(box, longTask(3, say('We chose tabs.')), { mode: 'work' });
  await first.run('count the filler');
  await first.run('second prompt');
  await first.run('/compact');
  await first.core.close();

  const kiwi = await startSession(box, () => say('ok'), { continue: true });
  await kiwi.run('third prompt');
  expect(kiwi.model.userText()).toContain('We chose tabs.');
  await kiwi.run('/rewind 2 chat');
  await kiwi.run('another way');
  expect(kiwi.model.userText()).not.toMatch(/We chose tabs|second prompt|third prompt/);
  expect(kiwi.model.results()).toHaveLength(5);
  expect(kiwi.view.items.filter(({ kind }) => kind === 'user').map(({ body }) => body)).toEqual([
    'count the filler',
    'another way',
  ]);
});
