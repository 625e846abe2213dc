import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configPath } from '../../lib/base/folders.ts';
import { Trust } from '../../lib/config/trust.ts';
import { BuiltInSkills } from '../../lib/skills/built-in.ts';
import { Skills } from '../../lib/skills/skills.ts';
import { turn } from '../support/kiwi.ts';
import { say } from '../support/model.ts';
import { repository, type Scratch, scratch, writeFiles } from '../support/scratch.ts';

const skill = (name: string, body = 'Do it.') =>
  `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;
const copyOf = (name: string) => readFileSync(configPath('skills', `${name}.md`), 'utf8');

/** Starts a Kiwi that ships these skills. */
function release(box: Scratch, bodies: Record<string, string> = {}) {
  const folder = join(box.root, 'shipped');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const [name, body] of Object.entries(bodies))
    writeFileSync(join(folder, `${name}.md`), skill(name, body));
  return new Skills(box.dirs, new Trust(box.dirs), new BuiltInSkills(folder));
}

describe('a skill file', () => {
  const header = (lines: string) => `---\n${lines}\n---\n\n# Steps\n\n---\nShip it.\n`;
  const plain = header('name: ship\ndescription: Use when: it is #1\nuser-invocable: true');

  test.each([
    ['an unquoted colon', plain],
    ['a BOM and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
    ['blank lines first, and spaces after the dashes', `\n\n${plain.replace('---', '--- ')}`],
    ['quotes', header('name: "ship"\ndescription: \'Use when: it is #1\'\nuser-invocable: "True"')],
    ['a folded block', header('name: ship\ndescription: >-\n  Use when:\n\n  it is #1\nuser-invocable: yes')],
    ['a wrapped line', header('name: ship\ndescription: Use when:\n  it is #1\nuser_invocable: true')],
    [
      'comments',
      header('# mine\nname: ship # short\ndescription: Use when: it is #1\n# x\nuser-invocable: true # on'),
    ],
    ['a misspelled switch', plain.replace('user-invocable:', 'User invokable =')],
    ['other keys', plain.replace('name:', 'metadata:\n  name: other\ntools:\n- [broken\nName :')],
    ['an indented header', header('  name: ship\n  description: Use when: it is #1\n  user-invocable: true')],
  ])('may have %s', (_form, text) => {
    const box = scratch();
    box.configure(text, 'skills/ship.md');
    expect(release(box).all).toMatchObject([
      { name: 'ship', description: 'Use when: it is #1', invocable: true, body: '# Steps\n\n---\nShip it.' },
    ]);
  });

  test.each([
    ['# Just Markdown', /header between two --- lines/],
    ['---\nname: a\ndescription: never closed', /header between two --- lines/],
    ['---\n---\n', /no name/],
    [header('name: a'), /no description/],
    [header('name: ../a\ndescription: b'), /no skill name/],
    [header('name: a\nname: b\ndescription: c'), /sets name twice/],
    [header('name: a\ndescription: b\nuser-invocable: maybe'), /true or false/],
    [Buffer.from(`\ufeff${plain}`, 'utf16le'), /UTF-8/],
    ['x'.repeat(300_000), /256 KB/],
  ])('that is wrong is skipped alone, with the reason (%#)', (text, reason) => {
    const box = scratch();
    writeFiles(configPath('skills'), { 'bad.md': text, 'good/SKILL.md': skill('good') });
    const skills = release(box);
    expect(skills.index()).toBe('Skills, for load_skill:\n- good: About good');
    expect(skills.skipped).toMatchObject([{ name: 'bad', reason: expect.stringMatching(reason) }]);
    expect(() => skills.load('bad')).toThrow(reason);
  });
});

describe("a project's skills", () => {
  test("win over the user's, whose file is listed as passed over", () => {
    const skills = release(scratch({ '.agents/skills/a/SKILL.md': skill('a', 'ours') }), { a: 'shipped' });
    expect(skills.load('a').body).toBe('ours');
    expect(skills.skipped[0].reason).toMatch(/SKILL.md has the same name/);
  });

  test('cannot reach outside or a secret by a link, and make no folder readable', () => {
    const box = scratch({ '.env': skill('secret'), 'docs/inside/SKILL.md': skill('inside') });
    writeFiles(box.home, { 'outside/SKILL.md': skill('outside') });
    mkdirSync(box.path('.agents/skills/secret'), { recursive: true });
    symlinkSync(box.path('.env'), box.path('.agents/skills/secret/SKILL.md'));
    symlinkSync(join(box.home, 'outside'), box.path('.agents/skills/outside'));
    symlinkSync(box.path('docs/inside'), box.path('.agents/skills/inside'));
    const skills = release(box);
    expect(skills.all.map(({ name }) => name)).toEqual(['inside']);
    expect(skills.skipped.map(({ reason }) => reason)).toEqual([
      'it links out of the project',
      'it links to a file that is no SKILL.md',
    ]);
    expect(skills.folders).toEqual([configPath('skills')]);
  });
});

describe('the built-in skills', () => {
  test('are seven, invocable and briefly described', () => {
    const { dirs } = scratch();
    const { all, skipped } = new Skills(dirs, new Trust(dirs));
    const names = all.filter((one) => one.invocable && one.description.length <= 105).map(({ name }) => name);
    expect(names).toEqual(['code-review', 'commit', 'init', 'plan', 'reach', 'security-review', 'test']);
    expect(skipped).toEqual([]);
  });

  test('are refreshed while untouched, and otherwise left as the user has them', () => {
    const box = scratch();
    box.configure(skill('own', 'mine'), 'skills/own.md');
    const { builtIn } = release(box, { untouched: '1', edited: '1', removed: '1', missing: '1', own: '1' });
    box.configure(`${copyOf('edited')}\n`, 'skills/edited.md');
    builtIn.markRemoved('removed');
    for (const name of ['removed', 'missing']) rmSync(configPath(`skills/${name}.md`));
    for (const version of ['2', '3']) {
      const names = ['untouched', 'edited', 'removed', 'missing', 'own', 'added'];
      const { all } = release(box, Object.fromEntries(names.map((name) => [name, version])));
      expect(Object.fromEntries(all.map(({ name, body }) => [name, body]))).toEqual({
        untouched: version,
        missing: version,
        added: version,
        edited: '1',
        own: 'mine',
      });
    }
  });

  test('are refreshed after a crash that left a copy unrecorded', () => {
    const box = scratch();
    release(box, { a: '1' });
    box.configure(skill('a', '2'), 'skills/a.md');
    release(box, { a: '2' });
    expect(release(box, { a: '3' }).load('a').body).toBe('3');
  });

  test('follow a record of format 1, and leave a newer one alone', () => {
    const box = scratch();
    cpSync(join(repository, 'test/fixtures/skills/format-1'), configPath('skills'), { recursive: true });
    expect(release(box, { kept: 'new', removed: 'new' }).all).toMatchObject([{ name: 'kept', body: 'new' }]);
    const written = { kept: createHash('sha256').update(copyOf('kept')).digest('hex') };
    box.configure({ version: 2, written }, 'skills/.built-in.json');
    const skills = release(box, { kept: 'newer' });
    expect(skills.syncProblem).toMatch(/\.built-in\.json has format 2/);
    expect(skills.load('kept').body).toBe('new');
  });

  test('load from the package when the config folder cannot take them', () => {
    const box = scratch();
    box.configure('a file in the way', 'skills');
    const skills = release(box, { a: '1' });
    expect(skills.syncProblem).toBeDefined();
    expect(skills.load('a').body).toBe('1');
  });

  test('are whole after several Kiwis start at once', async () => {
    const box = scratch();
    const runs = await Promise.all([1, 2, 3].map(() => turn(box, [say('ok')])));
    const shipped = readdirSync(join(repository, 'skills'));
    for (const { model } of runs) expect(JSON.stringify(model.requests[0].system)).toContain('- test: Build');
    expect(readdirSync(configPath('skills')).toSorted()).toEqual(['.built-in.json', ...shipped.toSorted()]);
    for (const file of shipped)
      expect(copyOf(file.slice(0, -3))).toBe(readFileSync(join(repository, 'skills', file), 'utf8'));
    expect(existsSync(box.path('.agents'))).toBe(false);
  });
});
