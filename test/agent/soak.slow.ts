import { existsSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { listConversations } from '../../lib/history/saved.ts';
import { isAlive } from '../support/commands.ts';
import { kiwi as runKiwi } from '../support/kiwi.ts';
import { call, calls, type Step, say, startModel } from '../support/model.ts';
import { userTextOf } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const STEPS = 1000;

function seeded(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

function heapAfterCollection() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return process.memoryUsage().heapUsed;
}

test('1,000 steps with stream faults, interrupts and restarts lose nothing and leave nothing behind', {
  timeout: 600_000,
}, async () => {
  const random = seeded(20_261_225);
  const box = scratch({ 'big.txt': 'a line of filler 🥝\n'.repeat(300), 'count.txt': '0\n', pids: '' });
  box.configure({ contextWindow: 30_000, maxRetries: 50 });
  const prompts: string[] = [];
  const heard = new Set<string>();
  let steps = 0;
  /** Stops whichever Kiwi is running: an interrupt in this process, or kill -9 for a child. */
  let stop = () => {};
  let calm = false;

  const busy = (status: number): Step => ({
    error: { status, type: 'overloaded_error', message: 'Busy', headers: { 'retry-after-ms': '0' } },
  });
  const never = {
    ...call('write_file', { path: 'never.txt', content: 'x' }),
    thinking: 'Hm.',
    text: 'Doomed',
  };
  const stopSoon = (step: Step) => {
    setTimeout(stop, random(20));
    return step;
  };
  const moves: [weight: number, make: () => Step][] = [
    [40, () => ({ ...calls(['read_file', { path: 'big.txt' }], ['ls', {}]), thinking: `Step ${steps}.` })],
    [
      20,
      () =>
        calls(
          ['read_file', { path: 'count.txt' }],
          ['write_file', { path: 'count.txt', content: `${steps}\n` }],
        ),
    ],
    [10, () => ({ thinking: 'Enough.', text: 'Done.' })],
    [8, () => busy(random(2) ? 429 : 529)],
    [2, () => ({ ...never, fault: random(2) ? 'cut' : 'overloaded' })],
    [
      4,
      () => ({
        calls: [{ name: 'write_file', json: '{"path":"never.txt","content":"x' }],
        stop: 'max_tokens',
      }),
    ],
    [3, () => call('bash_background', { command: 'echo $$ >> pids; exec sleep 600' })],
    [3, () => stopSoon({ ...never, fault: 'silent' })],
    [3, () => stopSoon(call('bash', { command: 'echo $$ >> pids; exec sleep 600', timeout: 600 }))],
    [2, () => stopSoon(call('write_file', { path: `made-${steps}.txt`, content: 'whole\n'.repeat(500) }))],
  ];
  const deck = moves.flatMap(([weight, make]) => Array(weight).fill(make));
  const script = (request) => {
    for (const [prompt] of userTextOf(request).matchAll(/prompt-\d+-/g)) heard.add(prompt);
    if (calm || userTextOf({ messages: request.messages.slice(-1) }).includes('replaced by your summary'))
      return say('All is well.');
    steps++;
    return deck[random(deck.length)]();
  };
  const nextPrompt = () => prompts[prompts.push(`prompt-${prompts.length}-`) - 1];
  const modelOptions = { window: 30_000, keepRequests: false };

  /** Ten turns in this process, then one in a child that may be killed. */
  async function round() {
    const kiwi = await startSession(box, script, { yolo: true, continue: prompts.length > 0 }, modelOptions);
    stop = () => kiwi.link.send({ type: 'interrupt' });
    for (let turns = 0; turns < 10; turns++) await kiwi.run(nextPrompt());
    await kiwi.core.close();
    expect(kiwi.transcript()).not.toContain('did not expect');
    kiwi.link.close();
    kiwi.events.length = 0;
    kiwi.view.items.length = 0;

    const model = await startModel(script, modelOptions);
    const child = runKiwi(box, ['-p', nextPrompt(), '--continue', '--yolo'], { env: model.env });
    stop = () => child.kill('SIGKILL');
    await child;
  }

  while (steps < STEPS) await round();

  const last = await startSession(box, script, { yolo: true, continue: true }, modelOptions);
  stop = () => last.link.send({ type: 'interrupt' });
  const heapAt = async (step: number) => {
    while (steps < step) await last.run(nextPrompt());
    // What the test's own frontend holds is not Kiwi's.
    last.events.length = 0;
    for (const item of last.view.items) if (item.kind === 'tool') item.body = '';
    return heapAfterCollection();
  };
  const heapBefore = await heapAt(STEPS + 100);
  const growth = (await heapAt(STEPS + 600)) - heapBefore;

  calm = true;
  await last.run(nextPrompt());
  await last.core.close();
  expect(prompts.filter((prompt) => !heard.has(prompt))).toEqual([]);
  expect(last.view.items.filter(({ kind }) => kind === 'user').map(({ body }) => body)).toEqual(prompts);
  expect(listConversations(box.project)).toHaveLength(1);
  expect(existsSync(box.path('never.txt'))).toBe(false);
  expect(box.read('count.txt')).toMatch(/^\d+\n$/);
  const pids = box.read('pids').split('\n').filter(Boolean).map(Number);
  expect(pids.length).toBeGreaterThan(10);
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
  expect(growth).toBeLessThan(3 * 1024 * 1024);
});
