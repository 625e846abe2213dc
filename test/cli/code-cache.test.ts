// The loader's code cache, on a small bundle.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, scratch } from '../support/scratch.ts';

const HOUR_S = 3600;

const textOf = (name: string) => readFileSync(join(repository, 'dist', name), 'utf8');
const chunks = (): string[] => JSON.parse(textOf('chunks.json'));

function installation() {
  const { project, path } = scratch({
    'dist/kiwi.cjs': `//a1\n({ short() {}, long() { ${'Math.random();'.repeat(100)} } })[process.argv[2]]();`,
  });
  cpSync(join(repository, 'bin'), join(project, 'bin'), { recursive: true });
  const cache = path(`dist/a1.${process.version}.${process.arch}.cache`);
  return {
    dateCache: (offset: number) => utimesSync(cache, 0, Date.now() / 1000 + offset),
    run(job: string, ...flags: string[]) {
      execFileSync(process.execPath, [...flags, path('bin/kiwi.js'), job]);
      return { bytes: readFileSync(cache), file: statSync(cache).ino };
    },
  };
}

test('a run adds what it compiled to the cache, unless another has only just done so', () => {
  const { run, dateCache } = installation();
  const first = run('short');
  dateCache(HOUR_S);
  expect(run('long')).toEqual(first);
  dateCache(-HOUR_S);
  const grown = run('long');
  expect(grown.bytes.length).toBeGreaterThan(first.bytes.length + 500);
  dateCache(-HOUR_S);
  expect(run('short')).toEqual(grown);
});

test('a cache that V8 rejects is replaced at once', () => {
  const { run, dateCache } = installation();
  const foreign = run('short', '--no-opt');
  dateCache(HOUR_S);
  expect(run('short').bytes).not.toEqual(foreign.bytes);
});

test('the scripts that every start reads are ASCII', () => {
  const atStart = chunks().filter((name) => /^kiwi|-(base|core|turn)\.cjs$/.test(name));
  expect(atStart).toHaveLength(4);
  for (const name of atStart) expect(textOf(name).match(/\P{ASCII}/gu)).toBeNull();
});

test('a chunk loads only chunks that are named for its own build', () => {
  const required = chunks().flatMap((name) => textOf(name).match(/(?<=\brequire\("\.\/)[^"]+\.cjs/g) ?? []);
  expect(new Set(required.map((name) => name.slice(0, name.indexOf('-')))).size).toBe(1);
  expect(chunks()).toEqual(expect.arrayContaining([...new Set(required)]));
});

test('a late module is loaded when an export is first used, and only once', () => {
  const { project, path } = scratch({
    'dist/kiwi.cjs': `//a1\nconst late = require('./b-late-x.cjs'); console.log('start'); console.log(late.a, late.b);`,
    'dist/b-late-x.cjs': `//a2\nconsole.log('loaded'); module.exports = { a: 1, b: 2 };`,
  });
  cpSync(join(repository, 'bin'), join(project, 'bin'), { recursive: true });
  const env = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined };
  expect(execFileSync(process.execPath, [path('bin/kiwi.js')], { encoding: 'utf8', env })).toBe(
    'start\nloaded\n1 2\n',
  );
});

test('a run that lasts loads its late modules unasked', () => {
  const { project, path } = scratch({
    'dist/kiwi.cjs': `//a1\nrequire('./b-late-x.cjs'); setInterval(() => {}, 1000);`,
    'dist/b-late-x.cjs': `//a2\nrequire('./b-late-y.cjs');`,
    'dist/b-late-y.cjs': `//a3\nconsole.log('loaded'); process.exit();`,
  });
  cpSync(join(repository, 'bin'), join(project, 'bin'), { recursive: true });
  const options = { encoding: 'utf8', timeout: 20_000 } as const;
  expect(execFileSync(process.execPath, [path('bin/kiwi.js')], options)).toBe('loaded\n');
});
