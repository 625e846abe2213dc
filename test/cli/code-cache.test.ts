// The loader's code cache, on a bundle of two small chunks.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, scratch } from '../support/scratch.ts';

function installation() {
  const { project } = scratch({
    'dist/kiwi.cjs': `//a1
      const jobs = {
        short() {},
        other() { require('./other.cjs'); },
        long() { require('./other.cjs'); require('./third.cjs'); ${'Math.random();'.repeat(100)} },
        third() { require('./third.cjs'); },
      };
      jobs[process.argv[2]]();`,
    'dist/other.cjs': '//b20\n',
    'dist/third.cjs': '//c300\n',
  });
  cpSync(join(repository, 'bin'), join(project, 'bin'), { recursive: true });
  const dist = join(project, 'dist');
  return (job: string, ...flags: string[]) => {
    execFileSync(process.execPath, [...flags, join(project, 'bin/kiwi.js'), job]);
    const cache = join(dist, readdirSync(dist).find((name) => name.startsWith('a1.')) as string);
    return { bytes: readFileSync(cache), file: statSync(cache).ino };
  };
}

test('a run that goes somewhere new adds to the cache, though each of its chunks had one', () => {
  const run = installation();
  run('other');
  const before = run('third');
  const after = run('long');
  expect(after.bytes.length).toBeGreaterThan(before.bytes.length + 500);
  expect(run('long').file).toBe(after.file);
});

test('a cache that V8 rejects is replaced, once', () => {
  const run = installation();
  const foreign = run('short', '--no-opt');
  const own = run('short');
  expect(own.bytes).not.toEqual(foreign.bytes);
  expect(run('short').file).toBe(own.file);
});

test('the scripts that every start reads are ASCII', () => {
  for (const name of ['kiwi.cjs', 'base.cjs', 'core.cjs'])
    expect(readFileSync(join(repository, 'dist', name), 'utf8').match(/\P{ASCII}/gu)).toBeNull();
});
