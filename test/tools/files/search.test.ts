import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withUnsaved } from '../../support/buffers.ts';
import { call, calls, say } from '../../support/model.ts';
import { road } from '../../support/road.ts';
import { type Files, type Scratch, scratch, writeFiles } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

const filled = (...names: string[]): Files => Object.fromEntries(names.map((name) => [name, 'needle\n']));
const lines = async (box: Scratch, name: string, input: object, unsaved = {}) =>
  (await road(box, withUnsaved(box, unsaved)).call(name, input)).text.split('\n');

describe.each(['in a repository', 'outside one'])('ignore files %s', (where) => {
  function project() {
    const box = scratch({
      ...filled(
        'a.ts',
        '.hidden/b.ts',
        'dist/c.ts',
        'gen.ts',
        'k/d.ts',
        'old.ts',
        'sub/e.ts',
        'sub/f.ts',
        'sub/old.ts',
      ),
      '.gitignore': '\ufeffdist/\r\ngen.ts\r\n',
      '.kiwiignore': '\ufeffk/\r\n',
      '.klausignore': 'old.ts\n',
      'sub/.kiwiignore': '/f.ts\n!old.ts\n',
    });
    if (where === 'outside one') rmSync(box.path('.git'), { recursive: true });
    box.write(filled('sub/.git/x.ts'));
    return box;
  }
  const visible = ['.hidden/b.ts', 'a.ts', 'sub/e.ts', 'sub/old.ts'];

  test('bind glob, grep and ls', async () => {
    const box = project();
    for (const pattern of ['*.ts', '**/*.ts', '**/*.{ts,js}'])
      expect(await lines(box, 'glob', { pattern })).toEqual(visible);
    expect((await lines(box, 'glob', { pattern: 'dist/*.ts' }))[0]).toContain('No files');
    expect(await lines(box, 'glob', { pattern: 'sub/**/*.ts' })).toEqual(visible.slice(2));
    const hits = visible.map((name) => `${name}:1:needle`);
    expect(await lines(box, 'grep', { pattern: 'needle' })).toEqual(hits);
    expect(await lines(box, 'grep', { pattern: 'needle', file_pattern: '*' })).toEqual(hits);
    expect((await lines(box, 'ls', { recursive: true })).filter((name) => name.endsWith('.ts'))).toEqual(
      visible,
    );
    expect(await lines(box, 'ls', {})).toEqual([
      '.gitignore',
      '.hidden/',
      '.kiwiignore',
      '.klausignore',
      'a.ts',
      'sub/',
    ]);
  });

  test('a folder that only git ignores can be searched by naming it', async () => {
    const box = project();
    expect(await lines(box, 'grep', { pattern: 'needle', path: 'dist' })).toEqual(['dist/c.ts:1:needle']);
    expect(await lines(box, 'ls', { path: 'dist' })).toEqual(['c.ts']);
    expect((await lines(box, 'grep', { pattern: 'needle', path: 'k' }))[0]).toContain('No matches');
  });
});

test('an ignore file above the repository does not count', async () => {
  const box = scratch(filled('a.ts'));
  writeFiles(box.root, { '.gitignore': '*\n' });
  expect(await lines(box, 'glob', { pattern: '*.ts' })).toEqual(['a.ts']);
});

test('glob takes relative, absolute and negated patterns', async () => {
  const box = scratch(filled('a.ts', 'src/b.ts', 'src/x/c.ts', 'src/[id].md', '-n'));
  expect(await lines(box, 'glob', { pattern: 'src/*.ts' })).toEqual(['src/b.ts']);
  expect(await lines(box, 'glob', { pattern: '**/src/**/c.ts' })).toEqual(['src/x/c.ts']);
  expect(await lines(box, 'glob', { pattern: './*.ts' })).toEqual(['a.ts']);
  expect(await lines(box, 'glob', { pattern: `${box.project}/src/*.ts` })).toEqual(['src/b.ts']);
  expect(await lines(box, 'glob', { pattern: '../*.ts', base_path: 'src' })).toEqual(['a.ts']);
  expect(await lines(box, 'glob', { pattern: '!*.ts' })).toEqual(['-n', 'src/[id].md']);
  expect(await lines(box, 'glob', { pattern: '[id].md' })).toEqual(['src/[id].md']);
  expect(await lines(box, 'glob', { pattern: '{a.ts,src/b.ts}' })).toEqual(['a.ts', 'src/b.ts']);
  expect((await lines(box, 'glob', { pattern: '*', base_path: 'no' }))[0]).toContain('does not exist');
});

test('glob and ls say when they were cut', async () => {
  const box = scratch(filled(...Array.from({ length: 1001 }, (_, n) => `f${n}`)));
  expect((await lines(box, 'glob', { pattern: '*' })).slice(500)).toEqual([
    expect.stringContaining('Cut at 500'),
  ]);
  expect((await lines(box, 'ls', {})).slice(1000)).toEqual([expect.stringContaining('Cut at 1000')]);
});

describe('grep', () => {
  test('ignores case unless told, and takes a pattern that looks like a flag', async () => {
    const box = scratch({ f: 'Word\nword\n--files\n' });
    expect(await lines(box, 'grep', { pattern: 'word' })).toHaveLength(2);
    expect(await lines(box, 'grep', { pattern: 'word', case_sensitive: true })).toEqual(['f:2:word']);
    expect(await lines(box, 'grep', { pattern: '--files', path: 'f' })).toEqual(['f:3:--files']);
  });

  test('shows context, and says when results were cut', async () => {
    const box = scratch({ f: 'a\nhit\nb\nc\nd\nhit\ne\nf\ng\nhit\n' });
    const found = await lines(box, 'grep', { pattern: 'hit', context: 1, max_results: 2 });
    expect(found.slice(0, -1)).toEqual(['f-1-a', 'f:2:hit', 'f-3-b', '--', 'f-5-d', 'f:6:hit', 'f-7-e']);
    expect(found.at(-1)).toContain('Cut at 2 matches');
    expect(await lines(box, 'grep', { pattern: 'hit', max_results: 3 })).toHaveLength(3);
  });

  test('reads CRLF, a BOM and UTF-16 like plain text, and passes over binary files', async () => {
    const text = '\ufeffné\r\nb\r\n';
    const box = scratch({ a: text, b: Buffer.from(text, 'utf16le'), c: 'né\n\0' });
    expect(await lines(box, 'grep', { pattern: '^né$' })).toEqual(['a:1:né', 'b:1:né']);
    expect((await lines(box, 'grep', { pattern: 'né', path: 'c' }))[0]).toContain('No matches');
  });

  test('shows only the part of a minified line that is around the match', async () => {
    const [hit = ''] = await lines(
      scratch({ f: `${'é'.repeat(900_000)}needle${'y'.repeat(900_000)}` }),
      'grep',
      { pattern: 'needle' },
    );
    expect(hit).toMatch(/^f:1:\[\.\.\. \d+ more characters\]é{250}needley+\[\.\.\. \d+ more characters\]$/);
  });

  test('names a bad pattern, a missing path and a FIFO', async () => {
    const box = scratch(filled('f'));
    execFileSync('mkfifo', [box.path('pipe')]);
    expect((await lines(box, 'grep', { pattern: 'f(' })).join()).toContain('unclosed group');
    expect((await lines(box, 'grep', { pattern: 'x', path: 'gone' }))[0]).toContain('does not exist');
    expect((await lines(box, 'grep', { pattern: 'x', path: 'pipe' }))[0]).toContain('not a regular file');
    expect(await lines(box, 'grep', { pattern: 'needle' })).toEqual(['f:1:needle']);
  });
});

test('unsaved buffers are the truth', async () => {
  const box = scratch({ ...filled('emptied', 'moved', 'dir/kept'), '.gitignore': 'ignored\n' });
  symlinkSync('dir', box.path('link'));
  const unsaved = { emptied: '', moved: '\nneedle\n', 'dir/new': 'needle\n', ignored: 'needle\n' };
  const grep = (path?: string) => lines(box, 'grep', { pattern: 'needle', path }, unsaved);
  expect(await grep()).toEqual(['dir/kept:1:needle', 'dir/new:1:needle', 'moved:2:needle']);
  expect(await grep('link')).toEqual(['link/kept:1:needle', 'link/new:1:needle']);
  expect(await grep('dir/new')).toEqual(['dir/new:1:needle']);
  expect(await lines(box, 'glob', { pattern: 'n*' }, unsaved)).toEqual(['dir/new']);
  expect(await lines(box, 'ls', { path: 'dir' }, unsaved)).toEqual(['kept', 'new']);
  expect(await lines(box, 'read_file', { path: 'dir/new' }, unsaved)).toEqual([
    '1\tneedle',
    expect.stringContaining('not saved'),
  ]);
});

test('denied and secret files drop out without a question, through symlinks too', async () => {
  const box = scratch(filled('src/open.js', 'src/.env', 'src/private/x.js'));
  symlinkSync('src', box.path('alias'));
  symlinkSync('src/.env', box.path('innocent.js'));
  box.configure({ toolsSettings: { read: { deniedPaths: ['./src/private'] } } });
  const session = await startSession(box, [
    calls(
      ['grep', { pattern: 'needle' }],
      ['grep', { pattern: 'needle', path: 'alias' }],
      ['glob', { pattern: '*' }],
    ),
    call('ls', { path: 'alias' }),
    call('code', { operation: 'search', pattern: 'needle', path: 'alias' }),
    say('done'),
  ]);
  await session.run('go');
  expect(session.model.results().map(({ text }) => text)).toEqual([
    'src/open.js:1:needle',
    'alias/open.js:1:needle',
    'src/open.js',
    'open.js',
    'alias/open.js:1: needle',
  ]);
});

test("outside git, the project's ignore files count in a subfolder, and none from above it", async () => {
  const box = scratch({
    '.gitignore': '\ufeff*.log\r\n',
    'src/a.ts': 'x\n',
    'src/b.log': 'x\n',
    '../.gitignore': '*\n',
  });
  rmSync(box.path('.git'), { recursive: true });
  const { call } = road(box);
  for (const path of ['.', 'src']) {
    expect((await call('glob', { pattern: '*.{ts,log}', base_path: path })).text).toBe('src/a.ts');
    expect((await call('grep', { pattern: 'x', path })).text).toBe('src/a.ts:1:x');
  }
});

test('brackets in a glob match a folder that has them in its name', async () => {
  const { call } = road(scratch({ 'app/(shop)/[id]/a.ts': '', 'app/b.js': '' }));
  expect((await call('glob', { pattern: 'app/(shop)/[id]/*' })).text).toBe('app/(shop)/[id]/a.ts');
  for (const pattern of ['*.(js|md)', '*.@(js)'])
    expect((await call('glob', { pattern })).text).toBe('app/b.js');
});
