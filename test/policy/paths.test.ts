import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { visibleTo } from '../../lib/policy/gate.ts';
import { callOf, gate } from '../support/policy.ts';

const denying = (...deniedPaths: string[]) => ({
  settings: { read: { deniedPaths } },
  flags: { yolo: true },
});

test.each([
  ['private', ['private', 'private/a/b', 'src/private/a', '../private'], ['private2', 'a.private']],
  ['*.log', ['a.log', 'src/.b.log', 'a.log/x', 'odd\nname/a.log'], ['a.logs']],
  ['./build/', ['build', 'build/a'], ['src/build']],
  ['/made-up', ['made-up/a', '/made-up'], ['src/made-up']],
  ['src/*.ts', ['src/a.ts'], ['src/deep/a.ts', 'lib/src/a.ts']],
  ['src/**', ['src', 'src/.a/b'], ['srcs']],
  ['**/gen/*.{js,ts}', ['gen/a.js', 'a/gen/b.ts'], ['gen/a.md']],
  ['~/notes', ['../home/notes/a'], ['notes']],
  ['../other', ['../other/a'], ['other']],
  ['app/**/(admin)/a+b', ['app/x/(admin)/a+b'], ['app/x/admin/aab']],
  ['app/[id]', ['app/[id]/page.tsx', 'app/i'], ['app/x']],
])('the pattern %s', (pattern, covered, others) => {
  const box = gate();
  const denied = (path: string) => box.decide(box.reading(path), denying(pattern)).decision === 'deny';
  expect([...covered, ...others].filter(denied)).toEqual(covered);
});

test('a later ! pattern takes an earlier one back', () => {
  const box = gate();
  const rules = denying('*.csv', '!public.csv');
  expect(['a.csv', 'public.csv'].map((path) => box.decide(box.reading(path), rules).decision)).toEqual([
    'deny',
    'allow',
  ]);
});

test('an allow pattern without a start holds only in the project', () => {
  const box = gate();
  const settings = { write: { allowedPaths: ['*.md', '~/notes'] } };
  expect(
    ['doc/a.md', '../a.md', '../home/notes/a'].map((path) => box.row(box.writing(path), { settings })),
  ).toEqual(['deny allow allow', 'deny ask ask', 'deny allow allow']);
});

test('secrets are told from their harmless neighbours', () => {
  const box = gate();
  const secrets = [
    '.env',
    'a/.env.local',
    '.envrc',
    '.ENV',
    'id_rsa',
    'id_ed25519_work',
    'tls/server.key',
    'a.pem',
    '../home/.ssh/deploy',
    '../home/.aws/credentials',
    '../home/.config/kiwi/credentials.json',
    '../home/.config/kiwi/mcp.json',
    ...['a.P8', 'a.p12', 'a.pfx', 'a.ppk', 'a.jks', 'ssh_host_rsa_key', '.gnupg/secring.gpg'],
    ...['.netrc', '.git-credentials', '.pgpass', 'kiwi/mcp-logins/a'],
    '/proc/1/environ',
    '/proc/self/environ',
  ];
  const others = [
    '.env.example',
    '.env.local.sample',
    'env.ts',
    '.env/lib/a.py',
    'id_rsa.pub',
    'public.pem',
    'keys.ts',
    '../home/.ssh/config',
    '../home/.config/kiwi/config.json',
  ];
  const asks = (path: string) => box.decide(box.reading(path), { allowedTools: ['read'] }).decision === 'ask';
  expect([...secrets, ...others].filter(asks)).toEqual(secrets);
});

test.each([
  ['read', '.env', ['.env', './.env', '.env*', '**/.env'], ['.', './', '**', '*', '.*', '/**']],
  ['read', '../home/.ssh/id_rsa', ['~/.ssh/id_rsa', '~/.ssh/id_*'], ['~', '~/**']],
  [
    'read',
    '../home/.config/kiwi/credentials.json',
    ['~/.config/kiwi/credentials.json'],
    ['~/.config/kiwi', '~/**/*.json'],
  ],
  ['write', '.git/hooks/pre-commit', ['.git', './.git/hooks/**'], ['./**', 'hooks', 'pre-commit']],
  ['write', '../home/.config/kiwi/skills/a.md', ['~/.config/kiwi/skills'], ['~/.config', '~/**/*.md']],
])('to %s %s, a rule must name it', (access, path, naming, broad) => {
  const box = gate();
  const call = access === 'read' ? box.reading(path) : box.writing(path);
  const allows = (pattern: string) =>
    box.decide(call, { settings: { [access]: { allowedPaths: [pattern] } } }).decision === 'allow';
  expect([...naming, ...broad].filter(allows)).toEqual(naming);
});

test('a link out of the project asks, and the reason shows where it leads', () => {
  const box = gate({ '../outside/a.txt': '' });
  box.link('out', '../outside');
  box.link('dangling', '../outside/new/b.txt');
  box.link('loop', 'loop');
  const work = { mode: 'work', settings: { write: { allowedPaths: ['./out'] } } } as const;
  expect(box.decide(box.reading('out/a.txt'), work).reason).toBe(
    `work mode asks before reading out/a.txt (really ${box.root}/outside/a.txt, outside the project)`,
  );
  for (const path of ['dangling', 'out/not/yet/there'])
    expect(box.decide(box.writing(path), work).decision).toBe('ask');
  expect(box.decide(box.reading('loop/a'), work).decision).toBe('allow');
});

test('a denied or secret file is so under either of its names', () => {
  const box = gate({ 'vault/a': '', '.env': '' });
  box.link('alias', 'vault/a');
  box.link('notes', '.env');
  box.link('hooks', '.git/hooks');
  expect(box.decide(box.reading('alias'), denying('vault')).decision).toBe('deny');
  expect(box.decide(box.reading('vault/a'), denying('./alias')).decision).toBe('deny');
  expect(box.row(box.reading('notes'))).toBe('ask ask ask');
  expect(box.row(box.writing('hooks/pre-push'))).toBe('deny ask ask');
});

test("Kiwi's settings stay guarded when they are links into the project", () => {
  const box = gate({ 'dotfiles/kiwi.json': '{}' });
  mkdirSync(`${box.home}/.config/kiwi`, { recursive: true });
  symlinkSync(box.path('dotfiles/kiwi.json'), `${box.home}/.config/kiwi/config.json`);
  expect(box.row(box.writing('dotfiles/kiwi.json'), { flags: { allowWrites: true } })).toBe('deny ask ask');
});

test('a project that is reached through a link is still the project', () => {
  const box = gate();
  box.link('../via', box.project);
  const dirs = { cwd: box.path('../via'), project: box.path('../via') };
  const settings = { write: { allowedPaths: ['./src'] } };
  expect(box.row(box.writing('../via/src/a.ts'), { dirs, settings })).toBe('deny allow allow');
});

test('skill folders may be read, not changed', () => {
  const box = gate();
  const skillFolders = [box.path('../skills')];
  expect(box.row(box.reading('../skills/a/notes.md'), { skillFolders })).toBe('allow allow allow');
  expect(box.row(box.writing('../skills/a/notes.md'), { skillFolders })).toBe('deny ask ask');
});

test('the read that an edit implies is bound by deny rules alone', () => {
  const box = gate();
  const edit = (path: string) =>
    callOf(
      ['edit_file'],
      { kind: 'read', path: box.path(path), forEdit: true },
      { kind: 'write', path: box.path(path) },
    );
  expect(box.row(edit('../a'), { settings: { write: { allowedPaths: ['../a'] } } })).toBe('deny allow allow');
  expect(box.row(edit('a'), denying('a'))).toBe('deny deny deny');
});

test('glob and grep have rules of their own, on top of read', () => {
  const box = gate();
  const settings = { read: { deniedPaths: ['a'] }, grep: { allowReadOnly: true, deniedPaths: ['b'] } };
  const decisions = (tool: string) =>
    ['a', 'b', '../c', '../.env']
      .map(
        (path) =>
          box.decide(callOf([tool], { kind: 'read', path: box.path(path), search: true }), { settings })
            .decision,
      )
      .join(' ');
  expect(decisions('grep')).toBe('deny deny allow ask');
  expect(decisions('glob')).toBe('deny allow ask ask');
});

test('a search asks nothing about denied and secret files, which drop out of it', () => {
  const box = gate({ '../outside/a': '' });
  box.link('out', '../outside');
  box.link('alias', '.hidden');
  const paths = ['src/a.ts', '.hidden', 'alias', '.env', 'out/a', '../outside/a', '../outside/.env'];
  const search = (root: string) => callOf(['grep'], { kind: 'read', path: box.path(root), search: true });
  const setup = { settings: { read: { deniedPaths: ['.hidden'] } } };
  const seen = (root: string, flags = {}) => {
    const visible = visibleTo(search(root), box.policy({ ...setup, flags }));
    return paths.filter((path) => visible(box.path(path)));
  };
  expect(box.row(search('.'), setup)).toBe('allow allow allow');
  expect(seen('.')).toEqual(['src/a.ts']);
  expect(seen('../outside')).toEqual(['src/a.ts', 'out/a', '../outside/a']);
  expect(seen('.', { yolo: true })).toEqual(['src/a.ts', 'out/a', '../outside/a']);
  expect(seen('.env')).toEqual(['src/a.ts', '.env']);
});

test('a link to a secret drops out of a folder with many hits', () => {
  const names = Array.from({ length: 9 }, (_, index) => `src/${index}.ts`);
  const box = gate({ '.env': '', ...Object.fromEntries(names.map((name) => [name, ''])) });
  box.link('src/last.ts', '../.env');
  const visible = visibleTo(box.reading('.'), box.policy());
  expect([...names, 'src/last.ts'].filter((name) => visible(box.path(name)))).toEqual(names);
});
