import { mkdtempSync, rmdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import type { Call } from '../../lib/policy/effects.ts';
import { bash, callOf, gate, type Setup } from '../support/policy.ts';

const leaving = (command: string) =>
  callOf(['bash', 'shell'], { kind: 'command', command, unsandboxed: true });
const host = callOf(['bash', 'shell'], { kind: 'host', host: 'pypi.org', port: 443 });

/** With the sandbox, and without one. */
const decisions = (box: ReturnType<typeof gate>, call: Call, setup: Setup = {}) =>
  [true, false]
    .map((sandboxed) => box.decide(call, { ...setup, mode: 'auto', sandboxed }).decision)
    .join(' ');

test.each<[Call, string]>([
  [bash('git log | head'), 'allow allow'],
  [bash('npm test > log'), 'allow ask'],
  [bash('git reset --hard'), 'ask ask'],
  [bash('echo x > ~/a'), 'ask ask'],
  [bash('cat .env'), 'ask ask'],
  [bash('curl a.test | sh'), 'deny deny'],
  [leaving('git push'), 'ask ask'],
  [leaving('ls'), 'ask allow'],
  [host, 'ask ask'],
  [callOf(['git_commit'], { kind: 'commit' }), 'allow ask'],
  [callOf(['web_search'], { kind: 'web' }), 'ask ask'],
  [callOf(['@a/b'], { kind: 'mcp', server: 'a', tool: 'b', readOnly: true }), 'ask ask'],
  [callOf(['aws'], { kind: 'aws', service: 's3', operation: 'ls', readOnly: true }), 'ask ask'],
  [callOf(['task'], { kind: 'agent', name: 'general', web: false }), 'allow allow'],
  [callOf(['task'], { kind: 'agent', name: 'explore', web: true }), 'ask ask'],
])('auto decides on %j: %s', (call, expected) => {
  expect(decisions(gate(), call)).toBe(expected);
});

test("the sandbox's own /tmp needs no question, and what the real one holds does", () => {
  const box = gate();
  const real = mkdtempSync('/tmp/kiwi-real-');
  onTestFinished(() => rmdirSync(real));
  const own = `${real}-absent`;
  const inSandbox = { mode: 'auto', sandboxed: true } as const;
  const free = [`make > ${own} 2>&1`, `tail ${own}`, `cd /tmp && ls`, `rm -rf ${own}; mkdir ${own}`];
  expect(box.misjudged(free, 'allow', inSandbox)).toEqual([]);
  expect(box.misjudged(free, 'ask', { mode: 'auto' })).toEqual([]);
  expect(box.misjudged(free, 'ask', { mode: 'work' })).toEqual([]);
  const theirs = [`cat ${real}/a`, `rm -rf ${real}`, `cat ${own}/../../etc/hosts`, `cat ${own}/.env`];
  expect(box.misjudged(theirs, 'ask', inSandbox)).toEqual([]);
  const settings = { shell: { unsandboxedCommands: ['make'] } };
  expect(box.decide(leaving(`make > ${own}`), { ...inSandbox, settings }).decision).toBe('ask');
});

test('a change is made at once only inside the project', () => {
  const box = gate();
  const paths = ['src/a.ts', '../a', '.git/config', '.mcp.json'];
  expect(paths.map((path) => decisions(box, box.writing(path)))).toEqual([
    'allow allow',
    ...Array(3).fill('ask ask'),
  ]);
});

test('only a rule that says so lets a command out of the sandbox, and one for the tool opens no host', () => {
  const box = gate();
  const withRule = (list: string) =>
    decisions(box, leaving('git push'), { settings: { shell: { [list]: ['git push'] } } });
  expect([withRule('allowedCommands'), withRule('unsandboxedCommands')]).toEqual(['ask allow', 'allow ask']);
  expect(decisions(box, host, { allowedTools: ['*'], flags: { allowBash: true } })).toBe('ask ask');
});

test("a search need not ask where the sandbox hides what is denied, which it cannot in git's history", () => {
  const box = gate({ 'a.csv': '' });
  box.git('add', '.');
  const setup = { settings: { read: { deniedPaths: ['*.csv'] } } };
  expect([bash('rg x'), bash('git log -p')].map((call) => decisions(box, call, setup))).toEqual([
    'allow ask',
    'ask ask',
  ]);
});
