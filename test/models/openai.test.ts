import { expect, test } from 'vitest';
import type { Endpoint, Message, ModelRequest } from '../../lib/models/model.ts';
import { openaiProvider } from '../../lib/models/openai.ts';
import { chatRequest } from '../../lib/models/openai-request.ts';
import { CHAT_KEY, DIALECTS, startChatModel } from '../support/chat-server.ts';
import { sendHtml, startHttp } from '../support/http.ts';
import { calls, type Step, say } from '../support/model.ts';

const hello: Message = { role: 'user', content: [{ type: 'text', text: 'hello' }] };
const request: ModelRequest = {
  model: 'qwen3',
  system: 'Be brief.',
  tools: [],
  messages: [hello],
  maxTokens: 99,
};
const quiet = { signal: new AbortController().signal, onText() {} };
const providerAt = (baseUrl: string, more: Partial<Endpoint> = {}) =>
  openaiProvider({
    protocol: 'chat',
    keyName: 'OPENAI_API_KEY',
    baseUrl,
    apiKey: CHAT_KEY,
    idleTimeoutMs: 60_000,
    ...more,
  });
const replyTo = async (step: Step) => providerAt((await startChatModel([step])).url).stream(request, quiet);

test.each(['standard', 'whole calls'] as const)(
  'streams text and reasoning, and counts tokens: %s',
  async (dialect) => {
    const model = await startChatModel(
      [{ thinking: 'Let me see', text: '你好 🥝 there', inputTokens: 50 }],
      dialect,
    );
    const seen = { text: '', thinking: '' };
    const reply = await providerAt(model.url).stream(request, {
      ...quiet,
      onText: (kind, text) => (seen[kind] += text),
    });
    expect(seen).toEqual({ text: '你好 🥝 there', thinking: 'Let me see' });
    expect(reply).toEqual({
      content: [
        {
          type: 'thinking',
          text: 'Let me see',
          opaque: { chat: { field: expect.stringMatching(/^reasoning/) } },
        },
        { type: 'text', text: '你好 🥝 there' },
      ],
      stop: 'end',
      unfinished: [],
      usage: { input: 40, output: 40, cacheRead: 10, cacheWrite: 0 },
    });
  },
);

test.each(Object.keys(DIALECTS))('puts calls together: %s', async (dialect) => {
  const wanted: [string, unknown][] = [
    ['grep', { pattern: 'a' }],
    ['ls', {}],
    ['grep', { pattern: '"}{' }],
  ];
  const provider = providerAt((await startChatModel(() => calls(...wanted), dialect)).url);
  const replies = [await provider.stream(request, quiet), await provider.stream(request, quiet)];
  expect(replies[0]).toMatchObject({
    stop: 'tools',
    content: wanted.map(([name, input]) => ({ name, input })),
  });
  const ids = replies.flatMap(({ content }) => content.map((block) => block.id));
  expect(new Set(ids.filter((id) => /^[\w-]{1,40}$/.test(id))).size).toBe(6);
});

test.each([
  ['{"path": "a', 'max_tokens'],
  ['', 'max_tokens'],
  ['{"path": "a"', undefined],
  ['["a"]', undefined],
])('never offers the arguments %j (%s) as a whole call', async (json, stop) => {
  const reply = await replyTo({ calls: [{ name: 'ls', json }], stop });
  expect(reply).toMatchObject({
    content: [{ input: {} }],
    unfinished: [reply.content[0].id],
    stop: stop ? 'cut' : 'tools',
  });
});

test('keeps nothing that Anthropic would refuse', async () => {
  const reply = await replyTo({ text: '\n\n', calls: [{ name: 'files::read all', json: '' }] });
  expect(reply).toMatchObject({ content: [{ name: 'files__read_all', input: {} }], unfinished: [] });
});

test('a content filter is a refusal', async () => {
  expect(await replyTo({ text: 'I', stop: 'refusal' })).toMatchObject({ stop: 'refusal' });
});

test("sends another provider's history: no thinking, short ids, images after the results", async () => {
  const model = await startChatModel([say('ok')]);
  const id = `toolu_${'x'.repeat(50)}`;
  const image = { type: 'image', mediaType: 'image/png', data: 'AAAA' } as const;
  const thinking = {
    type: 'thinking',
    text: 'private',
    opaque: { anthropic: { signature: 'signed' } },
  } as const;
  const messages: Message[] = [
    hello,
    { role: 'assistant', content: [thinking, { type: 'call', id, name: 'read_file', input: {} }] },
    { role: 'user', content: [{ type: 'result', callId: id, content: [image] }, ...hello.content] },
    { role: 'assistant', content: [thinking] },
    hello,
  ];
  await providerAt(model.url).stream({ ...request, messages }, quiet);
  const sent = JSON.parse(model.received[0].body).messages;
  expect(sent.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'user', 'user']);
  expect(sent[4].content[0].image_url.url).toBe('data:image/png;base64,AAAA');
  expect(model.received[0].body).not.toContain('private');
});

test('names the output limit as each server wants it', () => {
  expect(chatRequest(request, new URL('https://api.openai.com/v1'))).toHaveProperty(
    'max_completion_tokens',
    99,
  );
  expect(chatRequest(request, new URL('http://localhost:11434/v1'))).toHaveProperty('max_tokens', 99);
});

test.each(['', '/', '/v1', '/v1/'])('lists the models of a keyless server at "%s"', async (path) => {
  const model = await startChatModel([]);
  expect(await providerAt(model.url + path, { apiKey: undefined }).listModels(quiet.signal)).toEqual([
    'qwen3',
    'gpt-test',
  ]);
  expect(model.received[0].headers).not.toHaveProperty('authorization');
});

test.each([
  [401, 'invalid_api_key', 'Incorrect API key', 'none', /OPENAI_API_KEY/],
  [404, 'api_error', 'model "x" not found', 'none', /not found[\s\S]*\/model/],
  [429, 'insufficient_quota', 'You exceeded your quota', 'none', /credit/],
  [429, 'rate_limit_exceeded', 'Slow down', 'retry', /Slow down/],
  [503, 'unavailable_error', 'Loading model', 'retry', /Loading model/],
  [400, 'exceed_context_size_error', 'try increasing it', 'compact', /increasing/],
  [400, 'BadRequestError', "This model's maximum context length is 4096 tokens", 'compact', /4096/],
  [400, 'invalid_request_error', 'image_url is only supported by certain models', 'drop-images', /image/],
  [500, 'server_error', 'image input is not supported', 'drop-images', /image/],
  [404, 'not_found', 'No endpoints found that support image input', 'drop-images', /image/],
  [
    400,
    'INVALID_ARGUMENT',
    'The input token count (9) exceeds the maximum number of tokens allowed (8).',
    'compact',
    /9/,
  ],
  [
    400,
    'invalid',
    "This model's maximum prompt length is 8 but the request contains 9 tokens.",
    'compact',
    /9/,
  ],
  [400, 'ValidationException', 'Input is too long for requested model.', 'compact', /too long/],
  [
    400,
    'invalid_request_error',
    'Please reduce the length of the messages or completion.',
    'compact',
    /reduce/,
  ],
  [400, '1261', 'Prompt too long', 'compact', /too long/],
  [429, 'tokens', 'Too many tokens a minute: reduce the length, or wait.', 'retry', /minute/],
  [413, 'invalid_request_error', 'Request Entity Too Large', 'shrink', /Too Large/],
  [400, 'INVALID_ARGUMENT', 'API key not valid. Please pass a valid API key.', 'none', /OPENAI_API_KEY/],
  [
    400,
    'invalid_request_error',
    'Function tools with reasoning_effort are not supported. Use /v1/responses.',
    'none',
    /openai-responses/,
  ],
  [402, 'unknown_error', 'Insufficient Balance', 'none', /credit/],
  [400, 'api_error', 'gemma does not support tools', 'none', /can call tools/],
])('%i %s: %s', async (status, type, message, remedy, words) => {
  const model = await startChatModel([{ error: { status, type, message } }]);
  const failure = { remedy, message: expect.stringMatching(words) };
  await expect(providerAt(model.url).stream(request, quiet)).rejects.toMatchObject(failure);
  expect(model.requests).toHaveLength(1);
});

test('passes on how long the server wants it to wait', async () => {
  const error = { status: 429, type: 'rate', message: 'Later', headers: { 'retry-after': '7' } };
  await expect(replyTo({ error })).rejects.toMatchObject({ retryAfterMs: 7000 });
});

test.each([
  ['overloaded', /Overloaded/],
  ['cut', /ended before/],
] as const)('a stream that is %s can be tried again', async (fault, words) => {
  await expect(replyTo({ text: 'Half', fault })).rejects.toMatchObject({
    remedy: 'retry',
    message: expect.stringMatching(words),
  });
});

test('gives up on a silent stream', async () => {
  const model = await startChatModel([{ text: 'Half', fault: 'silent' }]);
  await expect(providerAt(model.url, { idleTimeoutMs: 200 }).stream(request, quiet)).rejects.toMatchObject({
    remedy: 'retry',
    message: expect.stringMatching(/streamIdleTimeout/),
  });
});

test('an interrupt ends the stream with its own reason', async () => {
  const model = await startChatModel([{ text: 'Half', fault: 'silent' }]);
  const interrupt = new AbortController();
  const reply = providerAt(model.url).stream(request, {
    signal: interrupt.signal,
    onText: () => interrupt.abort(),
  });
  await expect(reply).rejects.toMatchObject({ name: 'AbortError' });
});

test('says so when the connection breaks, or the URL is a web page', async () => {
  const broken = await startHttp((_, response) => response.destroy());
  await expect(providerAt(broken.url).stream(request, quiet)).rejects.toThrow(/connection.*socket hang up/);
  const site = await startHttp((_, response) => sendHtml(response, '<h1>Welcome</h1>'));
  await expect(providerAt(site.url).stream(request, quiet)).rejects.toThrow(/not a chat-completions stream/);
});
