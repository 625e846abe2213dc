import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dataPath } from '../../lib/base/folders.ts';
import { pruneBySize } from '../../lib/workspace/checkpoints/prune.ts';
import { recoverCheckpoints } from '../../lib/workspace/checkpoints/recovery.ts';
import { Checkpoints } from '../../lib/workspace/checkpoints.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, calls, say, startModel } from '../support/model.ts';
import { road } from '../support/road.ts';
import { repository, type Scratch, scratch, writeFiles } from '../support/scratch.ts';

const OLD = 'the old text\n';
const FRESH = 'FAULT in a longer text\n';
const TORN = FRESH.slice(0, 11) + OLD.slice(11);

const preload = `--require ${JSON.stringify(join(repository, 'test/support/faulty-write.cjs'))}`;

async function faultyEdit(box: Scratch, fault: string) {
  const model = await startModel([
    calls(
      ['write_file', { path: 'new/first', content: 'x' }],
      ['edit_file', { path: 'f', old_string: OLD, new_string: FRESH }],
    ),
    say('done'),
  ]);
  const env = { ...model.env, NODE_OPTIONS: preload, KIWI_TEST_FAULT: fault };
  return { model, child: kiwi(box, ['-p', 'go', '--allow-writes'], { env }) };
}

describe('a write that is cut short', () => {
  test('by a full disk changes no file of the set', async () => {
    const box = scratch({ f: OLD });
    const { model, child } = await faultyEdit(box, 'ENOSPC');
    await child;
    expect(model.results()[1].text).toContain('no space left');
    expect([box.read('f'), fs.readdirSync(box.project)]).toEqual([OLD, ['.git', 'f']]);
  });

  test('by kill -9 is restored at the next start', async () => {
    const box = scratch({ f: OLD });
    await (await faultyEdit(box, 'SIGKILL')).child;
    expect(box.read('f')).toBe(TORN);
    expect((await turn(box, [say('hi')])).stderr).toContain('restored');
    expect(box.read('f')).toBe(OLD);
    expect(await recoverCheckpoints(box.dirs)).toEqual([]);
  });

  test('by kill -9 in the middle of a set is told once, in its project, with how to undo it', async () => {
    const box = scratch({ f: OLD });
    await (await faultyEdit(box, 'SIGKILL')).child;
    expect(await recoverCheckpoints({ cwd: box.home, project: box.home })).toEqual([
      expect.stringContaining('restored'),
    ]);
    const [news] = await recoverCheckpoints(box.dirs);
    expect(news).toMatch(/while changing 2 files, and had changed 1 of them.*`\/rewind 1 files`/);
    expect(await recoverCheckpoints(box.dirs)).toEqual([]);
    const { env } = await startModel([]);
    await kiwi(box, ['-p', '/rewind 1 files', '--resume', /resume (\w+)/.exec(news)[1]], { env });
    expect([box.read('f'), fs.readdirSync(box.project)]).toEqual([OLD, ['.git', 'f']]);
  });

  test('is left alone once the user has changed the file, and the old text is kept', async () => {
    const box = scratch({ f: OLD });
    await (await faultyEdit(box, 'SIGKILL')).child;
    box.write({ f: 'mended by hand\n' });
    const [news] = await recoverCheckpoints(box.dirs);
    expect(box.read('f')).toBe('mended by hand\n');
    expect(fs.readFileSync(news.replace(/.* is in (.*)\.$/, '$1'), 'utf8')).toBe(OLD);
  });

  test('is not touched while its Kiwi lives', async () => {
    const box = scratch({ f: OLD });
    const { child } = await faultyEdit(box, 'SIGSTOP');
    await expect.poll(() => box.read('f')).toBe(TORN);
    expect(await recoverCheckpoints(box.dirs)).toEqual([]);
    expect(box.read('f')).toBe(TORN);
    const resumed = () => {
      child.kill('SIGCONT');
      return box.read('f');
    };
    await expect.poll(resumed).toBe(FRESH);
  });
});

test('after kill -9 in a rewind the next start says so, and it can be finished and all taken back', async () => {
  const box = scratch({ a: OLD, b: FRESH, c: OLD });
  const texts = () => ['a', 'b', 'c'].map(box.read);
  await turn(box, [call('bash', { command: 'echo new | tee a b c' }), say('done')], ['--yolo']);
  const { env } = await startModel([]);
  const run = (command: string, more = {}) =>
    kiwi(box, ['-p', command, '--continue'], { env: { ...env, ...more } });
  await run('/rewind 1 files', { NODE_OPTIONS: preload, KIWI_TEST_FAULT: 'SIGKILL' });

  expect((await run('/diff')).stderr).toMatch(
    /taking changes back, and had done 1 file.*\/rewind 1 files.* again/,
  );
  expect(texts()).toEqual([OLD, 'new\n', 'new\n']);
  const { stdout, stderr } = await run('/rewind 1 files');
  expect(texts()).toEqual([OLD, FRESH, OLD]);
  expect(stdout + stderr).not.toMatch(/Not undone|was stopped/);
  await run('/redo');
  await run('/redo');
  expect(texts()).toEqual(['new\n', 'new\n', 'new\n']);
});

describe('checkpoints', () => {
  test('cost nothing on read-only steps', async () => {
    const box = scratch({ f: OLD });
    await turn(box, [call('read_file', { path: 'f' }), call('grep', { pattern: 'old' }), say('done')]);
    expect(fs.existsSync(dataPath('checkpoints'))).toBe(false);
  });

  test('are private, and list the files touched', async () => {
    const box = scratch({ f: OLD });
    await road(box).call('delete_file', { path: 'f' });
    for (const name of ['', ...fs.readdirSync(dataPath('checkpoints'), { recursive: true })]) {
      expect(fs.statSync(dataPath('checkpoints', name)).mode & 0o077).toBe(0);
    }
    expect(await new Checkpoints('test').paths()).toEqual([box.path('f')]);
  });

  test('that cannot be written stop the change', async () => {
    const box = scratch({ f: OLD });
    writeFiles(dataPath(), { checkpoints: 'a file in the way' });
    expect((await road(box).call('delete_file', { path: 'f' })).text).toContain('Cannot write a checkpoint');
    expect(box.read('f')).toBe(OLD);
  });

  test('go after 30 days, and beyond the newest 200 conversations', async () => {
    const box = scratch();
    const make = (name: string, days: number) => {
      new Checkpoints(name).noteIrreversible(1, 'make');
      const time = new Date(Date.now() - days * 86_400_000);
      fs.utimesSync(dataPath('checkpoints', name), time, time);
    };
    make('old', 31);
    make('kept', 29);
    await recoverCheckpoints(box.dirs);
    expect(fs.readdirSync(dataPath('checkpoints'))).toEqual(['kept']);
    for (let n = 0; n < 200; n++) make(`c${n}`, 1);
    await recoverCheckpoints(box.dirs);
    expect(fs.readdirSync(dataPath('checkpoints'))).not.toContain('kept');
  });

  test('that do not fit go, the least lately used first', async () => {
    scratch();
    for (const [name, age] of [
      ['older', 2000],
      ['newer', 1000],
    ] as const) {
      new Checkpoints(name).texts.keep('x'.repeat(60));
      fs.utimesSync(dataPath('checkpoints', name), new Date(), new Date(Date.now() - age));
    }
    await pruneBySize(100);
    expect(fs.readdirSync(dataPath('checkpoints'))).toEqual(['newer']);
  });

  test('are copied up to a turn, and the copy outlives the original', async () => {
    const box = scratch({ f: OLD, g: OLD });
    const { call, options } = road(box);
    await call('delete_file', { path: 'f' });
    options.turn++;
    await call('delete_file', { path: 'g' });
    options.checkpoints.copyTo('copy', 1);
    options.checkpoints.delete();
    const [copy, ...others] = Checkpoints.all();
    expect([others, await copy.paths()]).toEqual([[], [box.path('f')]]);
    expect(copy.texts.text(copy.steps()[0].files[0].before)).toBe(OLD);
  });

  test('of format 1 open, and a newer format is refused by name', async () => {
    scratch();
    fs.cpSync(join(repository, 'test/fixtures/checkpoints-1'), dataPath('checkpoints', 'c'), {
      recursive: true,
    });
    const checkpoints = new Checkpoints('c');
    const [edit, command] = checkpoints.steps();
    expect(checkpoints.texts.text(edit.files[0].before)).toBe('old\n');
    expect(command).toMatchObject({ turn: 2, irreversible: 'make' });
    writeFiles(dataPath('checkpoints', 'c'), { '3.json': '{"format":3}' });
    expect(() => checkpoints.steps()).toThrow('format 3');
  });

  test('notes of unfinished work of format 1 are told, and a newer one is left', async () => {
    const box = scratch({ edited: 'new\n' });
    for (const [fixture, folder] of [
      ['unfinished-1', dataPath('unfinished')],
      ['checkpoints-2', dataPath('checkpoints', 'c')],
    ]) {
      fs.cpSync(join(repository, 'test/fixtures', fixture), folder, { recursive: true });
      for (const name of fs.readdirSync(folder).filter((each) => each.endsWith('.json'))) {
        const text = fs.readFileSync(join(folder, name), 'utf8');
        writeFiles(folder, {
          [name]: text.replaceAll('/project', box.project).replace('"HOST"', JSON.stringify(hostname())),
        });
      }
    }
    const newer = fs
      .readFileSync(dataPath('unfinished', 'program.json'), 'utf8')
      .replace('"format":1', '"format":2');
    writeFiles(dataPath('unfinished'), { 'newer.json': newer });
    const checkpoints = new Checkpoints('c');
    checkpoints.redo(checkpoints.lastUndoing(), []);
    expect(await recoverCheckpoints(box.dirs)).toEqual([
      expect.stringContaining('stopped while changing'),
      expect.stringContaining('stopped during `Run make`'),
      expect.stringMatching(/had done 1 file.*`\/rewind 1 both`/),
    ]);
    expect(checkpoints.lastUndoing().files).toMatchObject([{ kind: 'edit', path: box.path('edited') }]);
    expect(fs.readdirSync(dataPath('unfinished'))).toEqual(['newer.json']);
  });

  test('a journal entry of format 1 is recovered, and a newer one is left', async () => {
    const box = scratch({ f: 'NEd\n' });
    const entry = fs
      .readFileSync(join(repository, 'test/fixtures/journal-1'), 'utf8')
      .replace('/project', box.project);
    writeFiles(dataPath('writing'), { a: entry, b: entry.replace('"format":1', '"format":2') });
    fs.utimesSync(dataPath('writing', 'a'), 0, 0);
    expect(await recoverCheckpoints(box.dirs)).toEqual([
      expect.stringContaining('restored'),
      expect.stringContaining('format 2'),
    ]);
    expect(box.read('f')).toBe('old\n');
  });
});
