import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordChanges } from '../../lib/actions/record.ts';
import { dataPath } from '../../lib/base/folders.ts';
import type { Review } from '../../lib/protocol/messages.ts';
import { recoverCheckpoints } from '../../lib/workspace/checkpoints/recovery.ts';
import { Snapshot } from '../../lib/workspace/snapshot/snapshot.ts';
import { bash, conversation, edit, stateOf } from '../support/changes.ts';
import { kiwi } from '../support/kiwi.ts';
import { startModel } from '../support/model.ts';
import { road } from '../support/road.ts';
import { scratch } from '../support/scratch.ts';

const FILES = {
  '.gitattributes': '* text=auto eol=lf\n',
  text: 'a\nb\nc\n',
  crlf: 'a\r\nb\nc\r\n',
  bom: '\ufeffa\n',
  latin: Buffer.from("# Menu de l'été\nx\n", 'latin1'),
  binary: Buffer.from([0, 1, 2]),
  'dir/deep/one': '1\n',
  'dir/two': '2\n',
  'odd "name\n': 'a\n',
};

test.each([
  'sed -i s/a/A/ text crlf odd*',
  "sed -i 's/\\r//' crlf",
  "printf 'a\\n' > bom",
  'iconv -f latin1 -t utf8 latin > u && mv u latin',
  "printf '\\0\\1\\3' > binary",
  "printf '\\0' > text; echo words > binary",
  'mkdir -p new/deeper && echo x > new/deeper/f && cp binary new/b && touch empty',
  'rm -r dir text binary link',
  'mv dir moved && echo more >> moved/two && mv binary b2',
  'mv text t && mv crlf text && mv t crlf',
  'chmod 755 text; chmod 644 dir/two',
  'echo x >> text && chmod 444 text',
  'ln -sfn crlf link && ln -s nowhere dangling',
  'sed -i s/a/A/ link',
  'rm text && mkdir text && echo x > text/f',
  'rm -r dir && echo x > dir',
])('/rewind and /redo are exact after: %s', async (command) => {
  const { box, session, next, said } = await conversation(FILES, [bash(command)]);
  fs.symlinkSync('text', box.path('link'));
  fs.chmodSync(box.path('dir/two'), 0o600);
  const before = stateOf(box);
  await next({ approve: true });
  const after = stateOf(box);
  expect(after).not.toEqual(before);
  for (const [typed, state] of [
    ['/rewind 1 files', before],
    ['/redo', after],
    ['/rewind 1 files', before],
  ] as const) {
    await session.run(typed);
    expect(stateOf(box), `${typed}: ${said()}`).toEqual(state);
    expect(said()).not.toMatch(/Not (un|re)done/);
  }
});

test("a command's changes show under it, join /diff, and are undone around the user's work", async () => {
  const { box, session, next } = await conversation({ f: 'a\nb\nc\n', run: '' }, [
    bash('sed -i s/a/A/ f; chmod +x run; exit 3'),
    edit('f', 'b', 'B'),
  ]);
  await next();
  expect(session.view.items.find(({ title }) => title.startsWith('Run'))).toMatchObject({
    summary: 'exit 3',
    diff: [{ label: 'f', hunks: [{ removed: ['a'], added: ['A'] }] }, { label: 'run (mode 644 -> 755)' }],
  });
  box.write({ f: 'A\nB\nmine\n' });
  session.submit('/diff');
  const { files } = (await session.answer({
    choice: 'yes',
    files: [{ path: box.path('run'), rejected: [0] }],
  })) as Review;
  expect(files.map(({ before }) => before)).toEqual(['a\nb\nmine\n', '']);
  await session.idle();
  expect(fs.statSync(box.path('run')).mode & 0o777).toBe(0o644);
  await session.run('/rewind 1 files');
  expect(box.read('f')).toBe('a\nb\nmine\n');
});

test('what the user changed between two commands is theirs', async () => {
  const { box, session, next } = await conversation(
    { f: 'a\nb\n', 'd/e/g': 'g\n' },
    [bash('touch one')],
    [bash('sed -i s/a/A/ f d/e/g')],
  );
  await next();
  fs.renameSync(box.path('d'), join(box.root, 'away'));
  box.write({ f: 'a\nmine\n', 'd/e/g': 'a, mine\n', mine: '' });
  await next();
  await session.run('/rewind 2 files');
  expect(['f', 'd/e/g', 'mine'].map(box.read)).toEqual(['a\nmine\n', 'a, mine\n', '']);
});

test('ignored files are left out, and none is deleted for having come into view', async () => {
  const files = {
    '.gitignore': 'data\n*.log\nold\n',
    'data/precious': 'x',
    'kept.log': 'a\n',
    old: 'secret',
    global: 'a',
  };
  const { box, session, next, said } = await conversation(files, [
    bash('echo b > kept.log; echo b > new.log; echo b > global; sleep 0.2'),
    bash("echo '*.log' > .gitignore; mv old shown"),
  ]);
  box.git('add', '-f', 'kept.log');
  box.write({ [join(box.home, '.config/git/ignore')]: 'global\n' });
  await next();
  await session.run('/rewind 1 files');
  expect(['data/precious', 'kept.log', 'new.log', 'global', 'shown'].map(box.read)).toEqual([
    'x',
    'a\n',
    'b\n',
    'b\n',
    'secret',
  ]);
  expect(said()).toContain('`shown`: it was moved here');
});

test('no repository is touched, and a new one is left alone', async () => {
  const { box, session, next, said } = await conversation({ f: 'a\n', 'nested/g': 'a\n' }, [
    bash('sed -i s/a/A/ f nested/g; git init -q clone; touch clone/h'),
  ]);
  box.git('init', '-q', 'nested');
  box.git('add', 'f');
  const gits = () =>
    ['.git', 'nested/.git'].map((git) =>
      fs
        .readdirSync(box.path(git), { recursive: true })
        .map((name) => [name, fs.statSync(box.path(`${git}/${name}`)).ctimeMs]),
    );
  const before = gits();
  await next();
  await session.run('/rewind 1 files');
  expect(['f', 'nested/g', 'clone/h'].map(box.read)).toEqual(['a\n', 'a\n', '']);
  expect(gits()).toEqual(before);
  expect(said()).toContain('`clone`: it is a new repository');
});

test('what is too large to keep is named, at once and by /rewind', async () => {
  const { box, session, next, said } = await conversation({ big: '' }, [bash('echo x > big')]);
  fs.truncateSync(box.path('big'), 21 * 1024 * 1024);
  await next();
  expect(session.transcript()).toContain('`big`: it is over 20 MB');
  await session.run('/rewind 1 files');
  expect([box.read('big'), said()]).toEqual(['x\n', expect.stringContaining('`big`: it is over 20 MB')]);
});

test('with little room the smallest files are kept, and nothing stays on disk', async () => {
  const box = scratch({ a: 'x'.repeat(90), b: 'x'.repeat(30), c: 'x'.repeat(30) });
  const snapshot = await Snapshot.take(box.project, new AbortController().signal, 100);
  for (const name of ['a', 'b', 'c']) fs.rmSync(box.path(name));
  expect((await snapshot.look()).map(({ before }) => snapshot.bytesOf(before)?.length)).toEqual([
    undefined,
    30,
    30,
  ]);
  expect(fs.readdirSync(dataPath())).toEqual([]);
  snapshot.close();
});

test('a read-only command takes no snapshot', async () => {
  const { session, next } = await conversation({ f: 'a\n' }, [bash('cat f')]);
  await next();
  expect((await session.core.project.recorder()).isWarm).toBe(false);
});

test('a home folder is not copied, and that is said once', async () => {
  const { box, session, next, said } = await conversation({}, [bash('touch a'), bash('touch b')]);
  process.env.HOME = box.project;
  await next({ approve: true });
  expect(session.transcript().match(/cannot record.*home folder/g)).toHaveLength(1);
  await session.run('/rewind 1 files');
  expect(said()).toContain('`Run touch a`: its effects stay');
});

test("recordings nest, and Kiwi's own edit inside one is recorded once, in its place", async () => {
  const { box, session, next } = await conversation({ f: 'a\n' }, []);
  await next();
  const { conversation: talk, project } = session.core;
  const { checkpoints } = talk.record;
  const during = (title: string, work: () => Promise<void>) =>
    recordChanges(talk, { title, signal: new AbortController().signal }, work);
  const failing = during('outer', async () => {
    box.write({ f: 'b\n' });
    await during('inner', async () => box.write({ f: 'c\n' }));
    const { call } = road(box, project.workspace, { checkpoints });
    await (await project.recorder()).aside([box.path('f')], () =>
      call('edit_file', { path: 'f', old_string: 'c', new_string: 'd' }),
    );
    box.write({ f: 'e\n' });
    throw new Error('failed');
  });
  await expect(failing).rejects.toThrow('failed');
  expect(checkpoints.steps().map(({ ran, files }) => [ran, checkpoints.texts.text(files[0].after)])).toEqual([
    ['outer', 'b\n'],
    ['inner', 'c\n'],
    [undefined, 'd\n'],
    ['outer', 'e\n'],
  ]);
});

test("another conversation's edit during a command is not the command's", async () => {
  const { box, session, next } = await conversation({ f: 'a\n', g: 'a\n' }, []);
  await next();
  await recordChanges(
    session.core.conversation,
    { title: 'Run', signal: new AbortController().signal },
    async () => {
      box.write({ f: 'b\n' });
      await road(box).call('edit_file', { path: 'g', old_string: 'a', new_string: 'b' });
    },
  );
  await session.run('/rewind 1 files');
  expect(['f', 'g'].map(box.read)).toEqual(['a\n', 'b\n']);
});

test('after kill -9 during a command, the next start says that its changes were not recorded', async () => {
  const box = scratch();
  const { env } = await startModel([bash('touch made; sleep 60')]);
  const child = kiwi(box, ['-p', 'go', '--mode', 'work'], { env });
  await expect.poll(() => fs.existsSync(box.path('made'))).toBe(true);
  expect(await recoverCheckpoints(box.dirs)).toEqual([]);
  child.kill('SIGKILL');
  await child;
  expect(await recoverCheckpoints(box.dirs)).toEqual([
    expect.stringMatching(/`Run touch made; sleep 60`.*not recorded/),
  ]);
});

test("a write that the kernel does not announce is the command's only if it was made while that ran", async () => {
  const { box, session, next } = await conversation(
    { 'd/f': 'a\n', 'd/g': 'a\n' },
    [bash('touch warm')],
    [bash('echo b > ../f-link'), bash('touch later')],
  );
  for (const name of ['f', 'g']) fs.linkSync(box.path(`d/${name}`), join(box.root, `${name}-link`));
  await next();
  fs.writeFileSync(join(box.root, 'g-link'), 'mine\n');
  const written = Date.now();
  await expect.poll(() => Date.now() - written).toBeGreaterThan(20);
  await next({ approve: true });
  expect(session.view.items.find(({ title }) => title.includes('f-link'))?.diff).toMatchObject([
    { label: 'd/f' },
  ]);
  await session.run('/rewind 1 files');
  expect(['d/f', 'd/g'].map(box.read)).toEqual(['a\n', 'mine\n']);
});
