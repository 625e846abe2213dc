import { expect, onTestFinished, test, vi } from 'vitest';
import { SettingsStore } from '../../lib/config/settings.ts';
import { bash, callOf, gate, lines } from '../support/policy.ts';

function onMacOs() {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());
}

const denying = (...deniedPaths: string[]) =>
  ({ mode: 'work', settings: { read: { deniedPaths } } }) as const;

test.each([
  ['./secrets', 'Secrets/k.txt'],
  ['./secrets', 'ſecrets/k.txt'],
  ['./Private/*.CSV', 'private/a.csv'],
  ['./caf\u00e9', 'CAFE\u0301/a'],
  ['./οδος', 'ΟΔΟΣ/a'],
])('a denial of %s covers %s on macOS, and not where that is another file', (pattern, path) => {
  const box = gate();
  expect(box.decide(box.reading(path), denying(pattern)).decision).toBe('allow');
  onMacOs();
  expect(box.decide(box.reading(path), denying(pattern)).decision).toBe('deny');
});

test.each([
  ['cafe\u0301*', 'src/caf\u00e9s'],
  ['./donne\u0301es', 'donn\u00e9es/a'],
  ['./donn\u00e9es', 'donne\u0301es/a'],
])('a denial of %s covers %s, its other Unicode form, on every disk', (pattern, path) => {
  const box = gate({ [path]: '' });
  const decisions = [box.reading(path), bash('rg x')].map((call) => box.decide(call, denying(pattern)));
  expect(decisions.map(({ decision }) => decision)).toEqual(['deny', 'ask']);
});

test('on macOS an exception to an allowance is widened too, and an allowance is not', () => {
  const box = gate();
  onMacOs();
  const settings = { write: { allowedPaths: ['./src', '!./src/keep'] } };
  const decisions = ['src/a', 'src/KEEP', 'SRC/a'].map(
    (path) => box.decide(box.writing(path), { settings }).decision,
  );
  expect(decisions).toEqual(['allow', 'ask', 'ask']);
});

test('guards hold in any spelling, under a broad allowance too', () => {
  const box = gate();
  const broad = { allowedPaths: ['/**'] };
  const setup = { mode: 'work', settings: { read: broad, write: broad } } as const;
  for (const path of [
    '.NETRC',
    '.AWS/Credentials',
    '.SSH/deploy',
    'a.\u212aey',
    '../home/.config/KIWI/mcp.json',
  ])
    expect(box.decide(box.reading(path), setup).reason).toMatch(/asks.*a secret/);
  for (const path of ['.g\u200cit/config', '../home/.CONFIG/kiwi/config.json'])
    expect(box.decide(box.writing(path), setup).decision).toBe('ask');
});

test.each([
  ['git push *', ['git push origin main', 'git push', 'cd src && git push -u'], ['git pushy', 'git status']],
  ['git push:*', ['git push origin main', 'git push'], ['git pull']],
  ['git (push|pull) *', ['git pull --rebase'], ['git fetch']],
  ['*--force*', ['npm install --force x'], ['npm install']],
  ['g++ *', ['g++ a.cc'], ['gcc a.c']],
  ['rm *.log', ['rm src/a.log'], ['rm a.txt']],
  ['git\\s*push', ['git push'], ['git commit -m push']],
])('the denial %s', (rule, denied, allowed) => {
  const box = gate();
  box.configure({ toolsSettings: { shell: { deniedCommands: [rule] } } });
  const setup = { mode: 'work', settings: new SettingsStore(box.dirs).current.toolsSettings } as const;
  expect([box.misjudged(denied, 'deny', setup), box.misjudged(allowed, 'allow', setup)]).toEqual([[], []]);
});

test.each(['https://docs.example.com/*', '*.example.com', 'docs.example.com', 'docs.example.com/a/*'])(
  'the block %s holds as a glob, and without a scheme',
  (rule) => {
    const decide = (url: string) =>
      gate().decide(callOf(['web_fetch'], { kind: 'web', url }), {
        mode: 'work',
        settings: { web_fetch: { blocked: [rule] } },
      }).decision;
    expect([decide('https://docs.example.com/a/b'), decide('https://example.org/a/b')]).toEqual([
      'deny',
      'allow',
    ]);
  },
);

test('an allowance that looks like a glob stays narrow, with a warning', () => {
  const box = gate();
  box.configure({ toolsSettings: { shell: { allowedCommands: ['npm test *', 'make( .*)?', 'ls [a-z]*'] } } });
  const { warnings, current } = new SettingsStore(box.dirs);
  expect(warnings).toEqual([expect.stringMatching(/"npm test \*".*write "npm test\( \.\*\)\?"/)]);
  expect(box.decide(bash('npm test x'), { settings: current.toolsSettings }).decision).toBe('ask');
});

test.each(['./data/private', '*.csv', 'private/'])(
  'a search of a folder that holds the denied %s asks',
  (rule) => {
    const box = gate({ 'data/private/a.csv': 'x' });
    const settings = { read: { deniedPaths: [rule] }, shell: { autoAllowReadonly: true } };
    const sweeping = lines`
    grep -r x .
    grep -rn x
    grep -d recurse x data
    cd data && rg x
    diff -r data src
    git grep --untracked x`;
    const history = ['git diff', 'git log -p', 'git show HEAD', 'git grep x', 'git diff main -- data'];
    const narrow = lines`
    grep -r x src
    grep x README.md
    rg --files
    git log --oneline
    git diff --stat
    git diff main -- src
    git show HEAD:README.md`;
    expect(box.misjudged(sweeping, 'ask', { settings })).toEqual([]);
    expect(box.misjudged([...narrow, ...history], 'allow', { settings })).toEqual([]);
    box.git('add', '.');
    expect(box.misjudged(history, 'ask', { settings })).toEqual([]);
    expect(box.misjudged(narrow, 'allow', { settings })).toEqual([]);
    expect(box.decide(bash('cp -r data copy'), denying(rule)).reason).toMatch(
      /all of `data` \(it holds the denied/,
    );
  },
);

test('a denied file that appears later is found', () => {
  const box = gate();
  expect(box.decide(bash('rg x'), denying('*.csv')).decision).toBe('allow');
  box.write({ 'src/new.csv': '' });
  expect(box.decide(bash('rg x'), denying('*.csv')).decision).toBe('ask');
});
