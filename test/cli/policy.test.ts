import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kiwi } from '../support/kiwi.ts';
import { type Scratch, scratch } from '../support/scratch.ts';

async function decisions(box: Scratch, calls: [string, unknown?][], flags: string[] = []) {
  const input = calls.map(([tool, input]) => JSON.stringify({ tool, input })).join('\n');
  const { stdout, stderr } = await kiwi(box, ['policy', 'check', ...flags], { input });
  expect(stderr).toBe('');
  return stdout
    .split('\n')
    .map((line) => JSON.parse(line).decision)
    .join(' ');
}

test('it prints one decision, and neither runs nor writes anything', async () => {
  const box = scratch();
  const args = ['policy', 'check', '--mode', 'work', 'execute_bash', '{"command":"touch made"}'];
  const { stdout, exitCode } = await kiwi(box, args);
  expect(JSON.parse(stdout)).toEqual({
    decision: 'allow',
    reason: 'work mode allows running `touch made`',
    class: 'writes',
  });
  expect([exitCode, existsSync(box.path('made'))]).toEqual([0, false]);
  expect(readdirSync(box.home)).toEqual(['.gitconfig']);
});

test('fields that permissions do not depend on may be empty or missing', async () => {
  const got = await decisions(scratch(), [
    ['multi_edit', { path: 'a', edits: [] }],
    ['edit_file', { path: 'a', old_string: '', new_string: '' }],
    ['remember', { scope: 'user' }],
    ['web_search'],
    ['todo_write'],
    ['ask_questions', { questions: [] }],
    ['report'],
  ]);
  expect(got).toBe('ask ask ask ask allow allow allow');
});

test('it judges aliases, MCP tools and use_tool by the rules in config.json', async () => {
  const box = scratch();
  box.configure({
    allowedTools: ['@git/log', 'git__show', 'write'],
    toolsSettings: { fs_read: { deniedPaths: ['vault'] } },
  });
  const got = await decisions(box, [
    ['fs_read', { path: 'vault/a' }],
    ['edit_file', { path: 'a' }],
    ['write_file', { path: '.git/config', content: '' }],
    ['@git/log'],
    ['git::push', {}],
    ['use_tool', { tool_id: 'git::log' }],
    ['use_tool', { tool_id: 'git_commit', input: { message: 'm' } }],
    ['git_status'],
    ['@git/show'],
  ]);
  expect(got).toBe('deny allow ask allow ask allow ask allow allow');
});

test("an agent file's tools and rules apply", async () => {
  const box = scratch();
  box.configure(
    { tools: ['shell'], toolsSettings: { execute_bash: { allowedCommands: ['make'] } } },
    'agents/builder.json',
  );
  const calls: [string, unknown][] = [
    ['bash', { command: 'make' }],
    ['bash', { command: 'ls' }],
    ['read_file', { path: 'a' }],
  ];
  expect(await decisions(box, calls, ['--agent', 'builder'])).toBe('allow ask deny');
});

test('a bad line is named and denied, and the others are still answered', async () => {
  const good = '{"tool":"ls","input":{}}';
  const input = `\ufeff${good}\r\n\r\nnot json\r\n{"tool":"nope"}\r\n{"tool":"bash"}\r\n[]\r\n${good}`;
  const { stdout, stderr, exitCode } = await kiwi(scratch(), ['policy', 'check'], { input });
  expect(
    stdout
      .split('\n')
      .map((line) => JSON.parse(line).decision)
      .join(' '),
  ).toBe('allow deny deny deny deny allow');
  expect(stderr).toMatch(
    /line 3: .*not JSON.*line 4: .*no tool "nope".*line 5: .*command is missing.*line 6/s,
  );
  expect(exitCode).toBe(2);
});

test.each([
  ['bash', '{', 'not JSON'],
  ['bash', '{}', 'command is missing'],
  ['nope', '{}', 'no tool "nope"'],
])('%s %s is a wrong call', async (tool, json, message) => {
  const result = await kiwi(scratch(), ['policy', 'check', tool, json]);
  expect(result).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test("another agent's call is judged as the call that it means", async () => {
  const box = scratch({ 'sub/no': '' });
  box.configure({
    toolsSettings: { read: { deniedPaths: ['./sub/no'] }, write: { deniedPaths: ['./sub'] } },
  });
  const patch = '*** Begin Patch\n*** Add File: sub/a\n*** End Patch';
  const lines = [
    { tool: 'Read', input: { file_path: 'sub/NO' } },
    { tool: 'Edit', input: { file_path: 'sub/a' } },
    { tool: 'exec_command', input: { cmd: 'cat no', workdir: 'sub' } },
    { tool: 'Bash', input: { command: `apply_patch <<E\n${patch}\nE` } },
  ];
  const { stdout } = await kiwi(box, ['policy', 'check', '--yolo'], {
    input: lines.map((line) => JSON.stringify(line)).join('\n'),
  });
  expect(stdout.split('\n').map((line) => JSON.parse(line).reason)).toEqual(
    lines.map(() => expect.stringContaining('deniedPaths')),
  );
});
