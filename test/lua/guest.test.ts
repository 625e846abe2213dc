import { expect, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { call, say } from '../support/model.ts';
import { enter, running, startDesk } from '../support/pane.ts';
import { scratch } from '../support/scratch.ts';

test('a Neovim with no chat draws and answers what the pane asks, and does not keep it running', async () => {
  const box = scratch({ 'a.txt': 'one\n\n\n\ntwo\n\n\n\nthree\n' });
  const edit = (...words: string[]) =>
    call('multi_edit', {
      path: 'a.txt',
      edits: words.map((word) => ({ old_string: word, new_string: word.toUpperCase() })),
    });
  const desk = await startDesk(box, [edit('one'), edit('two', 'three'), say('Done.')]);
  const nvim = await startChat(box, [], { args: ['a.txt'] });
  const pane = await desk.open(['--nvim', nvim.socket]);
  enter(pane, 'go');
  await nvim.sees(/^Kiwi 1\/1.*ONE/s);
  await nvim.listening();
  await nvim.keys('\\ky');
  await nvim.sees('Kiwi 2/2');
  await nvim.listening();
  await nvim.keys('\\kr\\kx');
  expect([box.read('a.txt').slice(0, 3), await nvim.state()]).toEqual(['ONE', 'waiting']);
  expect(await running(box)).toMatchObject([{ state: 'waiting' }]);
  desk.tmux('kill-pane', '-t', pane.id);
  await expect.poll(nvim.state).toBe('off');
  expect(await nvim.screen()).not.toContain('Kiwi 2/2');
});

test('opening the chat there joins that conversation, with the hunks as they were decided', async () => {
  const box = scratch({ 'a.txt': 'one\n\n\n\ntwo\n' });
  const edits = ['one', 'two'].map((word) => ({ old_string: word, new_string: word.toUpperCase() }));
  const desk = await startDesk(box, [call('multi_edit', { path: 'a.txt', edits }), say('Done.')]);
  const nvim = await startChat(box, [], { args: ['a.txt'] });
  enter(await desk.open(['--nvim', nvim.socket]), 'shout');
  await nvim.listening();
  await nvim.keys('\\kr\\kx\\ki');
  await nvim.sees('❯ shout');
  await nvim.answer('y');
  await nvim.sees('Done.');
  expect(box.read('a.txt')).toBe('one\n\n\n\nTWO\n');
});
