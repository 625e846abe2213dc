import { expect, test } from 'vitest';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const touch = call('shell', { command: 'touch x' });

test('/tools switches a tool off by any of its names, even under --yolo, and on again', async () => {
  const box = scratch();
  const find = call('tool_search', { tool_id: 'bash' });
  const kiwi = await startSession(box, [touch, say('No.'), find, touch, say('Yes.')], { yolo: true });
  await kiwi.run('/tools off execute_bash');
  await kiwi.run('/tools');
  expect(kiwi.view.items.at(-1).body).toContain('**Off:** `bash`, `bash_background`');
  await kiwi.run('go');
  await kiwi.run('/tools on bash');
  await kiwi.run('again');
  expect(kiwi.model.results()).toMatchObject([
    { isError: true, text: expect.stringContaining('switched off') },
    { isError: false, text: expect.stringContaining('tool_id: bash\n') },
    { isError: false },
  ]);
  expect(kiwi.model.requests.at(-1).tools).toEqual(kiwi.model.requests[0].tools);
});

test("/agent takes on a file's prompt, tools and rules as they are each time, and default drops them", async () => {
  const box = scratch();
  const kiwi = await startSession(box, [touch, { thinking: 'Hm.', text: '1' }, say('2'), touch, say('3')]);
  const use = async (prompt: string) => {
    box.configure({ prompt, tools: ['bash'], allowedTools: ['bash'] }, 'agents/runner.json');
    await kiwi.run('/agent runner');
    await kiwi.run('go');
    return kiwi.model.requests.at(-1);
  };
  expect((await use('You run.')).tools.map(({ name }) => name)).toEqual(['bash', 'tool_search', 'use_tool']);
  expect([box.read('x'), kiwi.view.status.agent]).toEqual(['', 'runner']);
  expect((await use('You walk.')).system[0].text).toContain('You walk.');

  await kiwi.run('/agent default');
  kiwi.submit('go');
  expect(await kiwi.answer('no')).toMatchObject({ body: 'touch x' });
  await kiwi.idle();
  expect(kiwi.model.requests.at(-1).system[0].text).not.toContain('You walk.');
});

test.each([
  ['claude-sonnet-5-6', 'about $0.20'],
  ['local', 'the price of local is not known'],
])('/cost with %s', async (model, cost) => {
  const kiwi = await startSession(scratch(), [{ text: 'ok', inputTokens: 100_000 }], { model });
  await kiwi.run('go');
  await kiwi.run('/cost');
  expect(kiwi.view.items.at(-1).body).toMatch(/Input: 100k tokens[\s\S]*Output: 40 tokens/);
  expect(kiwi.view.items.at(-1).body).toContain(cost);
});

test('/exit closes only the frontend that sent it', async () => {
  const kiwi = await startSession(scratch(), []);
  const other = [];
  kiwi.core.connect(({ type }) => other.push(type));
  await kiwi.run('/exit');
  expect(kiwi.events).toContainEqual({ type: 'exit' });
  expect(other).not.toContain('exit');
});

test.each([
  ['/tools off nothing', 'no tool "nothing"'],
  ['/agent nobody', 'nobody'],
  ['/mode fast', 'plan, ask, auto or work'],
  ['/nope', '/help'],
])('%s names what is wrong', async (command, cause) => {
  const kiwi = await startSession(scratch(), []);
  await kiwi.run(command);
  expect(kiwi.view.items).toMatchObject([{ kind: 'error', body: expect.stringContaining(cause) }]);
});

test('/mode auto says how to keep it, until a mode is saved', async () => {
  const kiwi = await startSession(scratch(), []);
  await kiwi.run('/mode auto');
  expect(kiwi.view.items.at(-1).body).toContain('`/config mode auto` starts Kiwi in it.');
  await kiwi.run('/config mode auto');
  await kiwi.run('/mode auto');
  expect(kiwi.view.items.at(-1).body).toMatch(/in a sandbox\.$/);
});
