import { expect, test } from 'vitest';
import { mirrorServer } from '../nvim/agent.ts';
import { startChat } from '../support/chat.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';

test("the server's verdict shows on the approval and at its hunk, and f sends it back", async () => {
  const box = scratch({ 'a.txt': 'one\ntwo\n' });
  const edit = (new_string: string) => call('edit_file', { path: 'a.txt', old_string: 'two', new_string });
  const chat = await startChat(box, [edit('bad'), edit('good'), say('Done.')], {
    args: ['a.txt'],
    init: mirrorServer(true),
  });
  await chat.keys(':Kiwi go<CR>');
  await chat.sees('✗ mirror: 1 new error');
  const screen = await chat.screen();
  expect(screen).toContain('a.txt:2 error: is bad');
  expect(screen).toMatch(/^bad .*\nline 2: error: is bad/m);
  expect(screen).toContain('f send the errors back');

  await chat.answer('f');
  await chat.sees('✓ mirror: no new errors');
  expect(await chat.screen()).not.toMatch(/line 2: error|f send the errors/);
  expect(chat.model.results()[0].text).toContain('a.txt:2: error: is bad');
  await chat.answer('y');
  await chat.idle();
  expect(box.read('a.txt')).toBe('one\ngood\n');
});
