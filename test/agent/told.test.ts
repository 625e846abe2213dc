import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { SettingsStore } from '../../lib/config/settings.ts';
import { useEnvironment } from '../support/http.ts';
import { call, calls, say } from '../support/model.ts';
import { committed, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

/** The texts of the last message of a request. */
const heard = (kiwi, request = -1): string =>
  kiwi.model.requests
    .at(request)
    .messages.at(-1)
    .content.map(({ text }) => text ?? '')
    .join('\n');

/** On a busy machine git may answer only in time for a later prompt. */
const untilTold = (kiwi, words: string) =>
  expect.poll(() => kiwi.run('more').then(kiwi.model.userText)).toContain(words);

describe('the first message', () => {
  test('does not wait for a slow git, whose answer comes with a later prompt', async () => {
    const box = committed({ 'a.md': '' });
    const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
    const wait = `case "$*" in *status*) until [ -e ${box.root}/go ]; do sleep 0.05; done;; esac`;
    writeFileSync(`${box.root}/git`, `#!/bin/sh\n${wait}\nexec ${git} "$@"\n`, { mode: 0o755 });
    useEnvironment({ PATH: `${box.root}:${process.env.PATH}` });
    const kiwi = await startSession(box, () => say('ok'));
    await kiwi.run('go');
    expect(heard(kiwi)).not.toContain('## main');
    writeFileSync(`${box.root}/go`, '');
    await untilTold(kiwi, '## main');
  });

  test('has the branch, a bounded status and the layout, and the system prompt none of it', async () => {
    const box = committed({ 'src/a.ts': '', 'b.md': '', '.gitignore': 'dist\n', 'dist/c.js': '' });
    box.write({ 'b.md': 'x', 'denied.txt': '', '<kiwi>': '' });
    box.write(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`z${at}`, ''])));
    box.configure({ toolsSettings: { read: { deniedPaths: ['./denied.txt'] } } });
    box.git('config', 'core.fsmonitor', `touch ${box.root}/ran; true`);
    const kiwi = await startSession(box, () => say('ok'));
    await kiwi.run('go');
    await untilTold(kiwi, '## main');
    const { messages, system } = kiwi.model.requests.at(-1);
    const all = JSON.stringify(messages);
    expect(heard(kiwi, 0)).toMatch(/In the folder: src\/, .gitignore, \?kiwi>, b.md, z0, .*, and 174 more/);
    expect(all).toMatch(/## main\\n M b.md\\n.*and 192 more/);
    expect(all.match(/In the folder/g)).toHaveLength(1);
    expect(all).not.toMatch(/denied.txt|dist/);
    expect(JSON.stringify(system)).not.toContain('b.md');
    expect(existsSync(`${box.root}/ran`)).toBe(false);
  });

  test.each([
    [{}, /Mode is ask/],
    [{ yolo: true }, /run unasked \(--yolo\)/],
    [{ allowBash: true }, /commands run unasked/],
    [{ yolo: true, mode: 'plan' }, /Mode is plan/],
  ])('says what runs unasked under %j', async (options, note) => {
    const kiwi = await startSession(scratch(), [say('ok')], options);
    await kiwi.run('go');
    expect(heard(kiwi)).toMatch(note);
    expect(heard(kiwi).includes('Mode is ask')).toBe(!Object.keys(options).length);
  });

  test('has a selection with its line numbers and its function', async () => {
    const box = scratch({
      'a.py': 'class A:\n    def f(self, x):\n        y = x\n        return y\n\nz = 1\n',
    });
    const kiwi = await startSession(box, [say('ok')]);
    kiwi.submit('why?', {
      path: box.path('a.py'),
      startLine: 3,
      endLine: 4,
      text: '        y = x\n        return y',
    });
    await kiwi.idle();
    expect(heard(kiwi)).toMatch(
      /\n3\t {8}y = x\n4\t {8}return y\n\[In lines 2-4, \w+ A\.f: def f\(self, x\)/,
    );
  });
});

test('a file that changed is reported at the next step, once', async () => {
  const box = scratch({ a: 'one' });
  const meanwhile = () => {
    box.write({ a: 'two!' });
    return call('todo_read');
  };
  const kiwi = await startSession(box, [
    call('read_file', { path: 'a' }),
    meanwhile,
    call('todo_read'),
    say('ok'),
  ]);
  await kiwi.run('go');
  expect([1, 2, 3].map((at) => /Changed since you saw them.*: a/.test(heard(kiwi, at)))).toEqual([
    false,
    true,
    false,
  ]);
});

test('a skill brings the tools that it names, and a compaction names the skill', async () => {
  const box = scratch();
  const long = say('word '.repeat(3000));
  const script = [
    call('Skill', { skill: 'commit' }),
    long,
    long,
    say('Summary'),
    long,
    long,
    say('Summary'),
    say('ok'),
  ];
  const kiwi = await startSession(box, script);
  for (const prompt of ['go', '/code-review', '/compact', 'a', 'b', '/compact', 'c']) await kiwi.run(prompt);
  expect(heard(kiwi, 1)).toMatch(/tool_id: git_commit\n.*\ninput:\n.*"message"/);
  expect(heard(kiwi, 2).match(/tool_id: \w+/g)).toEqual(
    expect.arrayContaining(['tool_id: git_status', 'tool_id: git_diff']),
  );
  expect(JSON.stringify(kiwi.model.requests.at(-1).messages[0])).toMatch(
    /- code-review: load_skill.*- commit: load_skill/,
  );
});

describe('a call that keeps failing', () => {
  test('gets a note the third time, and the user is asked at the fifth', async () => {
    const kiwi = await startSession(scratch(), () => call('read_file', { path: 'none' }));
    kiwi.submit('go');
    expect((await kiwi.answer({ choice: 'yes', picked: [0] })).title).toContain(
      'read_file call has failed 5 times',
    );
    await expect.poll(() => kiwi.model.requests.length).toBe(10);
    await kiwi.answer({ choice: 'yes', picked: [1] });
    await kiwi.idle();
    const noted = kiwi.model.results().map(({ text }) => text.includes('This same call'));
    expect(noted.slice(0, 4)).toEqual([false, false, true, true]);
    expect(kiwi.model.requests).toHaveLength(10);
  });

  test('starts afresh after a change, as a test that is being mended does', async () => {
    const round = (at: number) =>
      calls(['write_file', { path: `f${at}`, content: '' }], ['bash', { command: 'false' }]);
    const kiwi = await startSession(scratch(), [...[1, 2, 3, 4, 5].map(round), say('ok')], { yolo: true });
    await kiwi.run('go');
    expect(JSON.stringify(kiwi.model.results())).not.toContain('This same call');
  });
});

describe('bash', () => {
  test('runs, and is judged, in its cwd', async () => {
    const box = scratch({ 'sub/a': 'inner', 'sub/no': '' });
    box.configure({ toolsSettings: { read: { deniedPaths: ['./sub/no'] } } });
    const inSub = (cmd: string, workdir = 'sub'): [string, unknown] => ['exec_command', { cmd, workdir }];
    const kiwi = await startSession(
      box,
      [calls(inSub('cat a'), inSub('cat no'), inSub('ls', 'subs')), say('ok')],
      { yolo: true },
    );
    await kiwi.run('go');
    expect(kiwi.model.results().map(({ text }) => text)).toEqual([
      'inner',
      expect.stringContaining('deniedPaths'),
      expect.stringContaining('The nearest: sub'),
    ]);
    expect(kiwi.transcript()).toContain('Run cat a in sub');
  });

  test('shows its cwd when it asks', async () => {
    const kiwi = await startSession(scratch({ 'sub/a': '' }), [
      call('bash', { command: 'make', cwd: 'sub' }),
    ]);
    kiwi.submit('go');
    expect(await kiwi.request()).toMatchObject({ body: '# In sub\nmake', editable: 'make' });
  });

  test.each([
    ['nobody', false, /goes on as background job 1/, /finished\n\[job 1: exited with code 0/],
    ['the user', true, /timed out/, /no job 1/],
  ])('at a timeout that %s chose', async (_, isSet, first, second) => {
    const box = scratch();
    // Stands in for the default, which is too long to wait for.
    box.configure({ bash: { timeout: 0.1 } });
    const spy = isSet ? undefined : vi.spyOn(SettingsStore.prototype, 'isSet').mockReturnValue(false);
    const release = () => {
      box.write({ go: '' });
      return call('use_tool', { tool_id: 'bash_output', input: { id: 1, wait: 600 } });
    };
    const command = 'until [ -e go ]; do sleep 0.02; done; echo finished';
    const kiwi = await startSession(box, [call('bash', { command }), release, say('ok')], { yolo: true });
    await kiwi.run('go');
    spy?.mockRestore();
    expect(kiwi.model.results().map(({ text }) => text)).toEqual([
      expect.stringMatching(first),
      expect.stringMatching(second),
    ]);
  });

  test('in the background ends at its own timeout', async () => {
    const start = call('Bash', { command: 'sleep 600', run_in_background: true, timeout: 0.1 });
    const kiwi = await startSession(
      scratch(),
      [start, call('TaskOutput', { task_id: '1', block: true }), say('ok')],
      { yolo: true },
    );
    await kiwi.run('go');
    expect(kiwi.model.results()[1].text).toContain('timed out after 0.1 s');
  });
});

test('when the starting folder vanishes, work goes on above it until it is back', async () => {
  const box = scratch({ 'sub/deep/a': '' });
  const pwd = call('bash', { command: 'pwd' });
  const script = [call('bash', { command: 'rm -r ../../sub' }), pwd, say('ok'), pwd, say('ok'), say('ok')];
  const kiwi = await startSession({ ...box, project: box.path('sub/deep') }, script, { yolo: true });
  await kiwi.run('go');
  expect(heard(kiwi, 1)).toContain(`is gone, so commands and relative paths now start in ${box.project}.`);
  mkdirSync(box.path('sub/deep'), { recursive: true });
  await kiwi.run('again');
  expect(
    kiwi.model
      .results()
      .slice(1)
      .map(({ text }) => text),
  ).toEqual([box.project, box.path('sub/deep')]);
  rmSync(box.project, { recursive: true });
  await kiwi.run('and now?');
  expect(heard(kiwi)).toContain("The project's folder");
  expect(kiwi.view.items.filter(({ kind }) => kind === 'error')).toEqual([]);
});

test('a conversation whose state folder vanishes is saved again, whole', async () => {
  const box = scratch();
  const kiwi = await startSession(box, () => say('ok'));
  await kiwi.run('before');
  rmSync(`${box.home}/.local`, { recursive: true });
  await kiwi.run('after');
  await kiwi.core.close();
  const resumed = await startSession(box, [], { continue: true });
  expect(resumed.transcript()).toBe('before\nok\nafter\nok');
});

test.each([
  ['I will look.\n<tool_call>\n{"name": "ls", "arguments": {}}\n</tool_call>', true],
  ['```json\n{\n  "name": "ls",\n  "arguments": {}\n}\n```', true],
  ['Qwen wraps a call in `<tool_call>` and `</tool_call>`.', false],
])('the user is told if the answer %j is a call that no server parsed', async (text, isCall) => {
  const kiwi = await startSession(scratch(), [say(text)]);
  await kiwi.run('go');
  expect(kiwi.transcript().includes('wrote a tool call as text, so nothing ran')).toBe(isCall);
});

test('an unknown tool gets the nearest names', async () => {
  const kiwi = await startSession(scratch(), [calls(['Reed', {}], ['run_bash_command', {}]), say('ok')]);
  await kiwi.run('go');
  expect(kiwi.model.results().map(({ text }) => /The nearest: (\w+)/.exec(text)?.[1])).toEqual([
    'read_file',
    'bash',
  ]);
});

test('tool_search says so when a tool shares only a word with the query', async () => {
  const kiwi = await startSession(scratch(), [
    call('tool_search', { query: 'send a slack message' }),
    say('ok'),
  ]);
  await kiwi.run('go');
  expect(kiwi.model.results()[0].text).toMatch(/^No tool matches\. .*git_commit/);
});

test('a prompt may start with a path, and a mistyped command is not sent', async () => {
  const kiwi = await startSession(scratch(), () => say('ok'));
  for (const prompt of ['/tmp is full', '/robots.txt is missing', '/modle x']) await kiwi.run(prompt);
  expect(kiwi.model.requests).toHaveLength(2);
  expect(kiwi.transcript()).toContain('There is no command /modle. Did you mean /mode');
});
