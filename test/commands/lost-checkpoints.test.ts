import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { dataPath } from '../../lib/base/folders.ts';
import { listConversations } from '../../lib/history/saved.ts';
import { recoverCheckpoints } from '../../lib/workspace/checkpoints/recovery.ts';
import { digest } from '../../lib/workspace/digest.ts';
import { conversation, edit, remove } from '../support/changes.ts';

test.each([
  ['cut short', (path: string) => fs.truncateSync(path), 'damaged'],
  ['altered', (path: string) => fs.writeFileSync(path, 'b\n'), 'damaged'],
  ['missing', (path: string) => fs.rmSync(path), 'gone'],
])(
  'a stored text that is %s is named and never used, and the other files are undone',
  async (_, harm, word) => {
    const { box, session, next, said } = await conversation({ f: 'a\n', deleted: 'a\n', g: 'g\n' }, [
      edit('f', 'a', 'A'),
      remove('deleted'),
      edit('g', 'g', 'G'),
    ]);
    await next();
    harm(dataPath('checkpoints', session.view.status.conversation, 'texts', digest('a\n')));
    await session.run('/rewind 1 files');
    expect([box.read('f'), box.read('g'), fs.existsSync(box.path('deleted'))]).toEqual(['A\n', 'g\n', false]);
    expect(said()).toContain(
      `Not undone:\n- \`deleted\`: Kiwi's copy of it is ${word}\n- \`f\`: Kiwi's copy of it is ${word}`,
    );
  },
);

test('a damaged text is stored afresh when it is met again', async () => {
  const { box, session, next } = await conversation(
    { f: 'a\n', g: 'a\n' },
    [edit('f', 'a', 'A')],
    [edit('g', 'a', 'B')],
  );
  await next();
  fs.truncateSync(dataPath('checkpoints', session.view.status.conversation, 'texts', digest('a\n')));
  await next();
  await session.run('/rewind 2 files');
  expect(['f', 'g'].map(box.read)).toEqual(['a\n', 'a\n']);
});

test('a loaded conversation can be rewound, as far as it was saved', async () => {
  const { box, session, next } = await conversation(
    { f: 'a\n', g: 'a\n' },
    [edit('f', 'a', 'A')],
    [edit('g', 'a', 'A')],
  );
  await next();
  await session.run('/chat save ~/saved');
  await next();
  await session.run('/chat load ~/saved');
  await session.run('/rewind 1 files');
  expect(['f', 'g'].map(box.read)).toEqual(['a\n', 'A\n']);
});

test('old checkpoints stay while their conversation is open, and are named once they are gone', async () => {
  const { box, session, next, said } = await conversation({ f: 'a\n' }, [edit('f', 'a', 'A')]);
  await next();
  const [{ id, path }] = listConversations(box.project);
  const age = () => {
    for (const old of [path, dataPath('checkpoints', id)]) fs.utimesSync(old, 1, 1);
    return recoverCheckpoints(box.dirs);
  };
  await age();
  expect(fs.readdirSync(dataPath('checkpoints'))).toEqual([id]);
  await session.run('/chat new');
  await age();
  await session.run(`/chat resume ${id}`);
  for (const command of ['/diff', '/rewind 1 files']) {
    await session.run(command);
    expect(said()).toContain('`f`: its checkpoint is gone');
    expect(said()).not.toContain('No file');
  }
  expect(said()).toMatch(/^Nothing could be undone in the files\.\n/);
});

test('a file is not put back through a folder that has become a symlink', async () => {
  const { box, session, next, said } = await conversation({ 'd/f': 'a\n', 'd/g': 'g\n' }, [
    edit('d/f', 'a', 'A'),
    remove('d/g'),
  ]);
  await next();
  fs.renameSync(box.path('d'), `${box.root}/outside`);
  fs.symlinkSync(`${box.root}/outside`, box.path('d'));
  await session.run('/rewind 1 files');
  expect([fs.readdirSync(`${box.root}/outside`), box.read('d/f')]).toEqual([['f'], 'A\n']);
  expect(said()).toContain('a symlink has taken its place');
});
