import { copyFileSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { repository, type Scratch, scratch } from '../support/scratch.ts';

const drafts = (box: Scratch) => join(box.home, '.local/state/kiwi/drafts');

async function typeAndQuit(box: Scratch, text: string) {
  const chat = await startChat(box, []);
  await chat.keys(':Kiwi<CR>');
  await chat.keys(`<C-\\><C-n>A${text}`);
  await chat.input('<C-\\><C-n>:qa<CR>');
  await chat.exited;
}

async function reopened(box: Scratch) {
  const chat = await startChat(box, []);
  await chat.keys(':Kiwi<CR>');
  return chat.typed();
}

test('an unsent prompt survives :qa, privately, and comes back once', async () => {
  const box = scratch();
  await typeAndQuit(box, 'half a thought 🥝');
  expect(statSync(drafts(box)).mode & 0o777).toBe(0o700);
  expect(await reopened(box)).toBe('half a thought 🥝');
  expect(await reopened(box)).toBe('');
});

test.each(['SIGHUP', 'SIGKILL'] as const)('an unsent prompt survives %s', async (signal) => {
  const box = scratch();
  const chat = await startChat(box, []);
  await chat.keys(':Kiwi<CR>');
  await chat.keys('half a thought');
  if (signal === 'SIGKILL') await expect.poll(() => existsSync(drafts(box))).toBe(true);
  chat.child.kill(signal);
  await chat.exited;
  expect(await reopened(box)).toBe('half a thought');
});

test('a format 1 draft opens whole', async () => {
  const box = scratch();
  await typeAndQuit(box, 'x');
  const [, file] = readdirSync(drafts(box), { recursive: true });
  copyFileSync(join(repository, 'test/fixtures/drafts/format-1.json'), join(drafts(box), file));
  expect(await reopened(box)).toBe('half a thought\nand more');
});

test('a command that may hold a key is not kept', async () => {
  const box = scratch();
  await typeAndQuit(box, '/config ANTHROPIC_API_KEY sk-half');
  expect(existsSync(drafts(box))).toBe(false);
});
