import { cpSync, existsSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { say, startModel } from '../support/model.ts';
import { startNvim } from '../support/nvim.ts';
import { repository, scratch, writeFiles } from '../support/scratch.ts';

/** The plugin's sources with no build. They share this checkout's packages, so nothing is installed. */
async function startCopy() {
  const box = scratch();
  const copy = join(box.root, 'copy');
  for (const name of [
    'bin',
    'lib',
    'lua',
    'plugin',
    'scripts',
    'skills',
    'package.json',
    'package-lock.json',
  ])
    cpSync(join(repository, name), join(copy, name), { recursive: true });
  symlinkSync(join(repository, 'node_modules'), join(copy, 'node_modules'));
  const model = await startModel(() => say('Hello.'));
  const open = () =>
    startNvim(box, { init: `vim.opt.runtimepath:prepend(${JSON.stringify(copy)})`, env: model.env });
  return { copy, open };
}

test('a missing build is made, and a stale one that fails to build gives the prompt back', async () => {
  const { copy, open } = await startCopy();
  // As a build that was killed leaves it.
  writeFiles(copy, { '.tools/building': JSON.stringify([2 ** 22 + 1, Date.now()]) });
  const first = await open();
  await first.keys(':Kiwi hi<CR>');
  await expect.poll(first.screen).toContain('Kiwi is building');
  await expect.poll(first.screen, { timeout: 100_000 }).toContain('Hello.');
  expect(await first.screen()).not.toContain('building');
  expect(existsSync(join(copy, '.tools/building'))).toBe(false);

  writeFiles(copy, { 'lib/package.ts': 'export const = ;' });
  utimesSync(join(copy, 'lib/package.ts'), new Date(), new Date(Date.now() + 5000));
  const second = await open();
  await second.keys(':Kiwi again<CR>');
  const chat = async () => (await second.lines('kiwi://chat')).join('\n');
  await expect.poll(chat).toMatch(/The build failed.*:Kiwi starts the old build/s);
  expect(await second.lines('kiwi://input')).toEqual(['again']);
  await second.lua('require("kiwi").send("again")');
  await expect.poll(chat).toContain('Hello.');
});
