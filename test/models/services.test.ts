// Whole turns against each service's rules.
import { expect, test } from 'vitest';
import { chatRequest } from '../../lib/models/openai-request.ts';
import { startChatModel } from '../support/chat-server.ts';
import { CHAT_SERVICES } from '../support/chat-services.ts';
import { useEnvironment } from '../support/http.ts';
import { call, calls, failure, say } from '../support/model.ts';
import { startResponsesModel } from '../support/responses-server.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const MODELS = {
  gemini: 'gemini-3.5-flash',
  deepseek: 'deepseek-v4-pro',
  mistral: 'magistral-medium-latest',
  openrouter: 'google/gemini-3.5-flash',
};
const files = { 'a.txt': 'kiwi', 'sub/b.txt': 'lime', 'sub/AGENTS.md': 'Be brief.' };
const task = () => [
  { thinking: 'I should look', ...calls(['read_file', { path: 'a.txt' }], ['ls', {}]) },
  // This one brings a note, which follows its result as the user's.
  { thinking: 'And here', ...call('read_file', { path: 'sub/b.txt' }, 'One more.') },
  { thinking: 'Done', text: 'Both read.' },
];
const replies = (body) => body.messages.filter(({ role }) => role === 'assistant');

async function start(service: keyof typeof MODELS, script, first = []) {
  const box = scratch(files);
  const chat = await startChatModel(
    script,
    service === 'gemini' ? 'no index' : 'standard',
    CHAT_SERVICES[service](),
  );
  box.configure({ models: { it: { provider: 'openai', baseUrl: chat.url, model: MODELS[service] } } });
  return { box, chat, kiwi: await startSession(box, first, first.length ? {} : { model: 'it' }) };
}

test.each([
  [
    'gemini',
    {
      tool_calls: [
        {
          id: expect.stringMatching(/^function-call-/),
          extra_content: { google: { thought_signature: expect.not.stringMatching(/^skip/) } },
        },
        {},
      ],
    },
  ],
  [
    'deepseek',
    { reasoning_content: 'I should look', tool_calls: [{ id: expect.stringMatching(/^call_00_/) }, {}] },
  ],
  ['mistral', { content: [{ type: 'thinking', thinking: [{ text: 'I should look' }] }] }],
  ['openrouter', { reasoning_details: [{ text: 'I should look' }, { type: 'reasoning.encrypted' }] }],
])('%s gets back what it sent, also after a restart', async (service, sent) => {
  const { box, chat, kiwi } = await start(service, [...task(), say('Again.')]);
  await kiwi.run('read them');
  expect(kiwi.view.items.at(-1).body).toBe('Both read.');
  await kiwi.core.close();
  await (await startSession(box, [], { model: 'it', continue: true })).run('again');
  expect(chat.bodies).toHaveLength(4);
  for (const body of chat.bodies.slice(1)) expect(replies(body)[0]).toMatchObject(sent);
});

test.each(Object.keys(MODELS))('a conversation goes from Claude to %s, and back', async (service) => {
  const { chat, kiwi } = await start(service, task(), [...task(), say('Back.')]);
  for (const text of ['read them', '/model it', 'again', '/model claude-sonnet-5-6', 'and now'])
    await kiwi.run(text);
  expect(chat.results()).toHaveLength(6);
  expect(kiwi.view.items.at(-1).body).toBe('Back.');
  expect(JSON.stringify(kiwi.model.requests.at(-1).messages)).not.toMatch(/I should look|opaque/);
});

test('Gemini, which has no object of any keys, gives use_tool its input as a string', async () => {
  const input = JSON.stringify({ path: 'a.txt' });
  const { chat, kiwi } = await start('gemini', [
    call('use_tool', { tool_id: 'read_file', input }),
    say('ok'),
  ]);
  await kiwi.run('go');
  const { parameters } = chat.requests[0].tools.find(({ name }) => name === 'use_tool');
  expect(parameters.properties.input.type).toBe('string');
  expect(chat.results()[0].text).toBe('1\tkiwi');
});

test('Gemini keeps its signatures through a compaction, and sheds one that it rejects', async () => {
  const script = [
    ...task(),
    say('Summary.'),
    ...task().slice(0, 1),
    failure(400, 'x', 'Corrupted thought signature.'),
    say('Fine.'),
  ];
  const { chat, kiwi } = await start('gemini', script);
  for (const text of ['read them', '/compact', 'more']) await kiwi.run(text);
  expect(kiwi.view.items.at(-1).body).toBe('Fine.');
  expect(chat.bodies.map((body) => JSON.stringify(body).includes('skip_thought'))).toEqual([
    ...Array(6).fill(false),
    true,
  ]);
});

test.each(['gemini', 'mistral', 'openrouter'])(
  "the user reads %s's own words for an error",
  async (service) => {
    const { kiwi } = await start(service, [failure(400, 'invalid_request_error', 'Something is amiss')]);
    await kiwi.run('hello');
    expect(kiwi.view.items.at(-1).body).toMatch(
      /answered 400: (Provider returned error: )?Something is amiss$/,
    );
  },
);

test('a service is known by its address', () => {
  const messages = [
    { role: 'assistant', content: [{ type: 'call', id: 'toolu_1', name: 'ls', input: {} }] },
    { role: 'user', content: [{ type: 'result', callId: 'toolu_1', content: [] }] },
  ];
  const sent = (model: string, url: string) =>
    JSON.parse(
      JSON.stringify(chatRequest({ model, system: '', tools: [], messages, maxTokens: 9 }, new URL(url))),
    );
  const router = 'https://openrouter.ai/api/v1';
  expect(sent('google/gemini-3.5-flash', router).messages[0].reasoning_details).toMatchObject([
    { data: 'skip_thought_signature_validator' },
  ]);
  expect(sent('anthropic/claude-sonnet-5.6', router)).toHaveProperty('cache_control');
  const mistral = sent('deepseek-v4-1-flash-1017', 'https://api.mistral.ai/v1');
  expect(mistral).not.toHaveProperty('stream_options');
  expect(mistral.messages[0]).not.toHaveProperty('reasoning_content');
});

async function startResponses(script, settings = {}, first = []) {
  const box = scratch(files);
  const server = await startResponsesModel(script);
  useEnvironment(server.env);
  const gpt = { provider: 'openai-responses', model: 'gpt-5.6-sol', ...settings };
  box.configure({ models: { gpt } });
  return { box, server, kiwi: await startSession(box, first, first.length ? {} : { model: 'gpt' }) };
}

test('Responses: nothing is stored, and reasoning and phases come back, also after a restart', async () => {
  const { box, server, kiwi } = await startResponses([...task(), say('Again.')], { effort: 'xhigh' });
  await kiwi.run('read them');
  expect(kiwi.transcript()).toMatch(/I should look[\s\S]*One more\.[\s\S]*Both read\./);
  expect(kiwi.view.status.usage).toMatchObject({ output: 120, cacheRead: 30, cost: expect.any(Number) });
  await kiwi.core.close();
  await (await startSession(box, [], { model: 'gpt', continue: true })).run('again');

  const last = server.requests[3];
  expect(last).toMatchObject({ store: false, reasoning: { effort: 'xhigh', summary: 'auto' } });
  expect(last.tools.every(({ strict }) => strict === false)).toBe(true);
  expect(last.input.map(({ type, role, phase }) => phase ?? role ?? type).join(' ')).toBe(
    'user reasoning function_call function_call function_call_output function_call_output ' +
      'reasoning commentary function_call function_call_output user reasoning final_answer user',
  );
});

test('Responses: a conversation comes from Claude, and goes back', async () => {
  const { server, kiwi } = await startResponses(task(), {}, [...task(), say('Back.')]);
  for (const text of ['read them', '/model gpt', 'again', '/model claude-sonnet-5-6', 'and now'])
    await kiwi.run(text);
  expect(server.requests).toHaveLength(3);
  expect(kiwi.model.results()).toHaveLength(6);
});

test('Responses: replies that fail, stop short, or are cut while reasoning or in a call', async () => {
  const { server, kiwi } = await startResponses([
    { text: 'Half', fault: 'overloaded' },
    { text: 'Half', fault: 'cut' },
    { thinking: 'On and on', stop: 'max_tokens' },
    { calls: [{ name: 'read_file', json: '{"path": "a.txt"}' }], stop: 'max_tokens' },
    { text: 'I cannot.', stop: 'refusal' },
  ]);
  await kiwi.run('go');
  expect(server.requests[4].input.at(-1).output).toContain('cut off');
  expect(kiwi.transcript()).toMatch(/Overloaded[\s\S]*ended before[\s\S]*refused \(I cannot\.\)/);
});

test('Responses: a model that does not reason, or may not show it, is not asked to', async () => {
  const old = await startResponses([say('Hi.')], { model: 'gpt-4.1', effort: 'high' });
  await old.kiwi.run('hello');
  expect(old.kiwi.view.items.at(-1).body).toBe('Hi.');

  const unverified = 'Your organization must be verified to generate reasoning summaries.';
  const { kiwi } = await startResponses(({ reasoning }) =>
    reasoning?.summary ? failure(400, 'x', unverified) : say('Hi.'),
  );
  await kiwi.run('hello');
  expect(kiwi.view.items.map(({ body }) => body)).toEqual(['hello', 'Hi.']);
});
