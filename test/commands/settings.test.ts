import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { credentialsPath, readKey } from '../../lib/config/credentials.ts';
import { readJsonFile } from '../../lib/config/json-file.ts';
import { configFile } from '../../lib/config/settings.ts';
import { describeSettings } from '../../lib/config/settings-schema.ts';
import { CHAT_KEY, startChatModel } from '../support/chat-server.ts';
import { useEnvironment } from '../support/http.ts';
import { say } from '../support/model.ts';
import { TEST_KEY } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const KEY = 'typed-key-0123456789';

async function start({ firstRun = false, config = undefined as unknown, mode = 'ask' } = {}) {
  const box = scratch();
  if (config) box.configure(config);
  const session = await startSession(box, [say('hello')], firstRun && mode ? { mode } : {});
  const url = session.model.env.ANTHROPIC_BASE_URL;
  if (firstRun) for (const name of Object.keys(session.model.env)) delete process.env[name];
  return {
    ...session,
    url,
    async pick(label: string) {
      const { options } = await session.request();
      const at = options.findIndex((option) => `${option.label} `.startsWith(`${label} `));
      expect(at, label).not.toBe(-1);
      return session.answer({ choice: 'yes', picked: [at] });
    },
    type: (text: string) => session.answer({ choice: 'yes', text }),
    /** The files under the home folder, and the events, that hold `text`. */
    holders: (text: string) => [
      ...readdirSync(box.home, { recursive: true })
        .map((name) => join(box.home, name))
        .filter((path) => statSync(path).isFile() && readFileSync(path, 'utf8').includes(text)),
      ...session.events.filter((event) => JSON.stringify(event).includes(text)),
    ],
  };
}

/** The scripted model, as a server that asks for no key. */
async function keyless(url: string) {
  const server = createServer((from, back) => {
    const headers = { ...from.headers, authorization: `Bearer ${TEST_KEY}` };
    const onward = request(url + from.url, { method: from.method, headers });
    from
      .pipe(onward)
      .on('response', (answer) => answer.pipe(back.writeHead(answer.statusCode, answer.headers)));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test('first run: an Anthropic key is masked, and goes only to credentials.json', async () => {
  const session = await start({ firstRun: true });
  session.submit('/config');
  await session.pick('Anthropic');
  expect(await session.type(` ${KEY}\n`)).toMatchObject({ secret: true });
  await session.idle();
  expect(readKey('ANTHROPIC_API_KEY')).toBe(KEY);
  expect(session.transcript()).toContain('Ready, with `claude-sonnet-5-6`');
  expect(session.holders(KEY)).toEqual([credentialsPath()]);
});

test('first run: without --mode, it ends by offering auto, and saves the choice', async () => {
  const session = await start({ firstRun: true, mode: '' });
  session.submit('/config');
  await session.pick('Anthropic');
  await session.type(KEY);
  expect((await session.pick('auto')).options[0].label).toBe('auto (recommended)');
  await session.idle();
  expect([readJsonFile(configFile()).mode, session.view.status.mode]).toEqual(['auto', 'auto']);
});

test('first run: a local server needs no key, lists its models, and answers the next prompt', async () => {
  const session = await start({ firstRun: true });
  const url = await keyless(session.url);
  session.submit('/config');
  await session.pick('Ollama');
  expect(await session.type(KEY)).toMatchObject({ value: 'http://localhost:11434' });
  expect((await session.type(url.replace('http://', ''))).title).toContain('starting with http://');
  const { options } = await session.answer({ choice: 'yes', picked: [0] });
  await session.idle();
  expect(readJsonFile(configFile())).toMatchObject({ baseUrl: url, model: options[0].label });
  await session.run('hi');
  expect(session.transcript()).toContain('hello');
  expect(session.holders(KEY)).toEqual([]);
});

test('first run: another server, by protocol, key and a typed model', async () => {
  const session = await start({ firstRun: true });
  session.submit('/config');
  await session.pick('Another');
  await session.type(session.url);
  await session.pick('Chat completions');
  await session.type(TEST_KEY);
  expect(await session.type('my-model')).toMatchObject({ kind: 'pick', custom: true });
  await session.idle();
  const { apiKeyEnv, ...server } = readJsonFile(configFile());
  expect(server).toEqual({ provider: 'openai', baseUrl: session.url, model: 'my-model' });
  expect([readKey(apiKeyEnv), readKey('OPENAI_API_KEY')]).toEqual([TEST_KEY, undefined]);
});

test('first run: keys in the environment are noticed, and a local server gets none of them', async () => {
  const session = await start({ firstRun: true });
  const server = await startChatModel([say('hello')]);
  useEnvironment({ MISTRAL_API_KEY: KEY, OPENAI_API_KEY: KEY });
  session.submit('/config');
  const { options } = await session.pick('LM Studio');
  expect(options.map(({ label, detail }) => `${label}: ${detail}`).slice(0, 6)).toEqual([
    'OpenAI: With your OPENAI_API_KEY',
    'Mistral: With your MISTRAL_API_KEY',
    ...['Anthropic', 'OpenRouter', 'Gemini', 'DeepSeek'].map((name) => `${name}: With an API key`),
  ]);
  await session.type(server.url);
  await session.pick('qwen3');
  await session.idle();
  await session.run('hi');
  expect(session.transcript()).toContain('hello');
  expect(server.received.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('first run: OpenAI takes a key, lists its models with it, and answers the next prompt', async () => {
  const session = await start({ firstRun: true });
  const server = await startChatModel([say('hello')]);
  vi.stubEnv('OPENAI_BASE_URL', server.env.OPENAI_BASE_URL);
  onTestFinished(() => void vi.unstubAllEnvs());
  session.submit('/config');
  await session.pick('OpenAI');
  expect(await session.type(CHAT_KEY)).toMatchObject({ secret: true });
  const { options } = await session.answer({ choice: 'yes', picked: [0] });
  await session.idle();
  expect(readJsonFile(configFile())).toEqual({ provider: 'openai', model: options[0].label });
  await session.run('hi');
  expect(session.transcript()).toContain('hello');
  expect(session.holders(CHAT_KEY)).toEqual([credentialsPath()]);
});

test('first run: cancelling at the last question saves nothing', async () => {
  const session = await start({ firstRun: true });
  session.submit('/config');
  await session.pick('Another');
  await session.type(session.url);
  await session.pick('Anthropic');
  await session.type(KEY);
  await session.answer('no');
  await session.idle();
  expect([existsSync(configFile()), existsSync(credentialsPath())]).toEqual([false, false]);
  expect(session.transcript()).toContain('no model yet');
});

test("going back to Anthropic drops the other server's address and model", async () => {
  const session = await start({
    config: { provider: 'openai', baseUrl: 'http://127.0.0.1:1', model: 'other' },
  });
  session.submit('/config');
  await session.pick('Model server');
  await session.pick('Anthropic');
  await session.idle();
  expect(readJsonFile(configFile())).toEqual({ provider: 'anthropic' });
});

test('the picker offers every setting, and a change holds at once', async () => {
  const session = await start();
  session.submit('/config');
  const { options } = await session.pick('mode');
  expect(options.map(({ label }) => label)).toEqual(
    expect.arrayContaining([...describeSettings().map(({ key }) => key), 'EXA_API_KEY']),
  );
  await session.pick('plan');
  await session.idle();
  expect([session.view.status.mode, readJsonFile(configFile())]).toEqual(['plan', { mode: 'plan' }]);
});

test('values are typed inline or asked for, lists one a line, and empty means the default', async () => {
  const session = await start({ config: { maxSteps: 5, allowedTools: ['a'] } });
  await session.run('/config diffTool nvim -d');
  await session.run('/config bash.timeout=0');
  expect(session.transcript()).toContain('bash.timeout must be a number of seconds');
  for (const [key, before, text] of [
    ['maxSteps', '5', ''],
    ['allowedTools', 'a', 'a\r\n\r\nb\n'],
  ]) {
    session.submit(`/config ${key}`);
    expect((await session.type(text)).value).toBe(before);
    await session.idle();
  }
  expect(readJsonFile(configFile())).toEqual({ allowedTools: ['a', 'b'], diffTool: 'nvim -d' });
});

test('a key typed on the command line is shown and logged nowhere, however it is misplaced', async () => {
  const session = await start();
  await session.run('hi');
  const shaped = 'sk-ant-0123456789abcdefgh';
  for (const args of [KEY, `apiKey ${KEY}`, `EXA_KEY=${KEY}`, `model ${shaped}`, `EXA_API_KEY="${KEY}"`])
    await session.run(`/config ${args}`);
  expect(readKey('EXA_API_KEY')).toBe(KEY);
  expect([...session.holders(KEY), ...session.holders(shaped)]).toEqual([credentialsPath()]);
  session.submit('/config EXA_API_KEY');
  await session.pick('Remove');
  await session.idle();
  expect(readKey('EXA_API_KEY')).toBeUndefined();
});
