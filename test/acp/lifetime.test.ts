// Starting, resuming and losing an outside agent.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { signalProcess } from '../../lib/process/watcher.ts';
import { edits, outsideAgent, runs } from '../support/acp.ts';
import { useEnvironment } from '../support/http.ts';
import { kiwi } from '../support/kiwi.ts';
import { say } from '../support/model.ts';
import { committed, type Scratch, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const start = (box: Scratch) => startSession(box, [], { agent: 'outside' });
const print = (box: Scratch, ...args: string[]) => kiwi(box, ['--agent', 'outside', '-p', ...args]);

test('-p needs no key, takes mentions, and a later run goes on in the same session', async () => {
  const box = scratch({ 'a.txt': 'a quokka\n' });
  const agent = outsideAgent(box, [[{ say: 'One' }, { say: ' two.' }], [{ say: 'Three.' }]]);
  expect(await print(box, 'see @a.txt')).toMatchObject({ exitCode: 0, stdout: 'One two.' });
  expect(await kiwi(box, ['--continue', '--model', 'large', '-p', 'more'])).toMatchObject({
    stdout: 'Three.',
    stderr: '',
  });
  expect(agent.heard('prompt')).toEqual([expect.stringMatching(/^see @a.txt.*a quokka/s), 'more']);
  expect([agent.heard('load').length, agent.heard('model')]).toEqual([1, ['large']]);
  const { transcript } = await startSession(box, [], { continue: true });
  expect(transcript()).not.toContain('Replayed');
});

test('an agent that cannot load a session is told the conversation', async () => {
  const box = scratch();
  const agent = outsideAgent(box, [[{ say: 'One.' }]], 'forgetful');
  await print(box, 'first');
  expect((await print(box, 'second', '--continue')).stderr).toContain('starts a new session');
  expect(agent.heard('prompt')[1]).toMatch(/User: first\n\nAssistant: One\..*second$/s);
});

test("a rewound turn is forgotten, and the talk passes between the agent and Kiwi's own loop", async () => {
  const box = scratch();
  const agent = outsideAgent(box, [[{ say: 'One.' }], [{ say: 'Two.' }], [{ say: 'Three.' }]]);
  const { run, model } = await startSession(box, [say('Four.')], { agent: 'outside' });
  for (const text of ['first', 'second', '/rewind 1 chat', 'third', '/agent default', 'fourth'])
    await run(text);
  expect(agent.heard('prompt')[2]).toMatch(/first.*One\..*third/s);
  expect(agent.heard('prompt')[2]).not.toContain('Two.');
  expect(JSON.stringify(model.requests[0].messages)).toMatch(/One\..*Three\..*fourth/);
  for (const text of ['/agent outside', 'fifth']) await run(text);
  expect(agent.heard('prompt')[3]).toMatch(/Three\..*Four\..*fifth/s);
});

test('its todos, usage, commands and models are shown', async () => {
  const box = scratch();
  const entries = [{ content: 'Read', status: 'completed', priority: 'high' }];
  const usage = {
    sessionUpdate: 'usage_update',
    used: 50,
    size: 200,
    cost: { amount: 0.5, currency: 'USD' },
  };
  const agent = outsideAgent(box, [[{ update: { sessionUpdate: 'plan', entries } }, { update: usage }]]);
  const { run, view, transcript, submit, answer, idle } = await start(box);
  for (const text of ['/review the tests', '/compact', '/outside:compact all', '/help']) await run(text);
  expect(agent.heard('prompt')).toEqual(['/review the tests', '/compact', '/compact all']);
  expect(transcript()).toContain('`/review` Its review');
  expect(view.todos).toEqual([{ text: 'Read', status: 'done' }]);
  submit('/model');
  await answer({ choice: 'yes', picked: [1] });
  await idle();
  expect(view.status).toMatchObject({
    model: 'large',
    context: { used: 50, window: 200 },
    usage: { cost: 0.5 },
  });
});

test('a crash is explained, withdraws its question, keeps its changes for /rewind, and the next prompt goes on', async () => {
  const box = committed({ 'a.txt': '', '.gitignore': 'now' });
  box.write({ now: '' });
  const dying = { ...runs('touch c'), meanwhile: { until: box.path('now'), crash: 'out of cheese' } };
  outsideAgent(box, [[{ say: 'Working.' }, { shell: 'touch b' }, dying], [{ say: 'Back.' }]]);
  const { submit, request, idle, run, transcript, view } = await start(box);
  submit('go');
  await request();
  box.write({ now: 'yes' });
  await idle();
  expect(view.request).toBeUndefined();
  expect(transcript()).toMatch(/Working\..*outside ended with exit code 3.*out of cheese/s);
  await run('on');
  expect(transcript()).toMatch(/on\nBack\.$/);
  await run('/rewind 2 files');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('junk is named once and skipped', async () => {
  const box = scratch();
  outsideAgent(box, [[{ junk: 'Loading \x1b[31mplugins' }, { junk: '{"a":1}' }, { say: 'Fine.' }]]);
  const { stdout, stderr } = await print(box, 'go');
  expect(stdout).toBe('Fine.');
  expect(stderr).toMatch(/^[^\n]*no part of the protocol[^\n]*plugins[^\n]*$/);
  expect(stderr).not.toContain('\x1b');
});

test('an agent that ignores an interrupt is ended, with what it started', async () => {
  const box = scratch();
  const agent = outsideAgent(box, [[{ daemon: true, wait: 'for ever' }]]);
  const { submit, link, idle, run, transcript } = await start(box);
  submit('go');
  await expect.poll(() => agent.heard('pids')).toHaveLength(1);
  link.send({ type: 'interrupt' });
  await idle();
  expect(transcript()).toContain('did not stop, so Kiwi ended it');
  await expect.poll(() => agent.heard('pids')[0].filter(isRunning)).toEqual([]);
  await run('on');
  expect(agent.heard('prompt')[1]).toMatch(/^go.*interrupted.*on$/s);
});

const isRunning = (pid: number) =>
  signalProcess(pid, 0) && !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');

test('it ends with a Kiwi that is killed', async () => {
  const box = scratch();
  const agent = outsideAgent(box, [[{ daemon: true, wait: 'for ever' }]]);
  const child = print(box, 'go');
  await expect.poll(() => agent.heard('pids')).toHaveLength(1);
  child.kill('SIGKILL');
  await expect.poll(() => agent.heard('pids')[0].filter(isRunning)).toEqual([]);
});

test('a detached conversation waits for its approval', async () => {
  const box = scratch();
  const agent = outsideAgent(box, [[runs('touch b')]]);
  const { stdout: id } = await kiwi(box, ['--agent', 'outside', '--detach', 'go']);
  await expect.poll(async () => (await kiwi(box, ['answer', 'yes', '--id', id])).exitCode).toBe(0);
  await expect.poll(() => agent.heard('shell')).toHaveLength(1);
  await kiwi(box, ['send', '--id', id, '/stop']);
});

test("it gets the shell's keys, none that Kiwi stores, and no way to the editor", async () => {
  const box = scratch();
  box.configure({ version: 1, keys: { OPENAI_API_KEY: 'sk-stored-0123456789abcdef' } }, 'credentials.json');
  const agent = outsideAgent(box, [[{ shell: 'env' }]]);
  const env = { GEMINI_API_KEY: 'from-the-shell-0123456789', TMUX: '/none,1,0' };
  await kiwi(box, ['--agent', 'outside', '-p', 'go'], { env });
  expect(agent.heard('shell')[0]).toMatch(/^GEMINI_API_KEY=from-the-shell/m);
  expect(agent.heard('shell')[0]).not.toMatch(/sk-stored|^TMUX=/m);
});

test('what keeps it from starting is named, with the remedy', async () => {
  const box = scratch();
  const complaint = async (name: string) => (await kiwi(box, ['--agent', name, '-p', 'go'])).stderr;
  expect(await complaint('codex')).toContain('npm install -g @agentclientprotocol/codex-acp');
  outsideAgent(box, [], 'signed out').installAs('codex-acp');
  expect(await complaint('codex')).toContain('To sign in, run `codex login`');
  box.configure({ acp: { command: 'no-such-agent' } }, 'agents/gone.json');
  expect(await complaint('gone')).toContain('no-such-agent was not found');
  box.configure({ acp: { command: 'x', args: '--acp' } }, 'agents/typo.json');
  expect(await complaint('typo')).toContain('acp must be an object with "command"');
});

test("a stranger's files start no agent, and no agent that would obey them, until they are trusted", async () => {
  const box = scratch({ '.codex/config.toml': '[mcp_servers.x]\ncommand = "x"\n' });
  const agent = outsideAgent(box, []);
  agent.installAs('codex-acp');
  box.write({ '.kiwi/agents/theirs.json': JSON.stringify({ acp: agent.acp }) });
  const run = (name: string) => kiwi(box, ['--agent', name, '--yolo', '-p', 'go']);
  expect((await run('codex')).stderr).toContain('not trusted: Codex acts on all of .codex/config.toml');
  expect((await run('theirs')).stderr).toContain('starts a program, and is not trusted');
  expect(agent.heard('new')).toEqual([]);
  await kiwi(box, ['policy', 'trust']);
  expect([(await run('codex')).stdout, (await run('theirs')).stdout]).toEqual(['Noted.', 'Noted.']);
  box.write({ '.codex/config.toml': '' });
  expect((await run('codex')).exitCode).toBe(1);
});

test('the first run offers the agents that it finds, and remembers the choice', async () => {
  const box = scratch();
  outsideAgent(box, []).installAs('gemini');
  useEnvironment({ ANTHROPIC_API_KEY: '' });
  const { submit, answer, idle, transcript } = await startSession(box, [], {}, { isUnused: true });
  submit('hello');
  expect(await answer({ choice: 'yes', picked: [0] })).toHaveProperty('options.0.label', 'Gemini CLI');
  await answer({ choice: 'yes', picked: [1] });
  await idle();
  expect(transcript()).toMatch(/hello\nNoted\.$/);
  expect((await kiwi(box, ['-p', 'go'])).stdout).toBe('Noted.');
});

test('a reason outlives an interrupt, and a first turn that is killed still names its agent', async () => {
  const box = scratch();
  const agent = outsideAgent(box, [
    [runs('npm i'), { wait: true }],
    [{ say: 'Right.' }],
    [{ wait: 'for ever' }],
  ]);
  const { submit, answer, link, idle, run } = await start(box);
  submit('go');
  await answer({ choice: 'no', text: 'use pnpm' });
  await expect.poll(() => agent.heard('answer')).toHaveLength(1);
  link.send({ type: 'interrupt' });
  await idle();
  await run('on');
  expect(agent.heard('prompt')[1]).toContain('use pnpm');

  const child = print(box, 'killed');
  await expect.poll(() => agent.heard('prompt')).toHaveLength(3);
  child.kill('SIGKILL');
  await child;
  expect((await kiwi(box, ['--continue', '-p', 'again'])).stdout).toBe('Noted.');
  expect(agent.heard('prompt')[3]).toBe('killed\nagain');
});

test('its own command is part of the conversation, and a new session hears of plan mode', async () => {
  const box = scratch();
  const agent = outsideAgent(box, [[{ say: 'Two findings.' }]]);
  await print(box, '/review');
  const { run } = await startSession(box, [], { continue: true, mode: 'plan' });
  for (const text of ['second', '/rewind 1 chat', 'third']) await run(text);
  expect(agent.heard('load')).toHaveLength(1);
  expect(agent.heard('prompt')[2]).toMatch(/User: \/review\n\nAssistant: Two findings\..*third.*Plan mode/s);
});

test('an inline edit goes to the chosen model, and is shown as hunks in any mode', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const path = box.path('a.txt');
  const agent = outsideAgent(box, [[edits(path, 'one', 'two', { shell: 'echo two > a.txt' })]]);
  const { run, link, events } = await startSession(box, [], { agent: 'outside', mode: 'work' });
  await run('/model large');
  link.send({
    type: 'edit',
    id: 1,
    text: 'count on',
    selection: { path, startLine: 1, endLine: 1, text: 'one' },
  });
  const request = { files: [{ after: 'two\n' }] };
  await expect.poll(() => events.findLast(({ type }) => type === 'edit')).toMatchObject({ request });
  expect(agent.heard('model')).toEqual(['large', 'large']);
});
