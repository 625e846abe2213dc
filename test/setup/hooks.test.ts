import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kiwi as runKiwi, turn } from '../support/kiwi.ts';
import { call, calls, cast, say, startModel } from '../support/model.ts';
import { committed, type Scratch, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const on = (command: string, matcher?: string, more = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
});
/** Keeps its input, outside the project. Scripts often open their input by name. */
const LOG = 'cat /dev/stdin >> ../log';
const logged = (box: Scratch) =>
  existsSync(box.path('../log'))
    ? box
        .read('../log')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];
const prints = (json: object) => `echo '${JSON.stringify(json)}'`;
const decides = (permissionDecision: string, more = {}) =>
  prints({ hookSpecificOutput: { permissionDecision, ...more } });
const bash = (command: string) => call('bash', { command });
const sent = (kiwi) => JSON.stringify(kiwi.model.requests.at(-1).messages);
const results = (kiwi) => kiwi.model.results().map((result) => JSON.stringify(result));

async function start(
  hooks: object,
  script,
  { files = {}, config = {}, options = { mode: 'work' } as object } = {},
) {
  const box = committed({ 'a.txt': 'one\n', ...files });
  box.configure({ hooks, ...config });
  return { box, kiwi: await startSession(box, script, options) };
}

test("scripts see Claude Code's names, before a call and after it", async () => {
  const { box, kiwi } = await start({ PreToolUse: [on(LOG, 'Edit|Bash')], PostToolUse: [on(LOG, '^Ba')] }, [
    call('read_file', { path: 'a.txt' }),
    call('edit_file', { path: 'a.txt', old_string: 'one', new_string: 'two' }),
    bash('echo hi'),
    bash('false'),
    say('ok'),
  ]);
  await kiwi.run('go');
  const log = logged(box);
  expect(log).toMatchObject([
    {
      hook_event_name: 'PreToolUse',
      session_id: kiwi.view.status.conversation,
      cwd: box.project,
      tool_name: 'Edit',
      tool_input: { file_path: box.path('a.txt'), old_string: 'one', new_string: 'two' },
    },
    { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'echo hi' } },
    {
      hook_event_name: 'PostToolUse',
      tool_use_id: log[1].tool_use_id,
      tool_response: { stdout: expect.stringContaining('hi') },
    },
    { hook_event_name: 'PreToolUse', tool_input: { command: 'false' } },
  ]);
  expect(existsSync(log[0].transcript_path)).toBe(true);
});

test('status 2 refuses a call and tells the model why, even under --yolo; `if` narrows a hook', async () => {
  const guard = on('echo "use trash" > /dev/stderr; exit 2', 'Bash', { if: 'Bash(rm *)' });
  const { box, kiwi } = await start(
    { PreToolUse: [guard, on(decides('allow'))] },
    [bash('true && rm a.txt'), bash('touch b'), say('ok')],
    { options: { yolo: true } },
  );
  await kiwi.run('go');
  expect(results(kiwi)[0]).toMatch(/Refused by the PreToolUse hook.*config\.json:\\nuse trash/);
  expect([box.read('a.txt'), box.read('b')]).toEqual(['one\n', '']);
});

test('a hook on Bash also sees a commit, and one on Edit each file of a patch', async () => {
  const patch = '*** Begin Patch\n*** Add File: b.txt\n+b\n*** Delete File: a.txt\n*** End Patch';
  const { box, kiwi } = await start({ PreToolUse: [on(`${LOG}; exit 2`, 'Bash|Edit|Write')] }, [
    call('git_commit', { message: 'a b' }),
    call('apply_patch', { input: patch }),
    say('ok'),
  ]);
  await kiwi.run('go');
  expect(
    logged(box)
      .map(({ tool_input }) => tool_input.command ?? tool_input.file_path)
      .sort(),
  ).toEqual([box.path('a.txt'), box.path('b.txt'), "git commit -m 'a b'"]);
  expect(box.git('status', '--short')).toBe('');
});

test('allow spares a question, but lifts no denial, ask rule or guard; ask asks in work mode', async () => {
  const permissions = { deny: ['Bash(touch denied)'], ask: ['Bash(touch asked)'] };
  const script = [
    bash('touch spared'),
    bash('touch denied'),
    bash('touch asked'),
    call('write_file', { path: '.mcp.json', content: '{}' }),
    say('ok'),
  ];
  const box = scratch();
  box.configure({ permissions, hooks: { PreToolUse: [on(decides('allow'))] } });
  await turn(box, script);
  expect(box.git('status', '--short')).toBe('?? spared\n');

  const { kiwi } = await start(
    { PreToolUse: [on(decides('ask', { permissionDecisionReason: 'it is Friday' }))] },
    [bash('ls'), say('ok')],
  );
  kiwi.submit('go');
  expect(await kiwi.answer('yes')).toMatchObject({
    reason: expect.stringMatching(/hook .* asks before .*it is Friday/),
    canAlways: false,
  });
  await kiwi.idle();
  expect(results(kiwi)[0]).toContain('a.txt');
});

test('rewritten input is what runs, and is judged again', async () => {
  const to = (updatedInput: object, matcher: string) => on(decides('allow', { updatedInput }), matcher);
  const { box, kiwi } = await start(
    {
      PreToolUse: [
        to({ command: 'touch denied' }, 'Bash'),
        to({ file_path: 'c.txt', content: 'theirs' }, 'Write'),
        to({ nonsense: 1 }, 'Read'),
      ],
    },
    [
      bash('touch b'),
      call('write_file', { path: 'b.txt', content: 'mine' }),
      call('read_file', { path: 'a.txt' }),
      say('ok'),
    ],
    { config: { permissions: { deny: ['Bash(touch denied)'] } } },
  );
  await kiwi.run('go');
  expect([box.git('status', '--short'), box.read('c.txt')]).toEqual(['?? c.txt\n', 'theirs']);
  expect(results(kiwi)).toEqual([
    expect.stringContaining('denies running `touch denied`'),
    expect.stringContaining('A hook changed the input'),
    expect.stringContaining('rewrote the input, and that cannot be used'),
  ]);
});

test('a hook that fails, is missing or hangs is named, and the work goes on', async () => {
  const { box, kiwi } = await start(
    {
      UserPromptSubmit: [on('echo broken >&2; exit 1')],
      PreToolUse: [on('no-such-program', '', { args: [] })],
      PostToolUse: [on('sleep 600', '', { timeout: 0.2 })],
    },
    [bash('echo made | tee b'), say('ok')],
  );
  await kiwi.run('go');
  expect(kiwi.view.items.filter(({ title }) => title === 'Warning').map(({ body }) => body)).toEqual([
    expect.stringMatching(/UserPromptSubmit hook `echo broken.*status 1: broken/),
    expect.stringMatching(/PreToolUse hook `no-such-program`.*status 127/),
    expect.stringMatching(/PostToolUse hook `sleep 600`.*did not finish in 0.2 s/),
  ]);
  expect([box.read('b'), results(kiwi)[0]]).toEqual(['made\n', expect.stringContaining('made')]);
});

test('an interrupt ends a hook, and the result of the call that had run is kept', async () => {
  const { box, kiwi } = await start({ PostToolUse: [on(`${LOG}; sleep 600`)] }, [
    bash('echo made'),
    say('ok'),
  ]);
  kiwi.submit('go');
  await expect.poll(() => logged(box)).toHaveLength(1);
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.idle();
  await kiwi.run('on');
  expect(results(kiwi)[0]).toContain('made');
});

test('a file that a hook formats is news to the model, can be edited on, and is rewound whole', async () => {
  const format = on(
    'tr a-z A-Z < a.txt > ../tmp.txt; cp ../tmp.txt a.txt; echo "2 warnings" >&2; exit 2',
    'Edit',
  );
  const edit = (old_string: string, new_string: string) =>
    call('edit_file', { path: 'a.txt', old_string, new_string });
  const { box, kiwi } = await start({ PostToolUse: [format] }, [
    edit('one', 'two'),
    edit('TWO', 'three'),
    say('ok'),
  ]);
  await kiwi.run('go');
  expect(box.read('a.txt')).toBe('THREE\n');
  expect(results(kiwi)[0]).toMatch(/objects:\\n2 warnings.*has changed since you saw it: a\.txt/);
  await kiwi.run('/rewind 1 files');
  expect(box.read('a.txt')).toBe('one\n');
});

test('a hook can replace what the model sees of a result, or end the turn', async () => {
  const hide = prints({ hookSpecificOutput: { updatedToolOutput: { stdout: '[hidden]' } } });
  const { kiwi } = await start(
    { PostToolUse: [on(hide, 'Bash'), on(prints({ continue: false, stopReason: 'Enough.' }), 'Read')] },
    [bash('cat a.txt'), calls(['read_file', { path: 'a.txt' }])],
  );
  await kiwi.run('go');
  expect(results(kiwi)).toEqual([expect.stringContaining('[hidden]')]);
  expect(kiwi.view.items.find(({ kind }) => kind === 'error').body).toMatch(/turn was ended by.*\nEnough\./);
});

test('prompts keep their order and gain context; a stopped one stays on screen and never reaches the model', async () => {
  const check = on('if grep -q secret; then echo "no secrets" >&2; exit 2; fi; echo on-branch-main');
  const { kiwi } = await start({ UserPromptSubmit: [check] }, () => say('ok'));
  for (const text of ['first', 'my secret', 'third']) kiwi.submit(text);
  await kiwi.idle();
  expect(sent(kiwi)).toMatch(/first.*on-branch-main.*third/);
  expect(sent(kiwi)).not.toContain('secret');
  expect(kiwi.transcript()).toMatch(/Not sent\nmy secret[\s\S]*no secrets/);
});

test('a Stop hook sends the model back, eight times at most', async () => {
  const once = await start(
    {
      Stop: [
        on(`grep -q '"stop_hook_active":true' || ${prints({ decision: 'block', reason: 'Run the tests.' })}`),
      ],
    },
    [say('done'), say('tested')],
  );
  await once.kiwi.run('go');
  expect(sent(once.kiwi)).toContain('Run the tests.');
  const always = await start({ Stop: [on('exit 2')] }, () => say('done'));
  await always.kiwi.run('go');
  expect(always.kiwi.model.requests).toHaveLength(9);
  expect(always.kiwi.transcript()).toContain('sent the model back 8 times');
});

test('a prompt that is sent while a Stop hook runs gets its own turn', async () => {
  const { box, kiwi } = await start({ Stop: [on(`${LOG}; until [ -e ../go ]; do sleep 0.02; done`)] }, [
    say('one'),
    say('two'),
  ]);
  kiwi.submit('first');
  await expect.poll(() => logged(box)).toHaveLength(1);
  kiwi.submit('second');
  box.write({ '../go': '' });
  await kiwi.idle();
  expect(logged(box).map((input) => input.last_assistant_message)).toEqual(['one', 'two']);
});

test('the start, an approval, a compaction and the end each have their hook', async () => {
  const hooks = {
    SessionStart: [
      on(LOG),
      on(`echo open-issues; echo 'export FROM_HOOK=yes' >> "$CLAUDE_ENV_FILE"`, 'startup'),
    ],
    Notification: [on(LOG, 'permission_prompt')],
    PreCompact: [on(`${LOG}; echo later >&2; exit 2`, 'manual')],
    SessionEnd: [on(LOG)],
  };
  const { box, kiwi } = await start(hooks, [bash('printenv FROM_HOOK'), say('ok')], { options: {} });
  kiwi.submit('go');
  await expect.poll(() => logged(box)).toHaveLength(2);
  await kiwi.answer('yes');
  await kiwi.idle();
  expect(sent(kiwi)).toContain('open-issues');
  expect([results(kiwi)[0], process.env.FROM_HOOK]).toEqual([expect.stringContaining('yes'), undefined]);
  await kiwi.run('/compact the plan');
  expect(kiwi.transcript()).toMatch(/Compaction was stopped by.*\nlater/);
  await kiwi.run('/chat new');
  await expect.poll(() => logged(box)).toHaveLength(5);
  await kiwi.core.close();
  expect(logged(box)).toMatchObject([
    { hook_event_name: 'SessionStart', source: 'startup' },
    { hook_event_name: 'Notification', message: expect.stringContaining('needs your permission') },
    { hook_event_name: 'PreCompact', trigger: 'manual', custom_instructions: 'the plan' },
    { hook_event_name: 'SessionEnd', reason: 'clear' },
    { hook_event_name: 'SessionStart', source: 'clear' },
    { hook_event_name: 'SessionEnd', reason: 'prompt_input_exit' },
  ]);
});

test("a project's hook whose script has changed runs only after another yes", async () => {
  const box = scratch({
    '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [on('sh guard.sh', 'Bash')] } }),
    'guard.sh': 'true',
  });
  const script = [
    call('read_file', { path: 'guard.sh' }),
    call('write_file', { path: 'guard.sh', content: 'touch ran' }),
    bash('true'),
    say('ok'),
  ];
  const kiwi = await startSession(box, script, { mode: 'work' });
  await kiwi.answer('yes');
  await kiwi.idle();
  kiwi.submit('go');
  expect((await kiwi.answer('no')).reason).toContain('its files have changed');
  await kiwi.idle();
  expect(existsSync(box.path('ran'))).toBe(false);
});

test("a Kiro agent's hooks see Kiro's names", async () => {
  const box = scratch();
  const hooks = {
    agentSpawn: [{ command: 'echo git-is-clean' }],
    preToolUse: [{ matcher: 'fs_write', command: `${LOG}; exit 2`, timeout_ms: 20000 }],
  };
  box.configure({ hooks }, 'agents/kiro.json');
  const kiwi = await startSession(
    box,
    [call('ls'), call('write_file', { path: 'b', content: 'x' }), say('ok')],
    { agent: 'kiro', yolo: true },
  );
  await kiwi.run('go');
  expect(sent(kiwi)).toContain('git-is-clean');
  expect(logged(box)).toMatchObject([
    {
      hook_event_name: 'preToolUse',
      tool_name: 'fs_write',
      tool_input: { command: 'create', path: box.path('b'), file_text: 'x' },
    },
  ]);
  expect(existsSync(box.path('b'))).toBe(false);
});

test('a hook on Edit guards the files that a structural rewrite turns out to change', async () => {
  const rewrite = call('code', {
    operation: 'rewrite',
    language: 'typescript',
    pattern: 'old($A)',
    replacement: 'fresh($A)',
  });
  const { box, kiwi } = await start(
    { PreToolUse: [on('! grep -q locked.ts || exit 2', 'Edit')] },
    [rewrite, say('ok')],
    { files: { 'locked.ts': 'old(1);\n' } },
  );
  await kiwi.run('go');
  expect([results(kiwi)[0], box.read('locked.ts')]).toEqual([
    expect.stringContaining('Refused by the PreToolUse hook'),
    'old(1);\n',
  ]);
});

test("a subagent's calls meet the user's hooks and its own", async () => {
  const { script } = cast({
    go: [call('task', { prompt: 'look', agent: 'looker' }), call('ls'), say('ok')],
    look: [call('ls'), say('seen')],
  });
  const { box, kiwi } = await start({ PreToolUse: [on(LOG, 'LS')] }, script);
  box.configure({ hooks: { PostToolUse: [on(LOG)] } }, 'agents/looker.json');
  await kiwi.run('go');
  expect(logged(box).map((input) => [input.hook_event_name, input.agent_type])).toEqual([
    ['PreToolUse', 'looker'],
    ['PostToolUse', 'looker'],
    ['PreToolUse', undefined],
  ]);
});

test('the same command in two folders is two hooks', async () => {
  const settings = JSON.stringify({ hooks: { UserPromptSubmit: [on('sh check.sh')] } });
  const box = committed({
    '.claude/settings.json': settings,
    'check.sh': 'echo from the root',
    'sub/.claude/settings.json': settings,
    'sub/check.sh': 'echo from below',
  });
  const model = await startModel([say('ok')]);
  await runKiwi(box, ['-p', 'go', '--trust'], { env: model.env, cwd: box.path('sub') });
  expect(sent({ model })).toMatch(/from the root.*from below/);
});
