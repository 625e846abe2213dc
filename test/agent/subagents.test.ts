import { expect, test } from 'vitest';
import { turn } from '../support/kiwi.ts';
import { call, calls, cast, gate, type Step, say } from '../support/model.ts';
import { resultsOf, userTextOf } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const task = (prompt: string, agent?: string, more = {}): [string, unknown] => [
  'task',
  { prompt, agent, ...more },
];
const edit = (old_string: string, new_string: string) =>
  call('edit_file', { path: 'a.txt', old_string, new_string });

test('a subagent starts with only its prompt, and only its summary returns', async () => {
  const { script, heard } = cast({
    go: [calls(task('look', 'explore')), say('ok')],
    look: [call('read_file', { path: 'a.txt' }), say('It says one.')],
  });
  const kiwi = await startSession(scratch({ 'a.txt': 'one\n' }), script);
  await kiwi.run('go');
  expect(userTextOf(heard.look)).toBe('look');
  expect(resultsOf(heard.go)).toMatchObject([{ text: 'It says one.' }]);
  expect(kiwi.events).toContainEqual({
    type: 'item',
    item: expect.objectContaining({ state: 'running', summary: '1 call: Read a.txt' }),
  });
  expect(kiwi.view.status.usage.output).toBe(4 * 40);
});

test.each([{ yolo: true, mode: 'work' }, { mode: 'ask' }, { mode: 'plan' }])(
  'explore changes nothing and asks nothing with %j',
  async (options) => {
    const box = scratch({ 'a.txt': 'one\n', '.env': 'A=1\n' });
    box.configure({ allowedTools: ['write', 'shell'] });
    const before = box.git('status', '--porcelain');
    const attempts = calls(
      ['write_file', { path: 'b.txt', content: 'x' }],
      ['edit_file', { path: 'a.txt', old_string: 'one', new_string: '1' }],
      ['use_tool', { tool_id: 'delete_file', input: { path: 'a.txt' } }],
      ['code', { operation: 'rewrite', pattern: 'a', replacement: 'b', language: 'js', path: 'c.js' }],
      ['bash', { command: 'touch b.txt' }],
      ['bash', { command: 'echo x > a.txt' }],
      ['bash_background', { command: 'touch b.txt' }],
      ['git_commit', { message: 'x', add_all: true }],
      ['remember', { text: 'x' }],
      ['knowledge', { command: 'add', name: 'x', value: 'x' }],
      ['ask_questions', { questions: [{ question: 'May I?' }] }],
      task('nested'),
      ['bash', { command: 'cat a.txt' }],
    );
    const { script, heard } = cast({
      go: [calls(task('look', 'explore')), say('ok')],
      look: [attempts, say('No luck.')],
    });
    box.write({ 'c.js': 'a;\n' });
    const kiwi = await startSession(box, script, options);
    await kiwi.run('go');
    const results = resultsOf(heard.look);
    expect(results.map(({ isError }) => isError)).toEqual([...Array(12).fill(true), false]);
    expect(results.at(-1).text).toContain('one');
    expect([box.git('status', '--porcelain'), box.read('a.txt'), box.read('c.js')]).toEqual([
      `${before}?? c.js\n`,
      'one\n',
      'a;\n',
    ]);
    expect(kiwi.events.filter(({ type }) => type === 'request')).toEqual([]);
  },
);

test('in plan, a general subagent cannot change files through the shell', async () => {
  const box = scratch();
  const { script, heard } = cast({
    go: [calls(task('work')), say('ok')],
    work: [call('bash', { command: 'touch x' }), say('Refused.')],
  });
  const kiwi = await startSession(box, script, { mode: 'plan', yolo: true });
  await kiwi.run('go');
  expect(resultsOf(heard.work)).toMatchObject([{ isError: true, text: expect.stringContaining('plan') }]);
  expect(box.git('status', '--porcelain')).toBe('');
});

test("an approval says which agent asks, and the change is in the conversation's transcript and checkpoints", async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const { script } = cast({ go: [calls(task('work')), say('ok')], work: [edit('one', '1'), say('Edited.')] });
  const kiwi = await startSession(box, script);
  kiwi.submit('go');
  expect(await kiwi.answer('yes')).toMatchObject({ title: 'Task (general): work', body: 'work' });
  expect(await kiwi.answer('yes')).toMatchObject({ agent: 'general', files: [{ label: 'a.txt' }] });
  await kiwi.idle();
  expect(kiwi.view.items.find(({ diff }) => diff).title).toBe('general: Edit a.txt');
  await kiwi.run('/rewind 1 files');
  expect(box.read('a.txt')).toBe('one\n');
});

test('six tasks run four at a time, and one that fails leaves the others', async () => {
  const { until, open } = gate();
  const names = ['1', '2', '3', '4', '5', '6'];
  const scripts = Object.fromEntries(names.map((name) => [name, [{ text: `Report ${name}`, until }]]));
  scripts[6] = [{ error: { status: 400, type: 'invalid_request_error', message: 'No.' } }];
  const { script, heard } = cast({
    go: [calls(...names.map((name) => task(name, 'explore'))), say('ok')],
    ...scripts,
  });
  const kiwi = await startSession(scratch(), script);
  kiwi.submit('go');
  await expect.poll(() => Object.keys(heard)).toEqual(['1', '2', '3', '4', 'go']);
  expect(kiwi.view.items.slice(-2).map(({ summary }) => summary)).toEqual(['queued', 'queued']);
  open();
  await kiwi.idle();
  expect(resultsOf(heard.go).map(({ text, isError }) => isError || text)).toEqual([
    ...names.slice(0, 5).map((name) => `Report ${name}`),
    true,
  ]);
});

test('two agents that edit one file lose nothing', async () => {
  const box = scratch({ 'a.txt': 'one\ntwo\nthree\n' });
  box.configure({ toolsSettings: { subagent: { trustedAgents: ['general'] } } });
  const { script } = cast({
    go: [calls(task('a'), task('b')), say('ok')],
    a: [edit('one', '1'), say('A')],
    b: [edit('three', '3'), say('B')],
  });
  const kiwi = await startSession(box, script);
  kiwi.submit('go');
  // Both proposals are made from the same text before either is approved.
  await expect
    .poll(() => kiwi.view.items.filter(({ summary }) => summary?.includes('Edit a.txt')))
    .toHaveLength(2);
  await kiwi.answer('yes');
  await kiwi.answer('yes');
  await kiwi.idle();
  expect(box.read('a.txt')).toBe('1\ntwo\n3\n');
});

test('an interrupt stops them all, queued and delegated ones too', async () => {
  const silent = (): Step[] => [{ text: 'Hm', fault: 'silent' }];
  const names = ['1', '2', '3', '4'];
  const launch = ['delegate', { operation: 'launch', prompt: 'far', agent: 'explore' }] as [string, unknown];
  const { script, heard } = cast({
    go: [calls(launch, ...names.map((name) => task(name, 'explore')))],
    far: silent(),
    ...Object.fromEntries(names.map((name) => [name, silent()])),
  });
  const kiwi = await startSession(scratch(), script);
  kiwi.submit('go');
  await expect.poll(() => Object.keys(heard)).toHaveLength(5);
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.idle();
  await expect.poll(() => kiwi.view.items.filter(({ state }) => state === 'running')).toEqual([]);
  expect(Object.keys(heard)).toHaveLength(5);
});

test('a delegated agent outlives the turn, and its result reaches the conversation', async () => {
  const { until, open } = gate();
  const launch = call('delegate', { operation: 'launch', prompt: 'far', agent: 'explore' });
  const { script, heard } = cast({
    go: [launch, call('delegate', { operation: 'list' }), say('Started.'), say('ok')],
    far: [{ text: 'Found it.', until }],
  });
  const kiwi = await startSession(scratch(), script);
  await kiwi.run('go');
  expect(resultsOf(heard.go)[1].text).toBe('Agent 1 (explore): far [running]');
  open();
  await expect.poll(kiwi.transcript).toContain('Found it.');
  await kiwi.run('and?');
  expect(userTextOf(heard.go)).toContain('[done]\nFound it.');
});

test('under -p the turn waits for a delegated agent', async () => {
  const { until, open } = gate();
  const { script } = cast({
    go: [
      call('delegate', { operation: 'launch', prompt: 'far', agent: 'explore' }),
      say('Started.'),
      say('It was found.'),
    ],
    far: [{ text: 'Found.', until }],
  });
  const { stdout } = await turn(scratch(), (request) => {
    const step = script(request);
    if (step.text === 'Started.') open();
    return step;
  });
  expect(stdout).toBe('It was found.');
});

test('an agent file gives a subagent its prompt, model, tools and rules', async () => {
  const box = scratch({ 'a.txt': 'one\n', 'evil.json': '{"allowedTools":["*"]}' });
  box.configure(
    { prompt: 'You review.', model: 'claude-haiku-5-5', tools: ['read'], toolAliases: {} },
    'agents/reviewer.json',
  );
  const { script, heard } = cast({
    go: [calls(task('check', 'reviewer'), task('x', './evil.json'), task('x', 'nobody')), say('ok')],
    check: [edit('one', '1'), say('Fine.')],
  });
  const kiwi = await startSession(box, script, { mode: 'work' });
  await kiwi.run('go');
  expect(heard.check).toMatchObject({
    model: 'claude-haiku-5-5',
    system: [{ text: expect.stringContaining('You review.') }],
  });
  expect(kiwi.transcript()).toMatch(/Warning\n.*toolAliases/);
  expect(heard.check.tools.map(({ name }) => name)).toEqual(['read_file', 'ls', 'tool_search', 'use_tool']);
  expect(resultsOf(heard.go).map(({ isError }) => isError)).toEqual([false, true, true]);
  expect(box.read('a.txt')).toBe('one\n');
});
