import { expect, test } from 'vitest';
import { namesTool } from '../../lib/policy/gate.ts';
import { bash, callOf, gate } from '../support/policy.ts';

const web = (url?: string) => callOf([url ? 'web_fetch' : 'web_search'], { kind: 'web', url });
const mcp = (readOnly: boolean) =>
  callOf(['@git/log', 'git::log', 'git__log', '@git'], { kind: 'mcp', server: 'git', tool: 'log', readOnly });
const aws = (readOnly: boolean, service = 's3') =>
  callOf(['aws', 'use_aws'], { kind: 'aws', service, operation: 'op', readOnly });
const agent = (name: string, web = false) => callOf(['task'], { kind: 'agent', name, web });
const commit = callOf(['git_commit'], { kind: 'commit' });
const personal = callOf(['remember'], { kind: 'personal', what: 'remembering something for every project' });

/** Each row of the mode table, and the narrow flag or `†` that belongs to it. */
function table({ reading, writing, home }: ReturnType<typeof gate>) {
  return [
    [reading('src/a.ts'), 'allow allow allow'],
    [reading(`${home}/.local/state/kiwi/spill/1.txt`), 'allow allow allow'],
    [reading('.env.example'), 'allow allow allow'],
    [reading('../other.txt'), 'ask ask ask'],
    [reading('.env'), 'ask ask ask', '†'],
    [writing('src/new/b.ts'), 'deny ask allow', 'allowWrites'],
    [writing('../other.txt'), 'deny ask ask'],
    [writing('.git/config'), 'deny ask ask', '†'],
    [writing(`${home}/.config/kiwi/config.json`), 'deny ask ask', '†'],
    [personal, 'ask ask ask'],
    [bash('git status'), 'allow ask allow', 'allowBash'],
    [bash('npm test'), 'deny ask allow', 'allowBash'],
    [commit, 'deny ask allow', 'allowBash'],
    [bash('git push --force'), 'deny ask ask', 'allowBash'],
    [web(), 'allow ask allow'],
    [web('https://example.com'), 'allow ask allow'],
    [mcp(true), 'ask ask allow'],
    [mcp(false), 'deny ask allow'],
    [aws(true), 'ask ask allow'],
    [aws(false), 'deny ask ask'],
    [agent('explore'), 'allow allow allow'],
    [agent('explore', true), 'allow ask allow'],
    [agent('general'), 'allow ask allow'],
    [callOf(['todo_write']), 'allow allow allow'],
  ] as const;
}

test('every cell of the mode table, alone and under each flag and allowedTools', () => {
  const box = gate();
  for (const [call, row, mark] of table(box)) {
    const label = JSON.stringify(call);
    const lifted = row.replaceAll('ask', 'allow');
    expect(box.row(call), label).toBe(row);
    expect(box.row(call, { flags: { yolo: true } }), label).toBe(lifted);
    expect(box.row(call, { allowedTools: ['*'] }), label).toBe(mark === '†' ? row : lifted);
    for (const flag of ['allowWrites', 'allowBash']) {
      expect(box.row(call, { flags: { [flag]: true } }), `${flag} ${label}`).toBe(
        mark === flag ? lifted : row,
      );
    }
    const off = { switchedOff: new Set(call.names), flags: { yolo: true }, allowedTools: ['*'] };
    expect(box.row(call, off), label).toBe('deny deny deny');
  }
});

test('the first that applies decides, and is the one named', () => {
  const box = gate();
  const reason = (command: string, mode: 'plan' | 'ask') =>
    box.decide(bash(command), {
      mode,
      flags: { yolo: true },
      settings: { shell: { allowedCommands: ['rm .*', 'make'], deniedCommands: ['rm .*'] } },
    }).reason;
  expect(reason('rm -rf /', 'plan')).toBe('recursive removal of / is blocked in every mode');
  expect(reason('make; rm x', 'plan')).toMatch(
    /^the rule "rm \.\*" in toolsSettings.shell.deniedCommands denies running `rm x`/,
  );
  expect(reason('make', 'plan')).toBe('plan mode does not allow running `make` (not known to be read-only)');
  expect(reason('make', 'ask')).toBe(
    'the rule "make" in toolsSettings.shell.allowedCommands allows running `make`',
  );
  expect(reason('npm test', 'ask')).toBe('--yolo allows running `npm test`');
});

test('a question names what matters most first, and the narrowest flag', () => {
  const box = gate();
  expect(box.decide(bash('a; b; c; d; git push -f')).reason).toBe(
    'ask mode asks before running `git push -f` (it force-pushes), running `a`, running `b` and 2 more',
  );
  const calls = [box.writing('a'), bash('make'), bash('make > log'), box.writing('../a'), web()];
  expect(calls.map((call) => box.decide(call).flag)).toEqual([
    '--allow-writes',
    '--allow-bash',
    '--allow-bash --allow-writes',
    '--yolo',
    '--yolo',
  ]);
});

test('explore never asks and never changes anything', () => {
  const box = gate();
  const explore = { web: false };
  const anything = {
    explore,
    flags: { yolo: true },
    allowedTools: ['*'],
    settings: { shell: { allowedCommands: ['.*'] } },
  };
  for (const [call, row] of table(box)) {
    expect(box.row(call, { explore })).not.toContain('ask');
    if (row.startsWith('deny') || call === personal) expect(box.row(call, anything)).toBe('deny deny deny');
  }
  expect(box.row(bash('git log | head'), { explore })).toBe('allow allow allow');
  expect(box.row(bash('ls > list'), anything)).toBe('deny deny deny');
  expect(box.row(bash('cat .env'), { explore })).toBe('deny deny deny');
  expect(box.row(web(), { explore })).toBe('allow deny allow');
  expect(box.row(web(), { explore: { web: true } })).toBe('allow allow allow');
});

test('git_diff is refused what another tool would ask about', () => {
  const box = gate();
  const diff = (path: string) => callOf(['git_diff'], { kind: 'read', path: box.path(path), search: true });
  expect([box.row(diff('.')), box.row(diff('.env'))]).toEqual(['allow allow allow', 'deny deny deny']);
});

test('web rules are anchored, see the real address, and blocked wins', () => {
  const box = gate();
  const web_fetch = {
    trusted: ['https://docs\\.rs(/.*)?', 'https://a\\.dev', 'https://b\\.dev:.*'],
    blocked: ['https://docs\\.rs/private.*'],
  };
  const decide = (url: string) => box.decide(web(url), { settings: { web_fetch } }).decision;
  for (const url of ['https://docs.rs/x', 'HTTPS://DOCS.RS', 'https://a.dev'])
    expect(decide(url), url).toBe('allow');
  for (const url of [
    'https://docs.rs.example.com/',
    'https://b.dev:x@example.com/',
    'https://a.dev/x',
    'nonsense',
  ])
    expect(decide(url), url).toBe('ask');
  for (const url of [
    'https://docs.rs/x/../private',
    'https://me@docs.rs.:443/private',
    'https://docs.rs/%70rivate',
  ])
    expect(decide(url), url).toBe('deny');
});

test('AWS rules bind the tool, and deniedServices the command too', () => {
  const box = gate();
  const settings = {
    aws: { allowedServices: ['ec2', 's3'], deniedServices: ['s3'], autoAllowReadonly: true },
  };
  const calls = [
    aws(true, 's3api'),
    bash('aws --region x s3 ls'),
    aws(false, 'ec2'),
    aws(true, 'iam'),
    aws(false, 'iam'),
  ];
  expect(calls.map((call) => box.row(call, { settings }))).toEqual([
    'deny deny deny',
    'deny deny deny',
    'deny allow allow',
    'allow allow allow',
    'deny ask ask',
  ]);
});

test('availableAgents limits which agents start, and trustedAgents which start unasked', () => {
  const box = gate();
  const settings = {
    subagent: { availableAgents: ['review-*', 'general'], trustedAgents: ['review-?', 'other'] },
  };
  const names = ['review-a', 'review-ab', 'general', 'other', 'explore'];
  expect(names.map((name) => box.decide(agent(name), { settings }).decision).join(' ')).toBe(
    'allow ask ask deny deny',
  );
});

test.each([
  [
    ['edit_file', 'write'],
    ['edit_file', 'write', 'fs_write', '*_file', 'edit_fil?', '@builtin', '*'],
    ['edit', 'write_file', '@git', '@*/*'],
  ],
  [
    mcp(true).names,
    ['@git', '@git/log', '@git/l*', '@g?t', 'git::*', '*'],
    ['git_*', 'log', '@gi', '@builtin', '@git/lo'],
  ],
])('the patterns that name %j', (names, naming, others) => {
  expect([...naming, ...others].filter((pattern) => namesTool(pattern, names))).toEqual(naming);
});
