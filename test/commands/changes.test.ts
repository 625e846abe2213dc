import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Review } from '../../lib/protocol/messages.ts';
import { conversation, edit, remove, write } from '../support/changes.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, calls, cast, gate, say, startModel } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

describe('/rewind', () => {
  test('files: undoes the turn around later work, and tells the model', async () => {
    const { box, session, next, said, heard } = await conversation(
      { f: 'a\nb\nc\n' },
      [edit('f', 'a', 'A')],
      [edit('f', 'b', 'B'), call('bash', { command: 'touch made' })],
    );
    await next();
    await next();
    box.write({ f: 'A\nB\nc, mine\n' });
    await session.run('/rewind 1 files');
    expect(box.read('f')).toBe('A\nb\nc, mine\n');
    expect(said()).toBe(
      [
        'Rewound the files by 1 turn.',
        'Undone:\n- `f`: reverted\n- `made`: removed',
        "These also ran, and what they did outside the project's files stays:\n- `Run touch made`",
        '`/redo` takes this back.',
      ].join('\n\n'),
    );
    expect(await heard()).toMatch(/prompt 2.*undid your file changes/);
  });

  test('stops a delegated agent first, and tells the frontends which files changed', async () => {
    const box = scratch({ f: 'a\n' });
    const { script } = cast({
      go: [call('delegate', { operation: 'launch', prompt: 'work' }), say('launched')],
      work: [edit('f', 'a', 'A'), { ...edit('f', 'A', 'B'), until: gate().until }],
    });
    const session = await startSession(box, script, { mode: 'work' });
    await session.run('go');
    await expect.poll(() => session.events.some(({ type }) => type === 'edited')).toBe(true);
    session.events.length = 0;
    await session.run('/rewind 1 both');
    expect(box.read('f')).toBe('a\n');
    expect(session.transcript()).toContain('Stopped 1 delegated agent.');
    expect(session.events).toContainEqual({ type: 'edited', paths: [box.path('f')] });
  });

  test('chat: keeps the files, which a later rewind still undoes', async () => {
    const { box, session, next, heard } = await conversation({ f: 'a\n' }, [], [edit('f', 'a', 'A')]);
    await next();
    await next();
    await session.run('/rewind chat 1');
    expect(box.read('f')).toBe('A\n');
    expect(await heard()).not.toContain('prompt 2');
    await session.run('/rewind 2 files');
    expect(box.read('f')).toBe('a\n');
  });

  test('asks only for what was left out, and works in plan mode', async () => {
    const { box, session, next } = await conversation({}, [write('a/b/new', 'x\n')], []);
    await next();
    await next();
    await session.run('/mode plan');
    session.submit('/rewind');
    expect(await session.answer({ choice: 'yes', picked: [1] })).toMatchObject({
      options: [{ label: 'prompt 2' }, { label: 'prompt 1', detail: 'changed 1 file' }],
    });
    await session.answer({ choice: 'yes', picked: [0] });
    await session.idle();
    expect(fs.readdirSync(box.project)).toEqual(['.git']);
    expect(session.transcript()).not.toContain('prompt 1');
  });

  test.each([
    ['0 files', 'does not fit'],
    ['1 all', 'does not fit'],
    ['2 both', 'only 1 turn'],
  ])('refuses %s', async (args, message) => {
    const { session, next } = await conversation({}, []);
    await next();
    await session.run(`/rewind ${args}`);
    expect(session.transcript()).toContain(message);
  });

  test('names conflicts, and leaves them alone', async () => {
    const { box, session, next, said } = await conversation({ f: 'a\n-\nb\n', gone: 'old\n' }, [
      edit('f', 'a\n-\nb', 'A\n-\nB'),
      write('new', 'x\n'),
      remove('gone'),
    ]);
    await next();
    box.write({ f: 'A\n-\nB, mine\n', new: 'x\nmine\n', gone: 'mine\n' });
    await session.run('/rewind 1 both');
    expect(['f', 'new', 'gone'].map(box.read)).toEqual(['a\n-\nB, mine\n', 'x\nmine\n', 'mine\n']);
    expect(said()).toMatch(
      /Not undone:\n- `f`: line 3 changed again.*\n- `gone`: .*another file.*\n- `new`: .*changed since/,
    );
  });

  test('brings deleted files back byte for byte, with their modes, and symlinks as symlinks', async () => {
    const files = {
      wide: Buffer.from('\ufeffa\r\nb', 'utf16le'),
      binary: Buffer.from([0, 255]),
      replaced: Buffer.from('\ufeffold\n'),
    };
    const { box, session, next } = await conversation(files, [
      edit('wide', 'a', 'A'),
      ...['link', 'wide', 'binary', 'replaced'].map(remove),
      write('replaced', 'new\n'),
    ]);
    fs.chmodSync(box.path('wide'), 0o775);
    fs.symlinkSync('wide', box.path('link'));
    await next();
    expect(fs.readdirSync(box.project)).toEqual(['.git', 'replaced']);
    await session.run('/rewind 1 files');
    for (const [name, bytes] of Object.entries(files)) expect(fs.readFileSync(box.path(name))).toEqual(bytes);
    expect([fs.statSync(box.path('wide')).mode & 0o777, fs.readlinkSync(box.path('link'))]).toEqual([
      0o775,
      'wide',
    ]);
  });

  test('gives a Latin-1 file its bytes back, though the edit left it looking like UTF-8', async () => {
    const bytes = Buffer.from("# Menu de l'été\nx\n", 'latin1');
    const { box, session, next } = await conversation({ f: bytes }, [edit('f', 'été', 'hiver')]);
    await next();
    await session.run('/rewind 1 files');
    expect(fs.readFileSync(box.path('f'))).toEqual(bytes);
  });

  test('a file that could not be reverted can be tried again', async () => {
    const { box, session, next, said } = await conversation({ f: 'a\n', g: 'a\n' }, [
      edit('f', 'a', 'A'),
      edit('g', 'a', 'A'),
    ]);
    await next();
    fs.chmodSync(box.path('f'), 0o444);
    await session.run('/rewind 1 files');
    expect(said()).toMatch(/`g`: reverted.*read-only/s);
    fs.chmodSync(box.path('f'), 0o644);
    await session.run('/rewind 1 files');
    expect(['f', 'g'].map(box.read)).toEqual(['a\n', 'a\n']);
  });

  test("never cleans the tree, and never touches git's folder, refs or index", async () => {
    const { box, session, next } = await conversation({ '.gitignore': 'a\n' }, [
      edit('.gitignore', 'a', 'data'),
    ]);
    await next();
    box.write({ 'data/precious': 'x', untracked: 'y' });
    box.git('add', '.gitignore');
    box.git('commit', '-qm', 'later');
    const gitFolder = () =>
      fs
        .readdirSync(box.path('.git'), { recursive: true })
        .map((name) => [name, fs.statSync(box.path(`.git/${name}`)).ctimeMs]);
    const before = gitFolder();
    await session.run('/rewind 1 both');
    expect(['.gitignore', 'data/precious', 'untracked'].map(box.read)).toEqual(['a\n', 'x', 'y']);
    expect(gitFolder()).toEqual(before);
    expect(fs.readdirSync(box.project)).toEqual(['.git', '.gitignore', 'data', 'untracked']);
  });
});

describe('/diff', () => {
  test("shows only Kiwi's net changes, and reverts the rejected hunks", async () => {
    const { box, session, next, heard } = await conversation(
      { f: 'a\r\n1\r\nb\r\n2\r\n', gone: 'old\n' },
      [edit('f', 'a', 'x'), write('new', 'x\n')],
      [edit('f', 'x', 'A'), edit('f', 'b', 'B'), remove('gone')],
    );
    await next();
    await next();
    box.write({ f: 'A\r\n1\r\nB\r\nmine\r\n' });
    session.submit('/diff');
    const { files } = (await session.request()) as Review;
    expect(files).toMatchObject([
      { label: 'f', before: 'a\n1\nb\nmine\n', hunks: [{ added: ['A'] }, { added: ['B'] }] },
      { label: 'gone', kind: 'delete' },
      { label: 'new', kind: 'create' },
    ]);
    box.write({ f: 'A\r\ntyped\r\nB\r\nmine\r\n' });
    await session.answer({ choice: 'yes', files: files.map(({ path }) => ({ path, rejected: [0] })) });
    await session.idle();
    expect([box.read('f'), box.read('gone'), fs.existsSync(box.path('new'))]).toEqual([
      'a\r\ntyped\r\nB\r\nmine\r\n',
      'old\n',
      false,
    ]);
    expect(await heard()).toContain('kept hunk 2 and refused hunk 1');

    await session.run('/rewind 3 files');
    expect(box.read('f')).toBe('a\r\ntyped\r\nb\r\nmine\r\n');
    expect(session.transcript()).not.toContain('Not undone');
  });

  test('closing the review changes nothing', async () => {
    const { box, session, next } = await conversation({ f: 'a\n' }, [edit('f', 'a', 'A')]);
    await session.run('/diff');
    expect(session.transcript()).toContain('No file holds');
    await next();
    session.submit('/diff');
    await session.answer('no');
    await session.idle();
    expect(box.read('f')).toBe('A\n');
  });
});

test('both work after a restart, and with nobody to ask', async () => {
  const box = scratch({ f: 'a\n' });
  await turn(
    box,
    [calls(['edit_file', { path: 'f', old_string: 'a', new_string: 'A' }]), say('done')],
    ['--allow-writes'],
  );
  const { env } = await startModel([]);
  const run = async (command: string) => {
    const { stdout, stderr } = await kiwi(box, ['-p', command, '--continue'], { env });
    return stdout + stderr;
  };
  expect(await run('/diff')).toContain('-a\n+A');
  expect(await run('/rewind')).toContain('Both arguments');
  await run('/rewind 1 files');
  expect(box.read('f')).toBe('a\n');
});
