import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';

const textWith = (...shouted: number[]) =>
  Array.from({ length: 60 }, (_, at) => `${shouted.includes(at + 1) ? 'LINE' : 'line'} ${at + 1}.\n`).join(
    '',
  );
const shout = (...numbers: number[]) =>
  call('multi_edit', {
    path: 'a.txt',
    edits: numbers.map((number) => ({ old_string: `line ${number}.`, new_string: `LINE ${number}.` })),
  });

async function proposing(...numbers: number[]) {
  const box = scratch({ 'a.txt': textWith() });
  const chat = await startChat(box, [shout(...numbers), say('Done.'), say('Again.')], { args: ['a.txt'] });
  await chat.keys(':Kiwi shout<CR>');
  await chat.listening();
  const heard = () => JSON.stringify(chat.model.requests.at(-1));
  return { box, chat, heard };
}

test('five hunks take a key each, a reason refuses only the last, and cancelling it loses nothing', async () => {
  const { box, chat, heard } = await proposing(3, 13, 23, 33, 43);
  await chat.keys('\\kr\\ka...');
  await chat.answer('r');
  await chat.sees('Why not the rest?');
  await chat.keys('<C-c>');
  await chat.sees(/Kiwi 4\/5 {2}✓ accepted/);
  await chat.answer('r');
  await chat.sees('Why not the rest?');
  await chat.keys('too loud<CR>');
  await chat.idle();
  expect(box.read('a.txt')).toBe(textWith(3, 13, 23, 33));
  expect(heard()).toContain('The user said: too loud');
  expect(await chat.lua('return vim.api.nvim_win_call(1000, function() return vim.fn.maparg(".") end)')).toBe(
    '',
  );
});

test('once the user has changed some text, a dot repeats that change', async () => {
  const { chat } = await proposing(3, 13, 23);
  await chat.keys('\\kr\\kajx.');
  expect((await chat.lines())[13]).toBe('ne 14.');
  expect(await chat.screen()).not.toMatch(/2\/3 {2}✓/);
});

test('a rewritten proposal that meets a conflict is kept, and the model hears of it', async () => {
  const { chat, heard } = await proposing(3);
  await chat.keys('3GA typed<Esc>\\ks3GA mine<Esc>\\ka');
  await chat.idle();
  const [, kept] = /It is kept in `(.*)`/.exec(await chat.transcript());
  expect(readFileSync(kept, 'utf8')).toBe(textWith(3).replace('LINE 3.', 'LINE 3. mine'));
  expect(heard()).toMatch(/Conflict.*LINE 3\. mine/);
});

test('comments on a hunk and on a line go together with the answer', async () => {
  const { box, chat, heard } = await proposing(3, 13);
  await chat.keys('\\kr\\ka\\kmnot this one<CR>20GVj\\kmand these?<CR>');
  expect(await chat.screen()).toMatch(/▎ not this one.*▎ and these\?/s);
  await chat.keys('\\kM');
  await chat.idle();
  expect(box.read('a.txt')).toBe(textWith(3));
  expect(heard()).toContain(
    '- a.txt:13, your change to `LINE 13.`: not this one\\n- @a.txt:20-21 and these?',
  );
  expect(await chat.screen()).not.toContain('▎');
});

test('with no review, comments follow their lines, can be changed, and go as one prompt', async () => {
  const chat = await startChat(scratch({ 'a.txt': textWith() }), [say('Noted.')], { args: ['a.txt'] });
  await chat.keys('5G\\kmfirst<CR>9G\\kmgone<CR>ggOabove<Esc>6G\\km!<CR>10G\\km<C-u><CR>\\kM');
  await chat.sees('Noted.');
  expect(await chat.transcript()).toContain('❯ Review comments:\n  - @a.txt:6 first!\n\n');
});

test('changed words are marked, and a hunk on the top line of the window shows its label', async () => {
  const { chat } = await proposing(1, 30);
  const marks =
    await chat.lua(`return vim.iter(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
    :filter(function(mark) return mark[4].hl_group == 'KiwiRemovedWord' end)
    :map(function(mark) return { mark[2], mark[3], mark[4].end_col } end):totable()`);
  expect(marks).toEqual([
    [0, 0, 4],
    [29, 0, 4],
  ]);
  await chat.keys('30Gzt');
  await chat.sees(/^Kiwi 2\/2/);
  await chat.keys('Ggg');
  await chat.sees(/^Kiwi 1\/2/);
});

test('during /diff, the keys reach the review from the chat, and a prompt shows while it waits', async () => {
  const { box, chat } = await proposing(3, 13);
  await chat.keys('\\ky');
  await chat.idle();
  await chat.keys('\\ki/diff<CR>');
  await chat.listening();
  await chat.keys('\\ki');
  expect(await chat.focus()).toBe('kiwi://chat');
  await chat.keys('ione more thing<CR>');
  await chat.sees(/when the open command ends.*one more thing/s);
  await chat.listening();
  await chat.keys('<Esc>]h\\kx\\ka');
  await chat.sees('Again.');
  expect([box.read('a.txt'), await chat.typed()]).toEqual([textWith(13), '']);
  expect((await chat.transcript()).match(/one more thing/g)).toHaveLength(1);
});
