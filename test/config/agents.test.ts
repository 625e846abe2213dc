import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SettingsStore } from '../../lib/config/settings.ts';
import { repository, scratch } from '../support/scratch.ts';

const agentsIn = (project: string) => new SettingsStore({ cwd: project, project }).agents;
const loadAgent = (name: string, project: string) => agentsIn(project).load(name);

test('a Kiro CLI file loads as it is, and what is not acted on is named', () => {
  const box = scratch();
  box.configure(
    readFileSync(join(repository, 'test/fixtures/settings/kiro-agent.json'), 'utf8'),
    'agents/review.json',
  );
  box.configure('\uFEFFBe exact.', 'agents/prompts/review.md');
  const agent = loadAgent('review', box.project);
  expect(agent).toMatchObject({
    name: 'reviewer',
    prompt: 'Be exact.',
    tools: ['fs_read', 'execute_bash', '@git'],
    mcpServers: { git: { command: 'git-mcp' } },
  });
  expect(new SettingsStore(box.dirs).rulesWith(agent)).toMatchObject({
    allowedTools: ['fs_read', '@git/git_status'],
    toolsSettings: {
      write: { allowedPaths: ['src/**'], deniedPaths: ['src/generated'] },
      shell: { deniedCommands: ['git push.*'], autoAllowReadonly: true },
      aws: { deniedServices: ['iam'] },
      '@git/git_status': { git_user: '$GIT_USER' },
    },
  });
  expect(agent.model).toBeUndefined();
  expect(agent.warnings).toEqual([`${agent.path}: Kiwi does not act on toolAliases, useLegacyMcpJson.`]);
});

test('an agent file cannot set the mode, the server or a program', () => {
  const box = scratch({
    'a.json': '{"mode": "work", "baseUrl": "http://example.com", "diffTool": "x", "tools": []}',
  });
  const agent = loadAgent('./a.json', box.project);
  expect([agent.name, agent.tools, [...agent.values]]).toEqual(['a', [], []]);
  expect(agent.warnings.join()).toContain('mode, baseUrl, diffTool');
});

test.each([
  ['{"tools": "read"}', /a\.json: tools must be a list/],
  ['{"tools": ""}', /a\.json: tools must be a list/],
  [
    '{"toolsSettings": {"fs_read": {"deniedPaths": "x"}}}',
    /a\.json: toolsSettings\.fs_read\.deniedPaths must be/,
  ],
  ['{"prompt": "file://gone.md"}', /prompt names .*gone\.md/],
  ['', /is empty/],
])('a wrong file is refused: %s', (content, message) => {
  expect(() => loadAgent('a.json', scratch({ 'a.json': content }).project)).toThrow(message);
});

test('a name never means a loose file in the project', () => {
  const box = scratch({ 'ops.json': '{}', ops: '{}' });
  box.configure({ description: 'Writes docs' }, 'agents/docs.json');
  box.configure('{', 'agents/broken.json');
  expect(() => loadAgent('ops', box.project)).toThrow(/no agent "ops".*There are: broken, docs/);
  expect(agentsIn(box.project).list()).toEqual([
    { name: 'broken', description: expect.stringContaining('not valid JSON') },
    { name: 'docs', description: 'Writes docs' },
  ]);
});
