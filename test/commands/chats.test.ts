import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dataPath } from '../../lib/base/folders.ts';
import { labelPath, readLabel } from '../../lib/history/label.ts';
import { listConversations } from '../../lib/history/saved.ts';
import type { Pick } from '../../lib/protocol/messages.ts';
import { listWorktrees } from '../../lib/worktrees/folders.ts';
import { edit } from '../support/changes.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, gate, say, startModel } from '../support/model.ts';
import { committed, repository, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const TWO_EDITS = [edit('f', 'a', 'b'), say('One.'), edit('f', 'b', 'c'), say('Two.')];

test('/fork N goes on in a copy without the later turns, and leaves the original whole', async () => {
  const box = committed({ f: 'a\n' });
  const session = await startSession(box, [...TWO_EDITS, say('Forked.')], { mode: 'work' });
  await session.run('first');
  await session.run('second');
  const original = session.view.status.conversation;
  await session.run('/fork 1');
  expect(session.view.status.conversation).not.toBe(original);
  await session.run('third');
  expect(JSON.stringify(session.model.requests.at(-1)?.messages)).toMatch(/^(?!.*second).*first.*third/);
  await session.run(`/chat resume ${original}`);
  expect(session.transcript()).toMatch(/^(?!.*third).*first.*second/s);
});

test('a fork rewinds what was done before it, and in a worktree only there', async () => {
  const box = committed({ f: 'a\n' });
  const session = await startSession(box, TWO_EDITS, { mode: 'work' });
  await session.run('first');
  await session.run('second');
  await session.run('/fork --worktree side');
  const [{ path }] = listWorktrees(box.dirs);
  const [{ id }] = listConversations(path);
  await turn(box, [], ['--resume', id], '/rewind 1 files');
  expect([box.read('f'), fs.readFileSync(join(path, 'f'), 'utf8')]).toEqual(['c\n', 'b\n']);
  await session.run('/fork');
  await session.run('/rewind 2 files');
  expect(box.read('f')).toBe('a\n');
});

test('/chat rename gives the title that /chats lists and searches, and /chat delete takes the checkpoints too', async () => {
  const box = committed({ f: 'a\n' });
  const session = await startSession(box, [edit('f', 'a', 'b'), say('A quince.'), say('Other.')], {
    mode: 'work',
  });
  await session.run('first');
  await session.run('/chat rename The fruit');
  const id = session.view.status.conversation;
  await session.run('/chat new');
  await session.run('second');
  await session.run('/chats QUINCE');
  expect(session.view.items.at(-1)?.body).toBe(`- The fruit (ended, main, just now, ${id})`);

  session.submit(`/chat delete ${id}`);
  await session.answer({ choice: 'yes', picked: [1] });
  await session.idle();
  expect(listConversations(box.project)).toHaveLength(1);
  expect([fs.existsSync(dataPath('checkpoints', id)), fs.existsSync(labelPath(id)), box.read('f')]).toEqual([
    false,
    false,
    'b\n',
  ]);
});

test('/chat resume lists every conversation', async () => {
  const box = scratch();
  const session = await startSession(box, [say('One.')]);
  await session.run('first');
  const [{ path }] = listConversations(box.project);
  for (let copy = 0; copy < 60; copy++) fs.copyFileSync(path, join(path, `../copy${copy}.jsonl`));
  session.submit('/chat resume');
  expect(((await session.answer('no')) as Pick).options).toHaveLength(60);
});

test('a job goes on after /chat new, and its news stays out of the next conversation', async () => {
  const box = scratch();
  const command = 'until [ -e end ]; do sleep 0.05; done';
  const session = await startSession(
    box,
    [call('bash_background', { command }), say('Started.'), say('Fresh.')],
    { yolo: true },
  );
  await session.run('first');
  await session.run('/chat new');
  expect(session.transcript()).toContain('Still running: 1 background job');
  box.write({ end: '' });
  await expect.poll(() => session.core.conversation.jobs.list()[0].running).toBe(false);
  await session.run('second');
  expect(JSON.stringify(session.model.requests.at(-1)?.messages) + session.transcript()).not.toContain(
    'until',
  );
});

test('a conversation that -p holds is not said to be joinable', async () => {
  const box = scratch();
  const model = await startModel([{ ...say('Late.'), until: gate().until }]);
  const first = kiwi(box, ['-p', 'go'], { env: model.env });
  await expect.poll(() => model.requests.length).toBe(1);
  const { stderr } = await kiwi(box, ['-p', 'more', '--continue'], { env: model.env });
  expect(stderr).toContain(`kill ${first.pid}`);
  expect(stderr).not.toContain('attach');
});

test('a format 1 label opens whole', () => {
  scratch();
  fs.cpSync(join(repository, 'test/fixtures/labels/format-1.json'), labelPath('id'));
  expect(readLabel('id')).toEqual({ title: 'Mend the cart', branch: 'fix/cart', unfinished: true });
});
