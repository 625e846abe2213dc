import { expect, test } from 'vitest';
import { startChatModel } from '../support/chat-server.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const read = () => ({ ...call('read_file', { path: 'a.txt' }), thinking: 'I should look' });

test('a conversation moves from one provider to the other, and back', async () => {
  const box = scratch({ 'a.txt': 'kiwi' });
  expect((await turn(box, [read(), say('One')])).exitCode).toBe(0);

  box.configure({ provider: 'openai' });
  const chat = await startChatModel(
    [read(), read(), { thinking: 'Only this', text: 'Two' }],
    'one id for all',
  );
  expect(await kiwi(box, ['-p', 'again', '--continue'], { env: chat.env })).toMatchObject({
    stdout: 'Two',
    exitCode: 0,
  });
  expect(chat.results()).toHaveLength(3);

  box.configure({});
  const back = await turn(box, [read(), say('Three')], ['--continue']);
  expect(back.stdout).toBe('Three');
  expect(back.results.map(({ text }) => text.includes('kiwi'))).toEqual([true, true, true, true]);
});

test("/model lists a chat-completions server's models, and switches in the middle of a conversation", async () => {
  const box = scratch();
  const chat = await startChatModel([say('One'), say('Two')]);
  box.configure({ provider: 'openai', baseUrl: chat.url, model: 'qwen3' });
  const session = await startSession(box, []);
  await session.run('first');
  session.submit('/model');
  const { options } = await session.request();
  await session.answer({ choice: 'yes', picked: [options.findIndex(({ label }) => label === 'gpt-test')] });
  await session.idle();
  await session.run('second');
  expect(chat.requests.map(({ model }) => model)).toEqual(['qwen3', 'gpt-test']);
  expect(chat.userText()).toMatch(/first.*second/s);
});
