import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { dataPath } from '../../lib/base/folders.ts';
import { listConversations } from '../../lib/history/saved.ts';
import { kiwi as runKiwi, turn } from '../support/kiwi.ts';
import { call, say, startModel } from '../support/model.ts';
import { kiwiBin, repository, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const logOf = (box) => listConversations(box.project)[0].path;

test('--continue and --resume go on with the same history, thinking and all', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const first = await turn(
    box,
    [{ ...call('read_file', { path: 'a.txt' }), thinking: 'Hm.' }, say('One.')],
    ['--output', 'json'],
    'first',
  );
  const id = JSON.parse(first.stdout).conversation_id;
  await turn(box, [say('Two.')], ['--continue'], 'second');
  await turn(box, [say('Elsewhere.')], [], 'another');
  const { model, stdout } = await turn(box, [say('Three.')], ['--resume', id], 'third');
  expect(stdout).toBe('Three.');
  expect(model.userText().replace(/<kiwi>.*?<\/kiwi>\n?/gs, '')).toBe('first\nsecond\nthird\n');
  expect(model.requests[0].messages[1].content[0]).toMatchObject({ thinking: 'Hm.' });
  expect(statSync(logOf(box)).mode & 0o777).toBe(0o600);
  expect(box.git('status', '--porcelain')).toBe('?? a.txt\n');
});

test('changed instructions start a segment on resuming, and permissions do not come back', async () => {
  const box = scratch();
  await turn(box, [{ thinking: 'Hm.', text: 'One.' }], ['--yolo', '--mode', 'work']);
  box.write({ 'KIWI.md': 'Use tabs.' });
  const { model, results } = await turn(
    box,
    [call('bash', { command: 'touch x' }), say('No.')],
    ['--continue'],
  );
  expect(model.requests[0].system[0].text).toContain('Use tabs.');
  expect(results).toMatchObject([{ isError: true }]);
});

test('after kill -9 in a call, with a torn last line, the conversation resumes', async () => {
  const box = scratch();
  const model = await startModel([call('bash', { command: 'touch started; sleep 600', timeout: 600 })]);
  const running = runKiwi(box, ['-p', 'first', '--yolo'], { env: model.env });
  await expect.poll(() => existsSync(box.path('started'))).toBe(true);
  running.kill('SIGKILL');
  await running;
  appendFileSync(logOf(box), '{"type":"result","result":{"type":"tool_res');

  const second = await turn(box, [say('Back.')], ['--continue'], 'second');
  expect(second.stderr).toContain('Skipped 1 damaged line');
  expect(second.results).toMatchObject([{ isError: true, text: expect.stringContaining('Interrupted') }]);
  const third = await turn(box, [say('Still.')], ['--continue'], 'third');
  expect(third.model.userText()).toMatch(/first[\s\S]*second[\s\S]*third/);
  expect(readdirSync(dirname(logOf(box)))).toHaveLength(1);
});

test('with any one line damaged, the rest resumes and is accepted', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  await turn(box, [
    { ...call('read_file', { path: 'a.txt' }), thinking: 'Hm.' },
    { thinking: 'So.', text: 'One.' },
  ]);
  const path = logOf(box);
  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  for (let damaged = 0; damaged < lines.length; damaged++) {
    writeFileSync(
      path,
      `${lines.with(damaged, '{"type":"reply","content":[{"type":"text"}]}').join('\n')}\n`,
    );
    const kiwi = await startSession(box, [say('Back.')], { continue: true });
    await kiwi.run('again');
    await kiwi.core.close();
    expect(kiwi.view.items.at(-1).body).toBe('Back.');
  }
});

test('two Kiwis never write one log', async () => {
  const box = scratch();
  const kiwi = await startSession(box, [say('One.')]);
  await kiwi.run('first');
  const second = await turn(box, [], ['--continue']);
  expect(second.exitCode).toBe(2);
  expect(second.stderr).toContain(`open in another Kiwi (process ${process.pid})`);
  await kiwi.core.close();
  expect((await turn(box, [say('Two.')], ['--continue'])).exitCode).toBe(0);
});

test('what cannot be saved is kept, and saved once it can be', async () => {
  const box = scratch();
  mkdirSync(dataPath(), { recursive: true });
  writeFileSync(dataPath('conversations'), 'in the way');
  const kiwi = await startSession(box, [say('One.'), say('Two.')]);
  await kiwi.run('first');
  expect(kiwi.transcript().match(/cannot be saved/g)).toHaveLength(1);
  rmSync(dataPath('conversations'));
  await kiwi.run('second');
  await kiwi.core.close();
  expect((await turn(box, [say('Three.')], ['--continue'], 'third')).model.userText()).toMatch(
    /first[\s\S]*second[\s\S]*third/,
  );
});

test('a write that the system cuts short is reported, the turn ends, and the log resumes', async () => {
  const box = scratch();
  const model = await startModel([say('x'.repeat(200_000))]);
  const limited = await execa(
    'sh',
    ['-c', 'ulimit -f 128; exec "$@"', 'sh', process.execPath, kiwiBin, '-p', 'first'],
    {
      cwd: box.project,
      env: { ...box.env, ...model.env },
      input: '',
    },
  );
  expect(limited.stderr).toMatch(/cannot be saved.*EFBIG/);
  expect(limited.stdout).toHaveLength(200_000);
  const resumed = await turn(box, [say('Back.')], ['--continue'], 'second');
  expect(resumed.stderr).toContain('Skipped 1 damaged line');
  expect(resumed.model.userText()).toMatch(/first[\s\S]*second/);
});

test('--continue passes over a conversation that was only opened, and a file that a full disk left empty', async () => {
  const box = scratch();
  await turn(box, [say('ok')], [], 'older');
  const [{ id, path }] = listConversations(box.project);
  utimesSync(path, 1e9, 1e9);
  await turn(box, [say('ok')], [], 'newer');
  await turn(box, [], ['--resume', id], '/cost');
  writeFileSync(join(dirname(path), 'empty.jsonl'), '');
  expect((await turn(box, [say('ok')], ['--continue'])).model.userText()).toContain('newer');
  await turn(box, [say('ok')], ['--resume', id]);
  expect(logOf(box)).toBe(path);
});

test('/chat saves, starts anew, resumes and loads', async () => {
  const box = scratch({ 'taken.jsonl': 'mine' });
  const kiwi = await startSession(box, () => say('ok'));
  await kiwi.run('/mode work');
  expect(listConversations(box.project)).toEqual([]);
  await kiwi.run('the first topic');
  const { conversation } = kiwi.view.status;
  await kiwi.run('/chat save "saved/my chat.jsonl"');
  kiwi.submit('/chat save taken.jsonl');
  await kiwi.answer('no');
  await kiwi.idle();
  expect(box.read('taken.jsonl')).toBe('mine');

  await kiwi.run('/chat new');
  expect(kiwi.view.items).toEqual([]);
  await kiwi.run('the second topic');
  expect(kiwi.model.userText()).not.toContain('first');

  kiwi.submit('/chat resume');
  expect((await kiwi.answer({ choice: 'yes', picked: [0] })).options).toMatchObject([
    { label: 'the first topic' },
  ]);
  await kiwi.idle();
  expect(kiwi.view.status.conversation).toBe(conversation);

  await kiwi.run('/chat load taken.jsonl');
  expect(kiwi.view.items.at(-1).body).toContain('not a Kiwi conversation');
  await execa('mkfifo', [box.path('pipe')]);
  await kiwi.run('/chat load pipe');
  expect(kiwi.view.items.at(-1).body).toContain('not a regular file');
  await kiwi.run('/chat load saved/my chat.jsonl');
  await kiwi.run('more');
  expect(kiwi.view.status.conversation).not.toBe(conversation);
  expect(kiwi.model.userText()).toMatch(/the first topic[\s\S]*more/);
});

const fixture = () => readFileSync(join(repository, 'test/fixtures/conversations/format-1.jsonl'), 'utf8');

test.each([
  ['as it was written', (text: string) => text],
  ['with a BOM and CRLF', (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('a format 1 conversation opens whole, %s', async (_name, saved) => {
  const kiwi = await startSession(scratch({ 'old.jsonl': saved(fixture()) }), [say('ok')]);
  await kiwi.run('/chat load old.jsonl');
  expect(kiwi.view.items.map(({ kind, title, body }) => `${kind} ${title || body}`)).toEqual([
    'user change one to 1',
    'thinking Thinking',
    expect.stringMatching(/^tool .*[Tt]odo/),
    'tool Edit a.txt',
    'text Changed.',
    'user thanks',
    'text Welcome.',
  ]);
  expect(kiwi.view.items[3].diff[0].hunks).toMatchObject([{ removed: ['one'], added: ['1'] }]);
  expect(kiwi.view.todos).toEqual([{ text: 'edit', status: 'done' }]);
  expect(kiwi.view.status.usage.output).toBe(200);
  await kiwi.run('more');
  expect(kiwi.model.userText().replace(/<kiwi>.*\n?/g, '')).toBe('change one to 1\nthanks\nmore\n');
  expect(kiwi.model.results()).toHaveLength(2);
});

test('a newer format is refused by name', async () => {
  const kiwi = await startSession(
    scratch({ 'new.jsonl': fixture().replace('"format":1', '"format":3') }),
    [],
  );
  await kiwi.run('/chat load new.jsonl');
  expect(kiwi.transcript()).toMatch(/format 3.*Upgrade Kiwi/);
});
