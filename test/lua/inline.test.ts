import { expect, test } from 'vitest';
import { listConversations } from '../../lib/history/saved.ts';
import { startChat } from '../support/chat.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';

const SOURCE = `local function one()
  local a = 1
  return a
end

local function two()
  local b = 2
  return b
end
`;
const edit = (from: string, to: string) =>
  call('edit_file', { path: 'a.lua', old_string: from, new_string: to });

async function editing(script, { settings = {}, init = '' } = {}) {
  const box = scratch({ 'a.lua': SOURCE });
  box.configure(settings);
  const chat = await startChat(box, script, { args: ['a.lua'], init });
  const ready = (count = 1) =>
    expect
      .poll(() =>
        chat.lua(`return #vim.tbl_filter(function(edit)
          return edit.request and require('kiwi.ui.request.guard').is_old(edit.since)
        end, require('kiwi.state').edits)`),
      )
      .toBe(count);
  const heard = (index = -1) => JSON.stringify(chat.model.requests.at(index));
  return { box, chat, ready, heard };
}

test('an operator ends as hunks in place, even in work mode, while the user types on', async () => {
  const { box, chat, ready, heard } = await editing([edit('b = 2', 'b = 3'), say('Done.')], {
    settings: { mode: 'work' },
  });
  await chat.keys('7G\\ke_make it three<CR>');
  expect(await chat.state()).not.toBe('off');
  await ready();
  await chat.keys('ggO-- typed<Esc>');
  expect(heard()).toMatch(/make it three.*a\.lua:7.*function two\(\)/);
  expect(heard()).not.toContain('function one');
  expect(await chat.screen()).toMatch(/Kiwi 1\/1.*b = 2 +\? make it three.*b = 3/s);
  expect(await chat.lua('return require("kiwi").status().edits')).toEqual({ working: 0, waiting: 1 });
  await chat.keys('\\ky');
  await chat.idle();
  expect(`${await chat.text('a.lua')}\n`).toBe(`-- typed\n${SOURCE.replace('b = 2', 'b = 3')}`);
  expect(await chat.screen()).not.toMatch(/Kiwi 1|make it|Type a prompt/);
  expect(listConversations(box.project)).toEqual([]);
});

test('a dot repeats the instruction, and two edits wait and are decided side by side', async () => {
  const { box, chat, ready, heard } = await editing([
    edit('a = 1', 'a = 10'),
    edit('b = 2', 'b = 20'),
    say('Done.'),
  ]);
  await chat.keys('\\keiptimes ten<CR>');
  await ready();
  await chat.keys('G.');
  await ready(2);
  expect(heard()).toMatch(/times ten.*a\.lua:6-9/);
  await chat.keys('7G\\kn');
  expect(await chat.lua('return require("kiwi").answer("yes")')).toBe(true);
  await chat.idle();
  expect(box.read('a.lua')).toBe(SOURCE.replace('a = 1', 'a = 10'));
  expect(chat.model.requests).toHaveLength(3);
  expect(await chat.lua('return vim.fn.maparg("]h")')).toBe('');
});

test('an edit is refined, and then moved into the chat', async () => {
  const { box, chat, ready, heard } = await editing([
    edit('a = 1', 'a = 2'),
    edit('a = 1', 'a = 5'),
    say('Sure.'),
  ]);
  await chat.keys(':2KiwiEdit bigger<CR>');
  await ready();
  await chat.keys('2G\\kebigger still<CR>');
  await chat.sees('a = 5');
  expect(heard()).toContain('said: bigger still');
  await chat.keys('\\kt');
  await chat.sees(/Inline edit of a\.lua:2.*bigger still.*Proposed, and not applied.*a = 5/s);
  await chat.keys('why five?<CR>');
  await chat.sees('Sure.');
  expect(heard()).toMatch(/moved an inline edit.*\+ {2}local a = 5.*why five/);
  expect(box.read('a.lua')).toBe(SOURCE);
});

test('a fix needs no typing, a command is asked for at the lines, and an answer stays until dismissed', async () => {
  const { chat, ready, heard } = await editing([call('bash', { command: 'touch made' }), say('It is used.')]);
  await chat.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace('test'), 0,
    { { lnum = 1, col = 8, message = 'unused a', severity = 2 } })`);
  await chat.keys('2G\\kf');
  await ready();
  expect(heard()).toContain('line 2: warning: unused a');
  expect(await chat.screen()).toMatch(/Run this\?.*touch made.*\\ky yes/s);
  await chat.keys(':enew<CR>\\ky');
  expect([await chat.focus(), await chat.state()]).toEqual(['a.lua', 'waiting']);
  await ready();
  await chat.keys('\\ky');
  await chat.sees('It is used.');
  await chat.keys('\\kn');
  expect(await chat.screen()).not.toContain('It is used.');
});

test('what cannot be edited says why, and the instruction is kept', async () => {
  const { chat } = await editing([], { settings: { mode: 'plan' } });
  await chat.keys(':KiwiEdit shorter<CR>');
  await chat.sees('Plan mode changes no files');
  await chat.keys(':enew<CR>:KiwiEdit longer<CR>');
  await chat.sees('needs a file');
  await chat.keys('\\ki<Up>');
  expect(await chat.typed()).toBe('longer');
  await expect(chat.lua('require("kiwi").edit("x", { range = { 3, 99 } })')).rejects.toThrow('options.range');
});

test('a key of the user’s own for kiwi-edit still edits the approval that waits', async () => {
  const init = 'vim.keymap.set("n", "<F5>", "<Plug>(kiwi-edit)")';
  const { chat } = await editing([call('bash', { command: 'touch made' })], { init });
  await chat.keys(':Kiwi go<CR>');
  await chat.listening();
  await chat.keys('<F5>');
  expect(await chat.lines()).toEqual(['touch made']);
});
