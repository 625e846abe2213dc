import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseLog } from '../../lib/history/reader.ts';
import { listConversations, newConversationPath } from '../../lib/history/saved.ts';
import { messagesRequest } from '../../lib/models/anthropic-request.ts';
import { say } from '../support/model.ts';
import { repository, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const fixture = (format: number) =>
  readFileSync(join(repository, `test/fixtures/conversations/format-${format}.jsonl`), 'utf8');

async function resume(log: string) {
  const box = scratch();
  box.write({ [newConversationPath(box.project)]: log });
  const kiwi = await startSession(box, [say('ok')], { continue: true });
  await kiwi.run('more');
  await kiwi.core.close();
  return { kiwi, saved: readFileSync(listConversations(box.project)[0].path, 'utf8') };
}

test('format 1 is added to and never rewritten, and the mixed log opens whole', async () => {
  const { saved } = await resume(fixture(1));
  expect(saved.startsWith(`${fixture(1)}{"type":"header","format":2}\n`)).toBe(true);

  const again = await resume(saved);
  expect(again.kiwi.transcript()).not.toContain('damaged');
  expect(again.kiwi.model.userText()).toMatch(/change one to 1.*thanks.*more.*more/s);
  expect(again.kiwi.model.results().map(({ text }) => text)).toEqual([
    'Todo list: 1 of 1 done.',
    'Edited a.txt.',
  ]);
  expect(again.saved.match(/"type":"header"/g)).toHaveLength(2);
});

test('every kind of format 1 block goes to Anthropic as it was stored', () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const result = { type: 'tool_result', tool_use_id: 'toolu_1', content: [image], is_error: true };
  const content = [
    { type: 'thinking', thinking: '', signature: 'signed' },
    { type: 'redacted_thinking', data: 'sealed' },
    { type: 'text', text: 'Look.' },
    { type: 'tool_use', id: 'toolu_1', name: 'ls', input: { b: 1, a: 2 } },
  ];
  const stored = [
    { type: 'header', format: 1 },
    { type: 'reply', content },
    { type: 'result', result },
    { type: 'queue', content: [image] },
  ];
  const [, reply, answer, queued] = parseLog(
    stored.map((record) => JSON.stringify(record)).join('\n'),
    'log',
  ).records;
  const messages = [
    { role: 'assistant', content: reply.content },
    { role: 'user', content: [answer.result, ...queued.content] },
  ];
  const sent = messagesRequest({
    model: 'claude-sonnet-5-6',
    system: 'x',
    tools: [],
    messages,
    maxTokens: 9,
  }).messages;
  expect(JSON.stringify(sent[0].content)).toBe(JSON.stringify(content));
  expect(sent[1].content).toMatchObject([result, image]);
});

test('format 2 opens whole, with what three protocols kept in it', async () => {
  const { kiwi } = await resume(fixture(2));
  expect(kiwi.transcript()).toMatch(/Claude thinks.*One.*too long.*GPT thinks.*Two.*Three/s);
  expect(kiwi.transcript()).not.toContain('damaged');
  expect(kiwi.model.userText().replace(/<kiwi>.*?<\/kiwi>\n?/gs, '')).toBe('first\nsecond\nthird\nmore\n');
  expect(kiwi.model.results().map(({ content, isError }) => [content.at(-1).type, isError])).toEqual([
    ['image', false],
    ['text', true],
    ['text', false],
    ['text', false],
  ]);
});
