import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { editCases } from '../support/edit-cases.ts';
import { startAgent } from './agent.ts';

test.each(['open', 'unopened'])('every edit case holds through Neovim, with the file %s', async (state) => {
  const { box, nvim, use } = await startAgent(
    Object.fromEntries(editCases.map(({ name, before }) => [name, before])),
  );
  for (const { name, input, verify } of editCases) {
    if (state === 'open') await nvim.command(`silent edit ${name}`);
    const result = await use('edit_file', { path: name, ...input });
    try {
      verify(readFileSync(box.path(name)), result.startsWith('ERROR') ? result : undefined);
    } catch (error) {
      throw new Error(`${name}: ${result}`, { cause: error });
    }
  }
  expect(await nvim.lua('return #vim.fn.getbufinfo({ bufmodified = 1 })')).toBe(0);
});
