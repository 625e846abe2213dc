// Which server a model's name leads to, and which key goes there. No hosted address is dialled.
import { expect, test } from 'vitest';
import { SettingsStore } from '../../lib/config/settings.ts';
import { chosenModel, endpointOf } from '../../lib/models/choice.ts';
import { providerFor, requireModel } from '../../lib/models/provider.ts';
import { childEnvironment } from '../../lib/process/child.ts';
import { CHAT_KEY, startChatModel } from '../support/chat-server.ts';
import { sendJson, startHttp, useEnvironment } from '../support/http.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

function settingsOf(config: object) {
  const box = scratch();
  box.configure(config);
  return new SettingsStore(box.dirs).current;
}

const KEYS = {
  ANTHROPIC_API_KEY: 'sk-ant-0123456789',
  OPENAI_API_KEY: 'sk-proj-0123456789',
  GEMINI_API_KEY: 'AIza0123456789',
  MY_TOKEN: 'mine-0123456789',
};
const LOCAL = 'http://localhost:8080';
const ROUTER = 'https://openrouter.ai/api/v1';
const GEMINI = 'https://generativelanguage.googleapis.com/v1beta/openai';
const named = (it: object, rest = {}) => ({ model: 'it', models: { it }, ...rest });

test.each([
  [{}, 'anthropic', 'ANTHROPIC_API_KEY'],
  [{ provider: 'openai' }, 'responses', 'OPENAI_API_KEY'],
  [{ provider: 'openai', baseUrl: 'https://eu.api.openai.com/v1' }, 'responses', 'OPENAI_API_KEY'],
  [{ provider: 'openai', baseUrl: LOCAL }, 'chat', 'OPENAI_API_KEY'],
  [{ provider: 'openai', baseUrl: LOCAL, apiKeyEnv: 'none' }, 'chat', undefined],
  [{ provider: 'openai', baseUrl: GEMINI }, 'chat', 'GEMINI_API_KEY'],
  [{ provider: 'openai', baseUrl: ROUTER }, 'chat', undefined],
  [{ baseUrl: 'https://openrouter.ai/api' }, 'anthropic', undefined],
  [{ apiKeyEnv: 'MY_TOKEN' }, 'anthropic', 'ANTHROPIC_API_KEY'],
  [named({ provider: 'openai', baseUrl: LOCAL }), 'chat', undefined],
  [named({ provider: 'anthropic', baseUrl: LOCAL }), 'anthropic', undefined],
  [named({ provider: 'openai-responses', baseUrl: LOCAL, apiKeyEnv: 'MY_TOKEN' }), 'responses', 'MY_TOKEN'],
  [named({ baseUrl: GEMINI }), 'chat', 'GEMINI_API_KEY'],
  [named({ baseUrl: 'https://api.deepseek.com' }), 'chat', undefined],
  [named({ provider: 'openai', baseUrl: 'https://api.openai.com.example.com' }), 'chat', undefined],
  [named({ model: 'other' }, { baseUrl: LOCAL, apiKeyEnv: 'MY_TOKEN' }), 'anthropic', 'MY_TOKEN'],
  [
    named({ baseUrl: 'http://localhost:9' }, { baseUrl: LOCAL, apiKeyEnv: 'MY_TOKEN' }),
    'anthropic',
    undefined,
  ],
  [named({ provider: 'openai' }, { provider: 'openai', baseUrl: GEMINI }), 'responses', 'OPENAI_API_KEY'],
])('%j speaks %s, with %s', (config, protocol, keyName) => {
  useEnvironment(KEYS);
  expect(endpointOf(settingsOf(config))).toMatchObject({ protocol, apiKey: KEYS[keyName] });
});

test.each([
  [{ model: 'claude-sonnet-4.6' }, 'claude-sonnet-4-6'],
  [{ model: 'anthropic/claude-opus-4.6' }, 'claude-opus-4-6'],
  [{ model: 'Opus' }, 'claude-opus-5-6'],
  [named({ model: 'sonnet[1m]' }), 'claude-sonnet-5-6'],
  [{ model: 'anthropic/claude-opus-4.6', provider: 'openai', baseUrl: ROUTER }, 'anthropic/claude-opus-4.6'],
  [{ model: 'sonnet', baseUrl: LOCAL }, 'sonnet'],
])('%j is asked for as %s', (config, id) => {
  expect(chosenModel(settingsOf(config)).model).toBe(id);
});

test("OpenRouter's key in the provider's variable goes to OpenRouter, and not to OpenAI", () => {
  useEnvironment({ OPENAI_API_KEY: 'sk-or-0123456789' });
  const router = { provider: 'openai', baseUrl: ROUTER };
  expect(endpointOf(settingsOf(router)).apiKey).toBe('sk-or-0123456789');
  expect(endpointOf(settingsOf(named({ provider: 'openai' }, router))).apiKey).toBeUndefined();
});

test.each([
  [{}, /ANTHROPIC_API_KEY.*your Mistral key/],
  [named({ baseUrl: ROUTER }), /no key for OpenRouter. Set OPENROUTER_API_KEY/],
  [named({ baseUrl: LOCAL, apiKeyEnv: 'MY_TOKEN' }), /key of it is not set. Set MY_TOKEN/],
  [named({ baseUrl: 'localhost' }), /models has a wrong baseUrl for "it": it must be a URL/],
  [named({ apiKey: 'abc' }), /models must give "it" an object with some of .*apiKeyEnv.*, not apiKey\./],
  [named({ apiKeyEnv: 'sk-0123456789abcdefgh' }), /models cannot hold a key/],
  [{ models: ['it'] }, /models must be an object such as/],
])('%j is explained', (config, words) => {
  useEnvironment({ MISTRAL_API_KEY: '0123456789' });
  expect(() => requireModel(settingsOf(config))).toThrow(words);
});

test('the key of any named model is kept from commands', () => {
  useEnvironment({ SPARE_TOKEN: 'spare-0123456789' });
  settingsOf({ models: { spare: { baseUrl: LOCAL, apiKeyEnv: 'SPARE_TOKEN' } } });
  expect(childEnvironment()).not.toHaveProperty('SPARE_TOKEN');
});

test('/model takes a name that was added since the start, and says at once that its key is missing', async () => {
  const box = scratch();
  const kiwi = await startSession(box, []);
  box.configure({ models: { work: { baseUrl: LOCAL, apiKeyEnv: 'WORK_KEY' } } });
  await kiwi.run('/model work');
  expect(kiwi.transcript()).toContain('The key of work is not set. Set WORK_KEY');
});

test("/model lists names, and a subagent's file takes one", async () => {
  const box = scratch();
  const chat = await startChatModel([say('From the small one.')]);
  useEnvironment({ LOCAL_TOKEN: CHAT_KEY });
  const small = { provider: 'openai', baseUrl: chat.url, model: 'qwen3', apiKeyEnv: 'LOCAL_TOKEN' };
  box.configure({ models: { small } });
  box.configure({ model: 'small' }, 'agents/helper.json');
  const script = [call('task', { agent: 'helper', prompt: 'look' }), say('Done.')];
  const kiwi = await startSession(box, script, { yolo: true });
  await kiwi.run('go');
  expect(kiwi.model.results()[0].text).toContain('From the small one.');
  expect(chat.bodies[0].model).toBe('qwen3');
  expect(new Set(chat.received.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Bearer ${CHAT_KEY}`]),
  );

  kiwi.submit('/model');
  expect((await kiwi.answer({ choice: 'yes', picked: [1] })).options[1]).toMatchObject({
    label: 'small',
    detail: `qwen3 at ${new URL(chat.url).host}`,
  });
  await expect.poll(() => kiwi.view.status.model).toBe('small');
});

test.each(['anthropic', 'openai'])(
  "another server gets no header of the environment's, over %s",
  async (provider) => {
    const server = await startHttp((_, response) => sendJson(response, { data: [] }));
    const headers = 'X-Gateway-Key: secret-1\nAuthorization: Bearer secret-2';
    useEnvironment({
      ...KEYS,
      ANTHROPIC_CUSTOM_HEADERS: headers,
      OPENAI_CUSTOM_HEADERS: headers,
      OPENAI_ORG_ID: 'secret-3',
    });
    const there = { provider, baseUrl: server.url };
    for (const config of [named(there), named({ ...there, apiKeyEnv: 'MY_TOKEN' }), there])
      await (await providerFor(settingsOf(config))).listModels(new AbortController().signal);
    const [keyless, own, released] = server.received.map((request) => JSON.stringify(request.headers));
    expect(keyless + own).not.toMatch(/secret|sk-/);
    expect(own).toContain(KEYS.MY_TOKEN);
    expect(released).toContain('secret-1');
  },
);

test('the model cannot move the conversation to another server', async () => {
  const box = scratch();
  const chat = await startChatModel([
    call('session', { operation: 'set', key: 'model', value: 'claude-opus-5-6' }),
    call('session', { operation: 'reset' }),
    say('Still here.'),
  ]);
  box.configure({ models: { local: { provider: 'openai', baseUrl: chat.url } } });
  const kiwi = await startSession(box, [], { model: 'local' });
  await kiwi.run('go');
  expect(chat.results().map(({ text }) => /another server/.test(text))).toEqual([true, true]);
  expect(kiwi.model.requests).toEqual([]);
});
