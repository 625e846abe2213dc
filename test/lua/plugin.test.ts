import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startChat, startPuppet, useNode } from '../support/chat.ts';
import { type Nvim, startNvim } from '../support/nvim.ts';
import { repository, scratch } from '../support/scratch.ts';

const source = (path: string) => readFileSync(join(repository, path), 'utf8');
const mapped = (nvim: Pick<Nvim, 'lua'>, prefix: string) =>
  nvim.lua<string[]>(
    `local prefix = ...
    return vim.iter(vim.api.nvim_get_keymap('n')):map(function(map) return map.lhs end)
      :filter(function(lhs) return vim.startswith(lhs, prefix) end):totable()`,
    prefix,
  );

test('nothing is loaded until Kiwi is used', async () => {
  const nvim = await startNvim(scratch(), { plugin: true });
  await nvim.keys(':edit a/b@c<CR>');
  const loaded = await nvim.lua<string[]>('return vim.tbl_keys(package.loaded)');
  expect(loaded.filter((name) => name.startsWith('kiwi'))).toEqual([]);
  expect(await nvim.lua('return vim.fn.exists(":Kiwi")')).toBe(2);
});

test('default keys are set only where they are free, and can be switched off', async () => {
  const init = 'vim.g.mapleader = " " vim.keymap.set("n", "<Leader>ky", "mine")';
  const nvim = await startNvim(scratch(), { plugin: true, init });
  expect(await nvim.lua('return { vim.fn.maparg(" ky"), vim.fn.maparg(" kn") }')).toEqual([
    'mine',
    '<Plug>(kiwi-no)',
  ]);
  await nvim.lua('require("kiwi").setup({ leader_keys = false })');
  expect(await mapped(nvim, ' k')).toEqual([' ky']);

  const off = 'require("kiwi").setup({ leader_keys = false, buffer_keys = false })';
  const bare = await startPuppet(scratch(), { init: off });
  expect(await mapped(bare, '\\k')).toEqual([]);
  expect(await bare.lua('return vim.api.nvim_buf_get_keymap(0, "n")')).toEqual([]);
});

test('key help shows the user’s own keys', async () => {
  const chat = await startPuppet(scratch(), {
    init: 'vim.keymap.set("n", "Y", "<Plug>(kiwi-yes)")',
    height: 70,
  });
  await chat.keys('g?');
  expect(await chat.screen()).toMatch(
    /gf +open the file.*a +all this turn.*\\kx +reject.*Y +yes.*\\kl +list.*\\kd +review.*\\kw +why/s,
  );
  await chat.keys('q');
  expect(await chat.focus()).toBe('kiwi://chat');
});

test('a wrong option is named and keeps its default', async () => {
  const init = 'require("kiwi").setup({ args = "--yolo", widht = 3, side = "left" })';
  const chat = await startPuppet(scratch(), { init });
  await chat.sees('`args` in setup() must be a list of strings');
  await chat.sees('no option `widht`');
  expect(await chat.lua('return vim.fn.winnr()')).toBe(1);
});

test(':help has every map, option, function, event and highlight', async () => {
  const box = scratch();
  const nvim = await startNvim(box, { plugin: true });
  const plugs = await mapped(nvim, '<Plug>(kiwi-');
  const names = (module: string) => nvim.lua<string[]>(`return vim.tbl_keys(${module})`);
  const actions = await names('require("kiwi.actions")');
  expect(plugs.toSorted()).toEqual([...actions, 'ask'].map((name) => `<Plug>(kiwi-${name})`).toSorted());

  const events = (source('lua/kiwi/events.lua') + source('lua/kiwi/ui/layout.lua')).matchAll(
    /(?:announce\(|pattern = )"(Kiwi\w+)"/g,
  );
  const tags = [
    ...plugs,
    ...(await names('require("kiwi.config").options')).map((name) => `kiwi-${name}`),
    ...(await names('require("kiwi")')).map((name) => `kiwi.${name}()`),
    ...[...events].map((match) => match[1]),
  ];
  const help = source('doc/kiwi.txt');
  expect(tags.filter((tag) => !help.includes(`*${tag}*`))).toEqual([]);
  const groups = await nvim.lua<string[]>('return vim.fn.getcompletion("Kiwi", "highlight")');
  expect(groups.filter((name) => !help.includes(name))).toEqual([]);

  cpSync(join(repository, 'doc/kiwi.txt'), box.path('doc/kiwi.txt'));
  await nvim.command('set runtimepath+=. | helptags doc | help kiwi');
  expect(await nvim.screen()).toContain('Getting started');
});

test(':checkhealth reports the plugin and what kiwi doctor finds', async () => {
  const chat = await startChat(scratch(), []);
  await chat.command('checkhealth kiwi');
  await expect
    .poll(async () => (await chat.lines()).join('\n'))
    .toMatch(/OK Node v.*OK Built.*kiwi doctor.*OK .*tmux/s);
});

test(':checkhealth names an old Node', async () => {
  const box = scratch();
  const chat = await startChat(box, [], { init: useNode(box, 'echo v18.19.0') });
  await chat.command('checkhealth kiwi');
  await expect
    .poll(async () => (await chat.lines()).join('\n'))
    .toMatch(/ERROR .*v18\.19\.0.*Install Node 20\.19/s);
});

test("a guest's request is announced, and so is its end", async () => {
  const chat = await startPuppet(scratch());
  await chat.lua(`events = {}
    vim.api.nvim_create_autocmd('User', { pattern = 'Kiwi*', callback = function(e) table.insert(events, e.match .. e.data.id) end })
    local channel = vim.fn.jobstart('cat')
    require('kiwi.guest').show(channel, 'other', { id = 3, kind = 'approve', title = 'Run', reason = '', body = 'make' }, true)
    require('kiwi.guest').show(channel, 'other')`);
  await expect.poll(() => chat.lua('return events')).toEqual(['KiwiRequest3', 'KiwiSettled3']);
});
