import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { item, startChat, startPuppet, status } from '../support/chat.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';

const touch = call('bash', { command: 'touch made' });
const pick = { kind: 'pick', title: 'Colour?', options: [{ label: 'Red' }] } as const;

test('after :Kiwi TEXT the user goes on editing, and no key of theirs answers', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const chat = await startChat(box, [touch, say('Done.')], { args: ['a.txt'] });
  await chat.keys(':Kiwi go<CR>');
  await chat.listening();
  await chat.keys('yypasays<Esc>');
  expect(await chat.lines('a.txt')).toEqual(['one', 'osaysne']);
  expect([await chat.state(), existsSync(box.path('made'))]).toEqual(['waiting', false]);
});

test('a second prompt typed after the first is a prompt, even after an Enter that bounces', async () => {
  const box = scratch();
  const init = 'now = 0 vim.uv.hrtime = function() return now * 1e6 end';
  const chat = await startChat(box, [touch, say('Done.')], { init });
  await chat.keys(':Kiwi<CR>go<CR>');
  await expect.poll(chat.state).toBe('waiting');
  await chat.lua('now = 1000');
  await chat.sees('Enter go there');
  await chat.keys('also say');
  await chat.sees('Esc, then');
  await chat.keys(' yes<CR><CR>');
  await chat.lua('now = 2000');
  await chat.keys('and so on');
  expect(await chat.typed()).toBe('and so on');
  expect([await chat.state(), existsSync(box.path('made'))]).toEqual(['waiting', false]);
});

test('the list of a /command borrows the cursor, from the code or from the input', async () => {
  const chat = await startChat(scratch({ 'a.txt': '' }), [], { args: ['a.txt'] });
  const choose = async (keys: string) => {
    await chat.listening();
    expect(await chat.focus()).toBe('kiwi://chat');
    await chat.keys(keys);
  };
  await chat.keys(':Kiwi /mode<CR>');
  await choose('4<CR>');
  expect([await chat.focus(), (await chat.mode()).mode]).toEqual(['a.txt', 'n']);
  await chat.sees(/ work +claude/);
  await chat.keys('\\ki/mode<CR>');
  await choose('1<CR>next');
  expect(await chat.typed()).toBe('next');
  await chat.sees(/ plan +claude/);
});

test('a question leaves the cursor alone once the user has gone on, or if it is the model’s', async () => {
  const chat = await startPuppet(scratch());
  await chat.keys('<C-w>h:Kiwi /mode<CR>j');
  await chat.ask(pick);
  expect(await chat.focus()).toBe('');
  await chat.emit({ type: 'settled', id: 1 });
  await chat.keys(':Kiwi /cost<CR>');
  await chat.emit({ type: 'item', item: item(1, 'tool', '', { title: 'Ask', state: 'running' }) });
  await chat.ask(pick);
  expect(await chat.focus()).toBe('');
});

test('with no key, the first :Kiwi leads through the questions and on to the input', async () => {
  const chat = await startChat(scratch(), [say('Hello.')], {
    env: { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '' },
  });
  await chat.keys(':Kiwi<CR>');
  for (const [question, keys] of [
    ['Where does your model run?', '10<CR>'],
    ['Base URL', `${chat.model.url}<CR>`],
    ['Which protocol', '2<CR>'],
    ['Its key', `${chat.model.env.ANTHROPIC_API_KEY}<CR>`],
    ['? Model', '<CR>'],
    ['auto (recommended)', '<CR>'],
  ]) {
    await chat.sees(question);
    await chat.listening();
    await chat.keys(keys);
  }
  await chat.sees(/Ready, with.*127\.0\.0\.1/s);
  await chat.keys('hi<CR>');
  await chat.sees('Hello.');
});

test('status() is neither idle before a prompt is taken, nor waiting after an answer', async () => {
  const chat = await startPuppet(scratch());
  await chat.lua('slow = true; require("kiwi").send("go")');
  await chat.emit({ type: 'status', status }, { type: 'item', item: item(1, 'notice', 'A warning') });
  expect(await chat.state()).toBe('working');
  await chat.ask({ kind: 'approve', title: 'Run', reason: 'Asks.', canAlways: false });
  await chat.emit({ type: 'status', status: { ...status, state: 'waiting' } });
  await chat.lua('require("kiwi").answer("yes")');
  expect(await chat.state()).toBe('working');
});

test('on a screen too small for the chat, a prompt still goes and raises no hit-enter prompt', async () => {
  const box = scratch();
  const chat = await startChat(box, [touch, say('Done.')], { width: 40, height: 6 });
  await chat.input(':Kiwi go<CR>');
  await expect.poll(() => chat.model.requests.length).toBe(1);
  await chat.listening();
  await chat.keys('\\ky');
  await chat.idle();
  expect(existsSync(box.path('made'))).toBe(true);
});
