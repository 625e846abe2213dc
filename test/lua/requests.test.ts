import { expect, test } from 'vitest';
import type { Approval } from '../../lib/protocol/messages.ts';
import { item, startPuppet } from '../support/chat.ts';
import { scratch } from '../support/scratch.ts';

const command: Approval = {
  kind: 'approve',
  title: 'Run a command',
  reason: 'Commands ask in ask mode.',
  body: 'make test',
  language: 'sh',
  editable: 'make test',
  canAlways: true,
};
const options = [{ label: 'Red', detail: 'warm' }, { label: 'Green' }, { label: 'Blue' }];
/** Stops the clock, so that the first 300 ms last as long as the test needs. */
const stoppedClock = { init: 'now = 0 vim.uv.hrtime = function() return now * 1e6 end' };

test('each key of an approval gives its answer, and is an ordinary key afterwards', async () => {
  const chat = await startPuppet(scratch());
  const keys = {
    y: 'yes',
    s: 'yes',
    n: 'no',
    '<CR>': 'no',
    '<Esc>': 'no',
    a: 'all',
    A: 'always',
    r: 'reason',
  };
  for (const key of Object.keys(keys)) {
    await chat.ask(command);
    await chat.answer(key);
  }
  expect(await chat.answers()).toEqual(Object.values(keys).map((choice) => ({ choice })));
  expect(await chat.lua('return vim.fn.maparg("y", "n")')).toBe('');
});

test('an approval shows why, its keys, and every character of the command', async () => {
  const chat = await startPuppet(scratch());
  await chat.ask({ ...command, body: 'echo a\rb \u001b[8m \u202e\u0000\n**rm** `x`', canAlways: false });
  const screen = await chat.screen();
  for (const text of [command.reason, 'echo a^Mb ^[[8m <202e>^@', '**rm** `x`', 'y yes  n no'])
    expect(screen).toContain(text);
  expect(screen).not.toContain('always');
});

test('a command taller than the window is shown from its start, with the keys still in view', async () => {
  const chat = await startPuppet(scratch());
  await chat.ask({ ...command, body: `first\n${'more\n'.repeat(100)}last` });
  expect(await chat.screen()).toMatch(/first.*Approve\? {2}y yes/s);
  await chat.answer('dG');
  expect(await chat.screen()).toMatch(/last.*q back/s);
  await chat.keys('<Esc>');
  expect(await chat.answers()).toEqual([]);
  await chat.keys('dy');
  expect(await chat.answers()).toEqual([{ choice: 'yes' }]);
  expect(await chat.focus()).toBe('kiwi://chat');
});

test('keys are dropped for 300 ms, and for as long as they keep coming', async () => {
  const chat = await startPuppet(scratch(), stoppedClock);
  await chat.ask(command);
  for (const [time, key] of Object.entries({ 0: 'y', 299: 'y', 500: 'h', 700: 'y' })) {
    await chat.lua('now = ...', Number(time));
    await chat.keys(key);
  }
  expect(await chat.answers()).toEqual([]);
  await chat.lua('now = 1000');
  await chat.keys('yy<Esc>');
  expect(await chat.answers()).toEqual([{ choice: 'yes' }]);
});

test('typing, pasting and editing code never answer', async () => {
  const chat = await startPuppet(scratch(), stoppedClock);
  await chat.keys('i');
  await chat.ask(command);
  await chat.lua('now = 1000');
  await chat.keys('yes and<Esc>yyay');
  await chat.lua('vim.api.nvim_paste("\\ny\\na\\n", true, -1)');
  expect(await chat.typed()).toBe('yes andy\ny\na\n');
  await chat.keys('<CR>also');
  expect(await chat.typed()).toBe('also');
  await chat.lua('now = 1500');
  // Enter in an empty input goes to the request, and these are typed ahead of that move.
  await chat.keys('<C-u><CR>yas<CR>');
  expect(await chat.focus()).toBe('kiwi://chat');
  await chat.lua('now = 2000');
  await chat.keys('<C-w>hyysyes<Esc>');
  expect(await chat.answers()).toEqual([]);
  expect(await chat.screen()).toContain('\\ky yes  \\kn no');
  await chat.keys('\\ky');
  expect(await chat.answers()).toEqual([{ choice: 'yes' }]);
});

test('a paste in the transcript goes to the input, or masked to the question for a key', async () => {
  const chat = await startPuppet(scratch());
  await chat.ask(command);
  await chat.listening();
  await chat.lua('vim.api.nvim_paste("y\\nyes", true, -1)');
  await chat.keys('!<Esc><C-w>k');
  expect(await chat.typed()).toBe('y\nyes!');
  await chat.ask({ kind: 'input', title: 'API key', secret: true });
  await chat.lua('vim.api.nvim_paste("sk-hunter2\\n", true, -1)');
  expect(await chat.screen()).not.toContain('hunter');
  await chat.keys('<CR>');
  expect(await chat.answers()).toEqual([{ choice: 'yes', text: 'sk-hunter2' }]);
});

test('a key far from the request shows it and does not answer', async () => {
  const chat = await startPuppet(scratch());
  await chat.emit({ type: 'item', item: item(1, 'text', 'text\n'.repeat(200)) });
  await chat.keys('gg');
  await chat.ask(command);
  expect(await chat.screen()).not.toContain('make test');
  await chat.answer('y');
  expect(await chat.screen()).toContain('make test');
  expect(await chat.answers()).toEqual([]);
});

test('with the chat closed, a note says what waits and takes no focus', async () => {
  const chat = await startPuppet(scratch());
  await chat.keys('qi');
  await chat.ask(command);
  expect(await chat.screen()).toMatch(/Run a command.*\\ky yes/s);
  expect(await chat.mode()).toEqual({ mode: 'i', blocking: false });
  await chat.keys('<Esc>:tabnew<CR>');
  await chat.sees('Run a command');
  await chat.emit({ type: 'settled', id: 1 });
  expect(await chat.screen()).not.toContain('Run a command');
});

test('a request that comes and goes under the command-line window leaves nothing behind', async () => {
  const chat = await startPuppet(scratch());
  await chat.keys('qq:');
  await chat.ask(command);
  await chat.emit({ type: 'settled', id: 1 });
  await chat.keys(':quit<CR>');
  expect(await chat.lua('return #vim.api.nvim_list_wins()')).toBe(1);
});

test('e edits the command first', async () => {
  const chat = await startPuppet(scratch());
  await chat.ask(command);
  await chat.answer('eA -j2<C-s>');
  expect(await chat.answers()).toEqual([{ choice: 'yes', text: 'make test -j2' }]);
  expect(await chat.mode()).toMatchObject({ mode: 'n' });
});

test('a pick takes one option, several, a typed answer or none', async () => {
  const chat = await startPuppet(scratch());
  const pick = { kind: 'pick', title: 'Colour?', options } as const;
  await chat.ask(pick);
  await chat.answer('j<CR>');
  await chat.ask(pick);
  await chat.answer('9<CR>3<CR>');
  await chat.ask({ ...pick, multiple: true });
  await chat.answer('xjxxjx');
  expect(await chat.screen()).toMatch(/\[x\] Red +warm.*\[ \] Green.*\[x\] Blue/s);
  await chat.keys('<CR>');
  await chat.ask({ ...pick, custom: true });
  await chat.answer('imauve<CR>');
  await chat.ask(pick);
  await chat.answer('<Esc>');
  expect(await chat.answers()).toEqual([
    { choice: 'yes', picked: [1] },
    { choice: 'yes', picked: [2] },
    { choice: 'yes', picked: [0, 2] },
    { choice: 'yes', text: 'mauve' },
    { choice: 'no' },
  ]);
});

test('a number stays chosen when the Enter after it comes too early', async () => {
  const chat = await startPuppet(scratch(), stoppedClock);
  await chat.ask({ kind: 'pick', title: 'Colour?', options });
  await chat.keys('3<CR>');
  expect(await chat.answers()).toEqual([]);
  await chat.lua('now = 1000');
  await chat.keys('<CR>');
  expect(await chat.answers()).toEqual([{ choice: 'yes', picked: [2] }]);
});

test('a yank in the transcript is no answer, even with the request in view', async () => {
  const chat = await startPuppet(scratch(), stoppedClock);
  await chat.emit({ type: 'item', item: item(1, 'text', 'worth copying') });
  await chat.ask(command);
  for (const [index, keys] of ['ggyy', '"ay', '2y'].entries()) {
    await chat.lua('now = ...', 1000 * (index + 1));
    await chat.keys(keys);
  }
  expect(await chat.answers()).toEqual([]);
});

test('a secret is masked, and stays out of the history and the buffers', async () => {
  const chat = await startPuppet(scratch());
  await chat.ask({ kind: 'input', title: 'API key', secret: true });
  expect(await chat.focus()).toBe('kiwi://chat');
  await chat.keys('isk-hunter2');
  expect(await chat.screen()).toContain('**********');
  expect(await chat.screen()).not.toContain('hunter');
  await chat.keys('<CR>');
  expect(await chat.answers()).toEqual([{ choice: 'yes', text: 'sk-hunter2' }]);
  await chat.keys('i<Up>');
  expect(await chat.typed()).toBe('go');
  expect(await chat.lua('return vim.fn.getreg(".")')).not.toContain('hunter');
});

test('a document keeps its text when its window closes, and when it is answered elsewhere', async () => {
  const chat = await startPuppet(scratch());
  const memory = { kind: 'input', title: 'Memory', value: 'one', filetype: 'markdown' } as const;
  await chat.ask(memory);
  await chat.answer('iotwo<CR>three<Esc>:quit<CR>i<CR>');
  expect(await chat.answers()).toEqual([{ choice: 'yes', text: 'one\ntwo\nthree' }]);
  await chat.ask(memory);
  await chat.keys('A more');
  await chat.emit({ type: 'settled', id: 2 });
  await chat.keys('<Esc>i<Up>');
  expect(await chat.typed()).toBe('one more');
});

test('a prompt begun just as a question comes is not its answer', async () => {
  const chat = await startPuppet(scratch(), stoppedClock);
  await chat.ask({ kind: 'pick', title: 'Colour?', options, custom: true });
  await chat.keys('iand the docs<CR>');
  expect(await chat.sent()).toEqual([{ type: 'submit', text: 'and the docs' }]);
});

test('a question does not interrupt a prompt that is being typed', async () => {
  const chat = await startPuppet(scratch());
  await chat.keys('ihalf a');
  await chat.ask({ kind: 'pick', title: 'Colour?', options });
  await chat.keys(' thought');
  expect(await chat.typed()).toBe('half a thought');
});

test.each([
  ['the chat is scrolled away', 'gg<C-w>h', 'make test'],
  ['the note in the corner cannot hold it', 'q', `make test ${'&& more '.repeat(80)}`],
])('a key shows the request first when %s', async (_, keys, body) => {
  const chat = await startPuppet(scratch());
  await chat.emit({ type: 'item', item: item(1, 'text', 'text\n'.repeat(200)) });
  await chat.keys(keys);
  await chat.ask({ ...command, body });
  await chat.listening();
  await chat.keys('\\ky');
  expect(await chat.screen()).toContain('make test');
  expect(await chat.answers()).toEqual([]);
  await chat.listening();
  await chat.keys('\\ky');
  expect(await chat.answers()).toEqual([{ choice: 'yes' }]);
});

test('a pick goes to the user’s own picker', async () => {
  const init = 'vim.ui.select = function(items, _, done) offered, pick = items, done end';
  const chat = await startPuppet(scratch(), { init });
  await chat.ask({ kind: 'pick', title: 'Colour?', options, custom: true });
  await chat.keys('\\ki');
  await expect
    .poll(() => chat.lua('return offered'))
    .toEqual(['Red  warm', 'Green', 'Blue', 'Type an answer']);
  await chat.lua('pick("Green", 2) pick("Blue", 3)');
  expect(await chat.answers()).toEqual([{ choice: 'yes', picked: [1] }]);
});
