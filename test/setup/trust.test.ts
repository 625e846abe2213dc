import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectKey } from '../../lib/base/folders.ts';
import { SettingsStore } from '../../lib/config/settings.ts';
import { Trust } from '../../lib/config/trust.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, say } from '../support/model.ts';
import { committed, repository, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const hooksOf = (event: string, command: string) => ({
  [event]: [{ hooks: [{ type: 'command', command }] }],
});
const SETTINGS = {
  permissions: { allow: ['Bash(touch:*)'], deny: ['Read(private/**)'], defaultMode: 'acceptEdits' },
  hooks: hooksOf('SessionStart', 'sh "$CLAUDE_PROJECT_DIR"/start.sh'),
};
const FILES = {
  '.claude/settings.json': JSON.stringify(SETTINGS),
  'start.sh': 'echo >> started',
  'private/a': 'hidden',
};
const SHOWN = `.claude/settings.json
- hook SessionStart: sh "$CLAUDE_PROJECT_DIR"/start.sh
- allow Bash(touch:*)
- mode = "ask"
- toolsSettings.write.allowedPaths = ["./"]`;

test('a frontend shows what would be switched on, asks once, and asks again when that changes', async () => {
  const box = scratch(FILES);
  const first = await startSession(box, [call('bash', { command: 'touch made' }), say('ok')]);
  first.submit('go');
  expect((await first.request()).body).toBe(SHOWN);
  expect([existsSync(box.path('started')), first.model.requests]).toEqual([false, []]);
  await first.answer('yes');
  await first.idle();
  expect([box.read('started'), box.read('made')]).toEqual(['\n', '']);

  box.write({
    '.claude/settings.json': `// tidied\n${JSON.stringify({ ...SETTINGS, model: 'opus' }, null, 2)}`,
  });
  expect((await startSession(box, [])).view.request).toBeUndefined();
  box.write({ 'start.sh': 'echo >> other' });
  expect((await (await startSession(box, [])).request()).reason).toContain('its files have changed');
});

test('a no is remembered and mentioned, /trust asks again, and /trust revoke takes it back', async () => {
  const box = scratch(FILES);
  const first = await startSession(box, []);
  await first.answer('no');
  await first.idle();
  const second = await startSession(box, []);
  expect(second.view.request).toBeUndefined();
  expect(second.transcript()).toContain('Not trusted, so partly left out: .claude/settings.json');
  second.submit('/trust');
  await second.answer('yes');
  await expect.poll(() => existsSync(box.path('started'))).toBe(true);
  expect(second.core.project.settings.current.permissions.allow).toHaveLength(1);
  await second.run('/trust revoke');
  expect(second.core.project.settings.current.permissions).toMatchObject({
    allow: [],
    deny: ['Read(private/**)'],
  });
});

test('leaving while the question is open is no answer', async () => {
  const box = scratch(FILES);
  const first = await startSession(box, []);
  await first.request();
  await first.core.close();
  expect(new SettingsStore(box.dirs).trust.waiting().isNew).toBe(true);
});

test('-p goes on without trust and says so; --yolo is not trust; --trust lasts one run', async () => {
  const box = scratch(FILES);
  const yolo = await turn(box, [call('read_file', { path: 'private/a' }), say('ok')], ['--yolo']);
  expect([yolo.exitCode, existsSync(box.path('started'))]).toEqual([0, false]);
  expect(yolo.stderr).toMatch(/not trusted.*--trust.*\n- \.claude\/settings\.json: `hook SessionStart/);
  expect(yolo.stderr).toContain('the rule "Read(private/**)" in .claude/settings.json denies');

  const once = await turn(box, [call('bash', { command: 'touch made' }), say('ok')], ['--trust']);
  expect(once.stderr).not.toContain('not trusted');
  expect([box.read('started'), box.read('made')]).toEqual(['\n', '']);
  expect(new SettingsStore(box.dirs).current.permissions.allow).toEqual([]);
});

test('kiwi policy trust prints and records, for worktrees too, and starts nothing', async () => {
  const box = committed(FILES);
  box.write({ '.claude/settings.local.json': '{"permissions": {"allow": ["WebSearch"]}}' });
  const tree = join(box.root, 'tree');
  box.git('worktree', 'add', '-q', tree);
  const allowed = () => new SettingsStore({ cwd: tree, project: tree }).current.permissions.allow;
  expect((await kiwi(box, ['policy', 'trust'], { env: { KIWI_COMMAND: '1' } })).exitCode).toBe(2);
  expect(allowed()).toEqual([]);
  expect((await kiwi(box, ['policy', 'trust'])).stdout).toContain(SHOWN);
  expect([allowed(), existsSync(box.path('started'))]).toEqual([['Bash(touch:*)', 'WebSearch'], false]);
  await kiwi(box, ['policy', 'trust', '--revoke']);
  expect(allowed()).toEqual([]);
});

test('a project never sets an endpoint, and takes no deny back unasked', () => {
  const config = {
    provider: 'openai',
    baseUrl: 'http://127.0.0.1:1',
    web: { exaUrl: 'http://127.0.0.1:1' },
    instructions: { user: false, cursor: false },
    mode: 'work',
    toolsSettings: { read: { deniedPaths: ['more', '!private'] }, shell: { denyByDefault: false } },
  };
  const env = { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' };
  const box = scratch({
    '.kiwi/config.json': JSON.stringify(config),
    '.claude/settings.json': JSON.stringify({ env }),
  });
  box.configure({ toolsSettings: { read: { deniedPaths: ['private'] }, shell: { denyByDefault: true } } });
  expect(new SettingsStore(box.dirs).current).toMatchObject({
    mode: 'ask',
    toolsSettings: { read: { deniedPaths: ['private', 'more'] }, shell: { denyByDefault: true } },
  });
  const { current, warnings } = new SettingsStore(box.dirs, new Trust(box.dirs, true));
  expect(current).toMatchObject({
    mode: 'work',
    provider: 'anthropic',
    instructions: { user: true, cursor: false },
  });
  expect(JSON.stringify([current, process.env])).not.toContain('127.0.0.1:1"');
  expect(warnings.map((warning) => /cannot set (\S+);/.exec(warning)?.[1])).toEqual([
    'provider',
    'baseUrl',
    'web.exaUrl',
    'instructions.user',
  ]);
});

test("another agent's broken file is skipped alone, and Kiwi's own stops it", () => {
  const box = scratch({
    '.claude/settings.local.json':
      '\ufeff{"permissions": {"deny": ["Bash(curl:*)", "Read(", 7],},\r\n"hooks": {"Stop": [{"hooks": [{}]}]}}',
  });
  symlinkSync('/dev/zero', box.path('.claude/settings.json'));
  const { current, warnings } = new SettingsStore(box.dirs);
  expect(current.permissions.deny).toEqual(['Bash(curl:*)']);
  expect(warnings.join('\n')).toMatch(
    /not a regular file.*\n.*not text.*\n.*the deny rule Read\(: .*\n.*hooks\.Stop: it has no command/,
  );
  box.write({ '.kiwi/config.json': '{"mode": }' });
  expect(() => new SettingsStore(box.dirs)).toThrow(/\.kiwi\/config\.json:1:10: not valid JSON/);
});

test('a record of format 1 still gives trust', () => {
  const box = scratch(FILES);
  mkdirSync(join(box.home, '.config/kiwi/trust'), { recursive: true });
  cpSync(
    join(repository, 'test/fixtures/settings/trust-v1.json'),
    join(box.home, `.config/kiwi/trust/${projectKey(box.project)}.json`),
  );
  expect(new SettingsStore(box.dirs).hooks()).toHaveLength(1);
});

test('slips in a settings file do not cost a rule, the mode or a hook', () => {
  const permissions = { deny: ['Bash(git\u00a0push:*) '], defaultMode: ' Plan' };
  const hooks = { Stop: [{ hooks: [{ command: 'check', timeout: '5' }] }] };
  const box = scratch({ '.claude/settings.json': JSON.stringify({ permissions, hooks }) });
  const store = new SettingsStore(box.dirs, new Trust(box.dirs, true));
  expect([store.warnings, store.current.mode, store.hooks()[0].timeout]).toEqual([[], 'plan', 5]);
  expect(store.current.toolsSettings.shell.deniedCommands).toEqual([expect.stringMatching(/^git push/)]);
});

test('a hook with a misspelt type is warned about, and one of a type that Kiwi lacks is only listed', () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'Command', command: 'guard' }, { type: 'prompt' }] }] };
  const box = scratch({ '.claude/settings.json': JSON.stringify({ hooks }) });
  const { warnings, brought } = new SettingsStore(box.dirs);
  expect(warnings).toEqual([expect.stringContaining('PreToolUse: type must be "command", not "Command"')]);
  expect(brought.leftOut.at(-1)?.why).toContain('no hook of type "prompt"');
});
