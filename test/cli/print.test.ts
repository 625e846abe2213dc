import { createServer as createHttpServer, request } from 'node:http';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { builtInTools } from '../../lib/tools/index.ts';
import { definitionOf } from '../../lib/tools/tool.ts';
import { sendHtml, startHttp } from '../support/http.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, calls, failure, say, startModel } from '../support/model.ts';
import { TEST_KEY } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';

const edit = call('edit_file', { path: 'a.txt', old_string: 'one', new_string: 'two' }, 'Let me edit it.');

test("the build's JSON Schemas are those that the tools' source gives", async () => {
  const box = scratch();
  box.configure({ pinnedTools: ['*'] });
  const { model } = await turn(box, [say('Hi.')]);
  expect(model.requests[0].tools).toMatchObject(builtInTools.map(definitionOf));
});

describe('output', () => {
  test('the answer goes to stdout, and progress to stderr', async () => {
    const box = scratch({ 'a.txt': 'one\n' });
    const { stdout, stderr, exitCode } = await turn(box, [edit, say('Done.')], ['--allow-writes']);
    expect({ stdout, exitCode }).toEqual({ stdout: 'Done.', exitCode: 0 });
    expect(stderr).toMatch(/^Let me edit it\.\n- Edit a\.txt/);
    expect(box.read('a.txt')).toBe('two\n');
  });

  test('json is one object with the result, the conversation and the usage', async () => {
    const { stdout } = await turn(scratch(), [{ text: 'Hi.', inputTokens: 1000 }], ['--output', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({
      result: 'Hi.',
      conversation_id: expect.stringMatching(/^\w+$/),
      usage: { input_tokens: 1000, output_tokens: 40, cost_usd: 0.0024 },
    });
  });

  test("jsonl is the protocol's events", async () => {
    const { stdout } = await turn(scratch(), [say('Hello there.')], ['--output', 'jsonl']);
    const events = stdout.split('\n').map((line) => JSON.parse(line));
    expect(events[0]).toMatchObject({ type: 'snapshot', version: 1 });
    expect(events).toContainEqual({ type: 'append', id: 2, text: ' there.' });
    expect(events).toContainEqual({ type: 'turn_end', outcome: 'done', answer: 'Hello there.' });
  });

  test('escape codes from the model do not reach the terminal', async () => {
    const { stdout } = await turn(scratch(), [say('\x1b[8mhidden\x1b]0;title\x07 text\x07')]);
    expect(stdout).toBe('hidden text');
  });

  test('an answer that took two replies is joined as it was written', async () => {
    const { stdout } = await turn(scratch(), [{ text: 'One two', stop: 'max_tokens' }, say(' three.')]);
    expect(stdout).toBe('One two three.');
  });

  test("a skill's command reports its retries", async () => {
    const script = [failure(529, 'overloaded_error', 'Overloaded'), say('Fine.')];
    const { stdout, stderr } = await turn(scratch(), script, [], '/code-review');
    expect([stdout, stderr]).toEqual(['Fine.', expect.stringContaining('Trying again')]);
  });

  test('a slash command answers on stdout, with no request', async () => {
    const { stdout, model } = await turn(scratch(), [], [], '/help');
    expect(stdout).toContain('/rewind');
    expect(model.requests).toEqual([]);
  });
});

test('piped input is appended, and nothing in it is a mention', async () => {
  const box = scratch({ 'a.txt': 'the content\n' });
  const model = await startModel([say('ok')]);
  await kiwi(box, ['-p', 'explain'], { env: model.env, input: '\ufeffsee @a.txt\n' });
  expect(model.userText()).toContain('explain\n\nsee @a.txt');
  expect(model.userText()).not.toContain('the content');
});

test.each(['status', '- fix this\n- and that', '--yolo is broken'])('%j is a prompt', async (prompt) => {
  const { model } = await turn(scratch(), [say('ok')], [], prompt);
  expect(model.requests[0].messages[0].content[0].text).toBe(prompt);
});

test('piped input in UTF-16 is read as text', async () => {
  const model = await startModel([say('ok')]);
  await kiwi(scratch(), ['-p'], { env: model.env, input: Buffer.from('\ufeffcafé', 'utf16le') });
  expect(model.requests[0].messages[0].content[0].text).toBe('café');
});

test('the model is reached through the proxy that the environment names', async () => {
  const model = await startModel([say('Proxied.')]);
  const proxy = createHttpServer((incoming, response) => {
    const { method, headers, url } = incoming;
    const onward = request(model.url + new URL(url).pathname, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward);
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  const box = scratch();
  box.configure({ maxRetries: 0 });
  const env = {
    ...model.env,
    ANTHROPIC_BASE_URL: 'http://model.invalid',
    http_proxy: `127.0.0.1:${proxy.address().port}`,
  };
  expect(await kiwi(box, ['-p', 'go'], { env })).toMatchObject({ stdout: 'Proxied.', stderr: '' });
});

test('an ask is refused, the model is told, the turn goes on, and stderr names the flag', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const { stderr, exitCode, results } = await turn(box, [
    edit,
    call('bash', { command: 'touch b' }),
    say('No.'),
  ]);
  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/Edit a\.txt: refused .*--allow-writes/);
  expect(stderr).toMatch(/touch b.*refused .*--allow-bash/);
  expect(results).toMatchObject([
    { isError: true, text: expect.stringMatching(/needs approval/) },
    { isError: true },
  ]);
  expect(box.read('a.txt')).toBe('one\n');
});

test('SIGINT stops the running command and exits 130', async () => {
  const box = scratch();
  const model = await startModel([call('bash', { command: 'touch started; sleep 600', timeout: 600 })]);
  const running = kiwi(box, ['-p', 'go', '--yolo'], { env: model.env });
  await expect.poll(() => box.read('started')).toBe('');
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(130);
});

test('--max-steps ends a turn that goes on and on', async () => {
  const { exitCode, stderr, model } = await turn(scratch(), () => calls(['ls', {}]), ['--max-steps', '3']);
  expect(exitCode).toBe(1);
  expect(stderr).toContain('--max-steps');
  expect(model.requests).toHaveLength(3);
});

describe('each failure names its cause and remedy', () => {
  test('no key', async () => {
    const { exitCode, stderr } = await kiwi(scratch(), ['-p', 'go']);
    expect(exitCode).toBe(2);
    expect(stderr).toContain('Set ANTHROPIC_API_KEY');
  });

  test('a wrong key', async () => {
    const model = await startModel([]);
    const { exitCode, stderr } = await kiwi(scratch(), ['-p', 'go'], {
      env: { ...model.env, ANTHROPIC_API_KEY: 'sk-ant-wrong' },
    });
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/refused the key .*ANTHROPIC_API_KEY.*\/config/);
  });

  test('a server that hangs up', async () => {
    const box = scratch();
    box.configure({ maxRetries: 1 });
    const server = createServer((socket) => socket.destroy());
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const url = `http://127.0.0.1:${server.address().port}`;
    const { exitCode, stderr } = await kiwi(box, ['-p', 'go'], {
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: TEST_KEY },
    });
    server.close();
    expect(exitCode).toBe(1);
    expect(stderr).toContain('Trying again in 1 s (1 of 1)');
    expect(stderr).toMatch(new RegExp(`server at ${url} failed.*\n.*base URL`));
  });

  test('a base URL that serves a web page', async () => {
    const { url } = await startHttp((_, response) => sendHtml(response, '<h1>Welcome</h1>'));
    const { exitCode, stderr } = await kiwi(scratch(), ['-p', 'go'], { env: { ANTHROPIC_BASE_URL: url } });
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringMatching(/^kiwi: .*not a Messages stream.*base URL/),
    ]);
  });

  test.each(['/chat', '/chat load'])('%s, with nobody to ask for the rest', async (command) => {
    expect(await turn(scratch(), [], [], command)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('PATH'),
    });
  });

  test('a broken config.json', async () => {
    const box = scratch();
    box.configure('{ "mode": ');
    const { exitCode, stderr } = await turn(box, []);
    expect(exitCode).toBe(2);
    expect(stderr).toContain('config.json');
  });

  test.each(['throw new Error("stray")', 'Promise.reject(new Error("stray"))'])('%s', async (fault) => {
    const box = scratch({ 'stray.cjs': `process.on('SIGUSR2', () => { ${fault} });` });
    const model = await startModel([{ fault: 'silent' }]);
    const running = kiwi(box, ['-p', 'go'], {
      env: { ...model.env, NODE_OPTIONS: `--require ${box.path('stray.cjs')}` },
    });
    await expect.poll(() => model.requests).toHaveLength(1);
    running.kill('SIGUSR2');
    expect(await running).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/^kiwi: stray\n.*kiwi\.log$/),
    });
  });

  test('an old Node', async () => {
    const box = scratch({
      'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '18.20.0' });",
    });
    const { exitCode, stderr } = await kiwi(box, ['-p', 'go'], {
      env: { NODE_OPTIONS: `--require ${box.path('old.cjs')}` },
    });
    expect(exitCode).toBe(2);
    expect(stderr).toMatch(/Node 20\.19 or later is needed.*Install a newer Node/);
  });

  test.each([
    [['-p'], '-p needs a prompt'],
    [['-p', 'go', '--mode', 'fast'], 'plan, ask, auto, work'],
    [['-p', 'go', '--max-steps', '0'], 'whole number'],
    [['-p', 'go', '--continue'], 'no conversation to continue'],
    [['-p', 'go', '--resume', 'nope'], 'no conversation "nope"'],
    [['-p', 'go', '--nvim', './gone.sock'], 'Cannot reach Neovim at'],
    [['-p', 'go', '--yol'], 'Did you mean --yolo'],
  ])('kiwi %j exits 2', async (args, message) => {
    const model = await startModel([]);
    const { exitCode, stderr } = await kiwi(scratch(), args, { env: model.env });
    expect(exitCode).toBe(2);
    expect(stderr).toContain(message);
  });

  test('a prompt over 2 MB', async () => {
    const { exitCode, stderr } = await kiwi(scratch(), ['-p', 'go'], { input: 'x'.repeat(2 * 1024 * 1024) });
    expect(exitCode).toBe(2);
    expect(stderr).toContain('over 2 MB');
  });
});
