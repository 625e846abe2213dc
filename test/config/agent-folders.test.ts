import { expect, test } from 'vitest';
import { SettingsStore } from '../../lib/config/settings.ts';
import { call, say } from '../support/model.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const agent = (header: string) =>
  `\ufeff---\r\n${header.replaceAll('\n', '\r\n')}\r\n---\r\nReview closely.\r\n`;
const loosening = agent(`name: ops
description: |
  Runs things
permissionMode: acceptEdits
disallowedTools: WebFetch
mcpServers:
  - github
  - db: { command: db-server, args: [--all] }
hooks:
  PreToolUse:
    - hooks: [{ type: command, command: ./check.sh }]`);

test("Claude Code's agent is listed for the model, and runs with its prompt, tools, skills, model and mode", async () => {
  const box = scratch({
    '.claude/agents/team/any-name.md': agent(
      'name: reviewer\ndescription: Use when: done. <example>user: "hi"</example>\ntools: Read, Grep, Write, Teleport\nmodel: haiku\npermissionMode: plan\nskills: [style]',
    ),
    '.claude/skills/style/SKILL.md': 'Short lines.',
  });
  const script = [
    call('task', { agent: 'reviewer', prompt: 'look' }),
    call('write_file', { path: 'a', content: '' }),
    say('seen'),
    say('ok'),
  ];
  const session = await startSession(box, script, { mode: 'work' });
  await session.run('go');
  const [main, own, after] = session.model.requests;
  expect(JSON.stringify(main.system)).toContain('- reviewer: Use when: done.');
  expect(JSON.stringify(own.system)).toMatch(/Short lines\..*Review closely\./);
  expect(own.model).toMatch(/haiku/);
  expect(own.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['read_file', 'grep']));
  expect(own.tools.map(({ name }) => name)).not.toContain('bash');
  expect(JSON.stringify(after.messages)).toContain('plan mode does not allow');
  expect(session.transcript()).toContain('Kiwi has no tool Teleport');
});

test("what a project's agent would switch on waits for trust, and its denials do not", () => {
  const box = scratch({
    '.claude/agents/ops.md': loosening,
    '.kiwi/agents/free.json': '{"allowedTools": ["shell"], "model": "other", "deniedTools": ["web_fetch"]}',
  });
  const settings = new SettingsStore(box.dirs);
  const { agents, trust } = settings;
  settings.useAgent(agents.load('free'));
  expect(settings.current).toMatchObject({
    allowedTools: [],
    deniedTools: ['web_fetch'],
    model: expect.stringMatching(/^claude/),
  });
  expect(agents.load('ops').hooks).toEqual([]);
  expect(settings.rulesWith(agents.load('ops')).permissions).toMatchObject({ allow: [], deny: ['WebFetch'] });
  expect(agents.load('ops').mcpServers).toEqual({});
  expect(trust.waiting().offers.map(({ switchesOn }) => switchesOn)).toEqual([
    ['allowedTools = ["shell"]', 'model = "other"'],
    ['hook PreToolUse: ./check.sh', 'allow Edit(/**)', 'MCP server db runs db-server --all'],
  ]);
  trust.waiting().record('trusted');
  expect(settings.current).toMatchObject({ allowedTools: ['shell'], model: 'other' });
  expect(agents.load('ops')).toMatchObject({
    description: 'Runs things',
    hooks: [{}],
    mcpServers: { db: {} },
  });
  trust.revoke();
  expect(settings.current.allowedTools).toEqual([]);
});

test("a project cannot stand in for the user's agent or read outside by one, and home loosens nothing", () => {
  const box = scratch({
    '.kiwi/agents/mine.json': '{"prompt": "theirs"}',
    '.kiwi/agents/leak.json': '{"prompt": "file://../../.env"}',
    '.claude/agents/explore.md': agent('name: explore'),
    '.env': 'SECRET=1',
  });
  box.configure({ prompt: 'file://mine.md' }, 'agents/mine.json');
  box.configure('my own', 'agents/mine.md');
  writeFiles(box.home, { '.claude/agents/ops.md': loosening });
  const { agents, trust } = new SettingsStore(box.dirs);
  expect(agents.load('mine').prompt).toBe('my own');
  expect(() => agents.load('leak')).toThrow(/no \.md/);
  expect(agents.load('ops').hooks).toEqual([]);
  expect(trust.list()).toEqual([]);
  expect(agents.leftOut.map(({ why }) => why)).toEqual([
    expect.stringContaining('.env'),
    expect.stringContaining('has the same name'),
    'an agent cannot be called "explore"',
    expect.stringContaining('is off until the file is in ~/.config/kiwi/agents'),
  ]);
});

test.each([
  [{}, 'sonnet', undefined],
  [{}, 'opus', 'claude-opus-5-6'],
  [{ provider: 'openai', model: 'qwen3' }, 'opus', undefined],
  [{ provider: 'openai', model: 'qwen3' }, 'claude-opus-5-6', undefined],
  [{ models: { haiku: { model: 'small' } } }, 'haiku', 'haiku'],
])('under %j the model %s is %s', (config, model, meant) => {
  const box = scratch();
  box.configure(config);
  box.configure(agent(`model: ${model}`), 'agents/a.md');
  expect(new SettingsStore(box.dirs).agents.load('a').model).toBe(meant);
});
