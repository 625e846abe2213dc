import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, calls, type Step, say } from '../support/model.ts';
import { type NvimOptions, startNvim } from '../support/nvim.ts';
import { type Files, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

async function afterTurn(files: Files, step: Step, options: NvimOptions) {
  const box = scratch(files);
  const nvim = await startNvim(box, options);
  const session = await startSession(box, [step, say('done')], { mode: 'work' });
  session.core.useWorkspace(await (await nvim.connect()).workspace());
  await session.run('go');
  return { box, nvim, session };
}

test('/rewind keeps unsaved typing, and is one undo step', async () => {
  const step = calls(
    ['edit_file', { path: 'f', old_string: 'a', new_string: 'A' }],
    ['write_file', { path: 'dir/new', content: 'x\n' }],
    ['delete_file', { path: 'gone' }],
  );
  const { box, nvim, session } = await afterTurn({ f: 'a\r\nb\r\n', gone: 'old' }, step, { args: ['f'] });
  await nvim.keys('GA typed<Esc>');
  await session.run('/rewind 1 files');
  expect(await nvim.lines('f')).toEqual(['a', 'b typed']);
  expect(session.transcript()).toContain('not saved');
  expect([readdirSync(box.project), box.read('gone')]).toEqual([['.git', 'f', 'gone'], 'old']);
  await nvim.keys('u');
  expect(await nvim.lines('f')).toEqual(['A', 'b typed']);
});

test("/rewind takes back the formatter's changes too", async () => {
  const init = `vim.api.nvim_create_autocmd('BufWritePre', { command = [[keeppatterns %s/ \\+$//e]] })`;
  const step = call('edit_file', { path: 'f', old_string: 'a', new_string: 'A' });
  const { box, session } = await afterTurn({ f: 'a\nb  \n' }, step, { init });
  expect(box.read('f')).toBe('A\nb\n');
  await session.run('/rewind 1 files');
  expect(box.read('f')).toBe('a\nb  \n');
});
