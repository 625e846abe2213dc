import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mirrorServer, startAgent } from './agent.ts';

const ROWS = 5;
const START = Array.from({ length: ROWS }, (_, row) => `<row${row}>\n`).join('');

const row = fc.nat(ROWS - 1);
const userAct = fc.oneof(
  fc.record({ kind: fc.constant('type' as const), row, staysInInsert: fc.boolean() }),
  fc.record({ kind: fc.constantFrom('outside' as const, 'save' as const), row }),
);
const round = fc.record({
  before: fc.array(userAct, { maxLength: 2 }),
  row,
  whileAsking: fc.array(userAct, { maxLength: 2 }),
  duringCheck: fc.boolean(),
  approve: fc.boolean(),
  afterwards: fc.boolean(),
});

test('whatever happens around an edit, no typing is lost, one u undoes exactly the edit, and the server has the real text', async () => {
  const { box, nvim, session, begin, result } = await startAgent(
    {},
    {
      mode: 'ask',
      init: `${mirrorServer(true)} vim.lsp.config('mirror', { flags = { debounce_text_changes = 10 } })`,
    },
  );
  const served = (name: string) => nvim.lua('return texts[...]', name);
  const text = async () => `${(await nvim.lines()).join('\n')}\n`;
  const modified = () => nvim.lua('return vim.bo.modified');
  let [files, words, landed] = [0, 0, 0];

  const property = fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 4 }), async (rounds) => {
    const name = `f${++files}.txt`;
    box.write({ [name]: START });
    await nvim.keys(`<Esc>:silent edit ${name}<CR>`);
    const [typed, outside]: string[][] = [[], []];
    // Once the buffer and the file have both changed, only the user can choose, and this one never does.
    let [diverged, behind] = [false, false];

    const act = async (action: typeof userAct extends fc.Arbitrary<infer T> ? T : never) => {
      const word = `[${++words}]`;
      if (action.kind === 'type') {
        diverged ||= behind;
        typed.push(word);
        await nvim.keys(`<Esc>${action.row + 1}GA${word}${action.staysInInsert ? '' : '<Esc>'}`);
      } else if (action.kind === 'outside') {
        diverged ||= await modified();
        behind = true;
        outside.push(word);
        box.write({ [name]: box.read(name).replace(`<row${action.row}>`, `$&${word}`) });
      } else if (!diverged && !behind) await nvim.keys('<Esc>:silent update<CR>');
    };

    for (const { before, row, whileAsking, duringCheck, approve, afterwards } of rounds) {
      for (const action of before) await act(action);
      const word = `{${++words}}`;
      await nvim.lua('_G.stall = ... or nil', duringCheck && word);
      begin('edit_file', { path: name, old_string: `<row${row}>`, new_string: `${word}<row${row}>` });
      await session.request();
      if (duringCheck) await expect.poll(() => served(name)).toContain(word);
      behind = false;
      for (const action of whileAsking) await act(action);
      await nvim.lua('_G.stall = nil');
      await session.answer(approve ? 'yes' : 'no');
      const changed = !(await result()).startsWith('ERROR');
      const after = await text();
      expect(after.includes(word)).toBe(changed);
      if (!approve) expect(changed).toBe(false);
      if (approve && whileAsking.every((action) => action.row !== row)) expect(changed).toBe(true);

      if (changed) {
        landed++;
        behind = false;
        const goesOn = afterwards && (await nvim.mode()).mode === 'i';
        await nvim.keys(goesOn ? 'more<Esc>u' : '<Esc>');
        expect(await text()).toBe(after);
        await nvim.keys('u');
        expect(await text()).toBe(after.replace(word, ''));
        await nvim.keys('<C-r>');
      }
      for (const each of typed) expect(await text()).toContain(each);
      for (const each of outside) expect(box.read(name)).toContain(each);
      await expect.poll(() => served(name)).toBe(await text());
      expect(await nvim.mode()).toMatchObject({ blocking: false });
    }
  });
  await fc.assert(property, { seed: 20_261_225, numRuns: 30, endOnFailure: true });
  expect(landed).toBeGreaterThan(20);
});
