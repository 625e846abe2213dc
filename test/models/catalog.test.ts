import { expect, test } from 'vitest';
import { defaultSettings } from '../../lib/config/settings-schema.ts';
import { messagesRequest } from '../../lib/models/anthropic-request.ts';
import { contextWindow, costOf, outputLimit } from '../../lib/models/catalog.ts';
import { sendJson, startHttp } from '../support/http.ts';
import { gate } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const using = (model: string) => ({ ...defaultSettings(), model });
const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const sent = (model: string, effort) =>
  messagesRequest({ model, effort, system: 'x', tools: [], messages: [], maxTokens: 64_000 });

test.each([
  ['anthropic/claude-sonnet-5.6', 1_000_000, 64_000, 'adaptive', 0.002],
  ['claude-sonnet-4.6', 1_000_000, 64_000, 'adaptive', 0.003],
  ['claude-opus-5-5[1m]', 1_000_000, 64_000, 'adaptive', 0.004],
  ['us.anthropic.claude-haiku-4-5-20251001-v1:0', 200_000, 64_000, 'enabled', 0.001],
  ['claude-opus-4-5@20251101', 200_000, 64_000, 'enabled', 0.005],
  ['claude-sonnet-9', 1_000_000, 64_000, 'adaptive', undefined],
  ['anthropic/claude-3.5-sonnet', 200_000, 8192, undefined, undefined],
  ['openai/gpt-4o:nitro', 128_000, 16_384, undefined, 0.0025],
  ['qwen3:8b', 128_000, 8192, undefined, undefined],
  ['constructor', 128_000, 8192, undefined, undefined],
])('%s', (model, context, output, thinking, cost) => {
  expect([contextWindow(using(model)), outputLimit(using(model))]).toEqual([context, output]);
  expect(sent(model, undefined).thinking?.type).toBe(thinking);
  expect(costOf(using(model), { ...none, input: 1000 })).toBe(cost);
});

test('each model has its own cache rate, and some a dearer tier', () => {
  expect(costOf(using('claude-opus-5-5'), { ...none, cacheRead: 1e6 })).toBeCloseTo(0.2);
  expect(costOf(using('claude-haiku-5-5'), { ...none, input: 100_000 })).toBeCloseTo(0.01);
  expect(costOf(using('claude-haiku-5-5'), { ...none, input: 200_000 })).toBeCloseTo(0.1);
});

test.each([
  ['claude-haiku-4-5', 'high', undefined],
  ['claude-sonnet-4-6', 'xhigh', 'high'],
  ['claude-sonnet-4-6', 'max', 'max'],
  ['claude-sonnet-5-6', 'xhigh', 'xhigh'],
  ['deepseek-v4-pro', 'low', 'high'],
])('%s, asked for %s effort, gets %s', (model, wanted, level) => {
  expect(sent(model, wanted).output_config?.effort).toBe(level);
});

const REPLY = `data: ${JSON.stringify({ choices: [{ delta: { content: 'Hi.' }, finish_reason: 'stop' }] })}\n\n`;

/** `page` answers with `answer()`, and every other page is missing. */
async function startLocal(page: string, answer: (replied: boolean) => unknown) {
  let replied = false;
  const { url } = await startHttp(async (request, response) => {
    if (request.url.split('?')[0] === page) return sendJson(response, await answer(replied));
    if (request.method === 'GET') return response.writeHead(404).end('404 page not found');
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(REPLY, () => {
      replied = true;
    });
  });
  const box = scratch();
  box.configure({ provider: 'openai', baseUrl: `${url}/v1`, model: 'qwen3' });
  return startSession(box, []);
}

test.each([
  ['llama.cpp', '/props', { default_generation_settings: { n_ctx: 20_000 } }],
  [
    'LM Studio',
    '/api/v0/models',
    { data: [{ id: 'qwen3', max_context_length: 9e5, loaded_context_length: 20_000 }] },
  ],
  [
    'vLLM',
    '/v1/models',
    {
      data: [
        { id: 'other', max_model_len: 1 },
        { id: 'qwen3', max_model_len: 20_000 },
      ],
    },
  ],
])('%s is asked for its context size, and the turn does not wait', async (_name, page, answer) => {
  const { until, open } = gate();
  const kiwi = await startLocal(page, () => until.then(() => answer));
  await kiwi.run('hello');
  expect([kiwi.view.items.at(-1).body, kiwi.view.status.context.window]).toEqual(['Hi.', 128_000]);
  open();
  await expect.poll(() => kiwi.view.status.context.window).toBe(20_000);
});

test('Ollama knows once the model is loaded, and a context that is too small is named', async () => {
  const loaded = [{ name: 'qwen3:latest', context_length: 4096 }];
  const kiwi = await startLocal('/api/ps', (replied) => ({ models: replied ? loaded : [] }));
  await kiwi.run('hello');
  await expect.poll(kiwi.transcript).toMatch(/only 4.1k tokens.*OLLAMA_CONTEXT_LENGTH/);
  expect(kiwi.view.status.context.window).toBe(4096);
});

test('a server that takes more than it can hold, in silence, is not believed', async () => {
  const kiwi = await startLocal('/api/ps', () => ({ models: [{ name: 'qwen3', context_length: 32_000 }] }));
  await kiwi.run('many words '.repeat(20_000));
  expect(kiwi.transcript().slice(-400)).toMatch(/into a context of 32k.*missed some of your words/);
});
