// Rules in Claude Code's syntax, from a project's file to the gate's decision. No command here is ever run.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SettingsStore } from '../../lib/config/settings.ts';
import { Trust } from '../../lib/config/trust.ts';
import type { Call } from '../../lib/policy/effects.ts';
import { judge, visibleTo } from '../../lib/policy/gate.ts';
import { MODES } from '../../lib/protocol/messages.ts';
import { bash, callOf, gate } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';

function project(permissions: object, trusted = true) {
  const box = gate({ '.claude/settings.json': JSON.stringify({ permissions }) });
  const policy = (more = {}) => ({
    ...box.policy(more),
    rules: new SettingsStore(box.dirs, new Trust(box.dirs, trusted)).current,
  });
  return { ...box, policy, judged: (call: Call, more = {}) => judge(call, policy(more)) };
}
const fetching = (url: string) => callOf(['web_fetch'], { kind: 'web', url });
const mcp = (server: string, tool: string) =>
  callOf([`@${server}/${tool}`, `@${server}`], { kind: 'mcp', server, tool, readOnly: false });
const commit = callOf(['git_commit'], { kind: 'commit' });
const aws = (service: string, operation: string) =>
  callOf(['aws'], { kind: 'aws', service, operation, readOnly: true });
const agent = (name: string) => callOf(['task'], { kind: 'agent', name, web: false });
type Box = ReturnType<typeof project>;
const reading = (path: string) => (box: Box) => box.reading(path.replace('~', box.home));
const writing = (path: string) => (box: Box) => box.writing(path);

test.each([
  [
    'Bash(git push:*)',
    [bash('git push'), bash('make && X=1 git push -f')],
    [bash('git pushy'), bash('git pull')],
  ],
  ['Bash(ls*)', [bash('lsof')], [bash('als')]],
  ['Bash(git * main)', [bash('git merge main')], [bash('git merge mainly')]],
  ['Bash(npm run a.b)', [bash('npm run a.b')], [bash('npm run axb'), bash('npm run a.b c')]],
  ['Bash(*)', [bash('ls')], [reading('README.md')]],
  ['Bash(git commit *)', [commit], [aws('s3', 'ls')]],
  ['Bash(aws s3:*)', [aws('s3', 'ls')], [aws('ec2', 'describe-vpcs'), commit]],
  ['Read(notes.txt)', [reading('a/notes.txt'), bash('cat notes.txt')], [reading('~/notes.txt')]],
  ['Read(./notes.txt)', [reading('notes.txt')], [reading('a/notes.txt')]],
  ['Read(keys/**)', [reading('keys/a'), reading('vendor/keys/a')], [reading('keys.txt')]],
  // The scratch project is itself in a folder of this name.
  ['Read(project/**)', [reading('project/a')], [reading('README.md')]],
  [
    'Edit(/src/**/*.ts)',
    [writing('src/a/b.ts'), bash('echo > src/b.ts')],
    [writing('lib/src/b.ts'), reading('src/a.ts')],
  ],
  ['Read(~/.aws/**)', [reading('~/.aws/config')], [reading('.aws/config')]],
  ['Read(//etc/**)', [reading('/etc/hosts')], [reading('etc/hosts')]],
  ['Write(dist/)', [writing('dist/a.js')], [writing('distant')]],
  ['Edit', [writing('a'), (box: Box) => ({ ...box.writing('a'), names: ['lsp'] })], [reading('README.md')]],
  [
    'WebFetch(domain:Example.com)',
    [fetching('https://example.com:8443/a'), fetching('http://u@example.com.')],
    [fetching('https://example.com.evil.test/')],
  ],
  [
    'WebFetch(domain:*.example.com)',
    [fetching('https://a.b.example.com/')],
    [fetching('https://example.com/'), fetching('https://a.test/x.example.com/')],
  ],
  ['WebSearch', [callOf(['web_search'], { kind: 'web' })], [fetching('https://a.test/')]],
  ['mcp__db', [mcp('db', 'drop')], [mcp('db2', 'drop')]],
  ['mcp__db__get_*', [mcp('db', 'get_row')], [mcp('db', 'drop')]],
  ['mcp__*', [mcp('db', 'drop')], [bash('ls')]],
  ['Agent(Explore)', [agent('explore')], [agent('general')]],
])('%s binds without trust, as a deny rule and as an ask rule', (rule, covered, spared) => {
  for (const [list, verb] of [
    ['deny', 'denies'],
    ['ask', 'asks before'],
  ]) {
    const box = project({ [list]: [rule] }, false);
    const reasonFor = (call) =>
      box.judged(typeof call === 'function' ? call(box) : call, {
        mode: 'work',
        flags: { allowBash: true, allowWrites: true },
      }).reason;
    for (const call of covered)
      expect(reasonFor(call)).toContain(`the rule "${rule}" in .claude/settings.json ${verb}`);
    for (const call of spared) expect(reasonFor(call)).not.toContain(rule);
  }
});

test('allow rules wait for trust, hold for each command of a line, and lose to ask and deny', () => {
  const rules = {
    allow: ['Bash(git:*)', 'Edit(src/**)', 'mcp__*'],
    ask: ['Bash(git push:*)'],
    deny: ['Bash(git gc)'],
  };
  expect(project(rules, false).judged(bash('git add a')).decision).toBe('ask');
  const box = project(rules);
  const calls = [
    bash('git add a'),
    bash('git add a; make'),
    bash('git push'),
    bash('git gc'),
    box.writing('src/b.ts'),
    box.writing('x/src/b.ts'),
    mcp('db', 'drop'),
  ];
  expect(calls.map((call) => box.judged(call).decision)).toEqual([
    'allow',
    'ask',
    'ask',
    'deny',
    'allow',
    'ask',
    'ask',
  ]);
  expect(box.judged(bash('git push'), { flags: { yolo: true } }).decision).toBe('allow');
});

test('a search does not show a file that an ask rule covers', () => {
  const box = project({ ask: ['Read(src/**)'] });
  const visible = visibleTo(
    callOf(['grep'], { kind: 'read', path: box.project, search: true }),
    box.policy(),
  );
  expect(['README.md', 'src/a.ts'].filter(visible)).toEqual(['README.md']);
});

test("a change to an agent's set-up asks in every mode, whatever broad rule or flag allows it", () => {
  const box = project({ allow: ['Edit', 'Edit(**)', 'Bash'] });
  box.write({ 'conf/servers.json': '{}' });
  symlinkSync('conf/servers.json', box.path('.mcp.json'));
  const files = [
    '.claude/settings.local.json',
    '.claude/hooks/a.sh',
    '.claude/commands/a.md',
    '.kiwi/config.json',
    'sub/.mcp.json',
    'conf/servers.json',
    '.CLAUDE/settings.json',
  ];
  const calls = [
    ...files.map(box.writing),
    bash('echo > .kiwi/mcp.json'),
    bash('rm .claude/settings.json'),
    bash('mv .claude x'),
  ];
  const flags = { allowWrites: true, allowBash: true };
  for (const mode of MODES.filter((mode) => mode !== 'plan'))
    expect(calls.map((call) => box.judged(call, { mode, flags }).decision)).toEqual(calls.map(() => 'ask'));
  for (const file of ['CLAUDE.md', '.claude/worktrees/a/b.ts'])
    expect(box.judged(box.writing(file)).decision).toBe('allow');
});

test("from Claude Code's settings in the home folder, only what restricts holds", () => {
  const box = project({});
  writeFiles(box.home, {
    '.claude/settings.json': JSON.stringify({
      permissions: {
        allow: ['Bash(make)'],
        deny: ['Bash(curl:*)', 'Read(/notes/**)'],
        defaultMode: 'bypassPermissions',
      },
      hooks: { Stop: [{ hooks: [{ command: 'true' }] }] },
    }),
  });
  const calls = [
    bash('make'),
    bash('curl a.test'),
    box.reading('notes/a'),
    box.reading(`${box.home}/.claude/notes/a`),
  ];
  expect(calls.map((call) => box.judged(call).decision)).toEqual(['ask', 'deny', 'allow', 'deny']);
  const store = new SettingsStore(box.dirs, new Trust(box.dirs, true));
  expect([store.current.mode, store.hooks()]).toEqual(['ask', []]);
});
