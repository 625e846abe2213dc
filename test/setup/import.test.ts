import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAgentFile } from '../../lib/config/agents.ts';
import { SettingsStore } from '../../lib/config/settings.ts';
import { kiwi } from '../support/kiwi.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

const HOME = {
  '.claude/settings.json': JSON.stringify({
    permissions: { allow: ['Bash(make:*)'], deny: ['Read(~/.aws/**)'], defaultMode: 'bypassPermissions' },
    hooks: {
      PostToolUse: [
        {
          matcher: 'Edit',
          hooks: [
            { type: 'command', command: 'fmt', timeout: 9 },
            { type: 'prompt', prompt: 'Good?' },
          ],
        },
      ],
    },
  }),
  '.claude.json': JSON.stringify({
    mcpServers: { docs: { command: 'docs-server', env: { TOKEN: 'hunter2' } } },
  }),
  '.codex/config.toml': `model = "x"
[mcp_servers.docs]
command = "another"
[mcp_servers.tracker]
url = "https://tracker.test/mcp"
bearer_token_env_var = "TRACKER"
disabled_tools = ["purge"]
`,
  '.codex/rules/default.rules': `prefix_rule(pattern=["cargo", "test"], decision="allow")
# prefix_rule(pattern=["rm"])
prefix_rule(
    pattern = ['git', ["push", "reset"],],
    decision = "prompt",
    justification = "it is hard (or impossible) to undo, decision = 'allow'",
)
prefix_rule(pattern=["ls", "*"])
prefix_rule(pattern=["sudo"], decision=LEVEL)
`,
  '.cursor/cli-config.json':
    '{"permissions": {"allow": ["Shell(npm:install*)", "Mcp(docs:*)"], "deny": ["Write(**/*.key)"]}}',
  '.cursor/mcp.json': '{"mcpServers": ',
  '.kiro/settings/mcp.json': '{"mcpServers": {"time": {"command": "time-server", "autoApprove": ["now"]}}}',
  '.kiro/agents/ops.json':
    '{"prompt": "file://./ops.md", "allowedTools": ["fs_read"], "hooks": {"stop": [{"command": "bell"}]}}',
  '.kiro/agents/ops.md': 'Keep it running.',
};

test('it shows what it would copy, copies only on a yes, and copies nothing twice', async () => {
  const box = scratch();
  writeFiles(box.home, HOME);
  box.configure('{ // mine\n  "hooks": {"PostToolUse": [{"hooks": [{"command": "log"}]}]} }');
  const own = (name: string) => join(box.home, '.config/kiwi', name);

  const { stdout } = await kiwi(box, ['settings', 'import']);
  for (const line of [
    'hook PostToolUse (Edit): fmt',
    'server docs: docs-server (with TOKEN)',
    'left out: the server docs: Kiwi has another of that name',
    'left out: hooks.PostToolUse: Kiwi runs only commands',
    'left out: prefix_rule(pattern=["ls", "*"])',
    'mcp.json:1:16: not valid JSON',
    'hook Stop: bell',
    'Nothing was copied',
  ])
    expect(stdout).toContain(line);
  expect(stdout).not.toContain('hunter2');
  expect((await kiwi(box, ['settings', 'import', '--yes'], { env: { KIWI_COMMAND: '1' } })).exitCode).toBe(2);
  expect(existsSync(own('mcp.json'))).toBe(false);

  await kiwi(box, ['settings', 'import'], { input: 'y\n' });
  const store = new SettingsStore(box.dirs);
  expect([store.warnings, store.current.mode]).toEqual([[], 'ask']);
  expect(store.current.permissions).toEqual({
    allow: ['Bash(make:*)', 'Bash(cargo test *)', 'Bash(npm install*)', 'mcp__docs__*', 'mcp__time__now'],
    ask: ['Bash(git push *)', 'Bash(git reset *)'],
    deny: ['Read(~/.aws/**)', 'mcp__tracker__purge', 'Edit(**/*.key)'],
  });
  expect(store.hooks()).toMatchObject([{ command: 'log' }, { command: 'fmt', matcher: 'Edit', timeout: 9 }]);
  expect(readFileSync(own('config.json'), 'utf8')).toContain('// mine');
  expect(JSON.parse(readFileSync(own('mcp.json'), 'utf8'))).toEqual({
    docs: { command: 'docs-server', env: { TOKEN: 'hunter2' } },
    tracker: { url: 'https://tracker.test/mcp', headers: { Authorization: `Bearer \${TRACKER}` } },
    time: { command: 'time-server' },
  });
  expect(statSync(own('mcp.json')).mode & 0o777).toBe(0o600);
  expect(readAgentFile(own('agents/ops.json')).prompt).toBe('Keep it running.');
  expect((await kiwi(box, ['settings', 'import'])).stdout).toContain('nothing new to copy');
});
