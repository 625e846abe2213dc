import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePatch } from '../../../lib/dialects/patch.ts';
import { applyHunks } from '../../../lib/tools/patch/hunks.ts';
import { call, say } from '../../support/model.ts';
import { road } from '../../support/road.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

const patchOf = (body: string) => `*** Begin Patch\n${body}\n*** End Patch`;
const update = (text: string, hunks: string) =>
  applyHunks(text, parsePatch(patchOf(`*** Update File: a\n${hunks}`))[0].hunks, 'a');

test.each([
  ['no @@', 'a\nb\n', ' a\n-b\n+c', 'a\nc\n'],
  ['an anchor', 'f():\n x\ng():\n x\n', '@@ g():\n- x\n+ y', 'f():\n x\ng():\n y\n'],
  [
    'part of a line as anchor, in two steps',
    'A\nf(1)\nx\nB\nf(2)\nx\n',
    '@@ B\n@@ f(\n-x\n+y',
    'A\nf(1)\nx\nB\nf(2)\ny\n',
  ],
  ['the anchor again as context', 'f\nx\n', '@@ f\n f\n-x', 'f\n'],
  ["a unified diff's numbers", 'a\n', '@@ -1,1 +1,1 @@\n-a\n+b', 'b\n'],
  ['hunks in order', 'x\nx\n', '@@\n-x\n+1\n@@\n-x\n+2', '1\n2\n'],
  ['End of File', 'x\nx\n', '@@\n-x\n+y\n*** End of File', 'x\ny\n'],
  ['only new lines', 'a\n', '@@\n+b', 'a\nb\n'],
  ['only new lines after an anchor', 'a\nc\n', '@@ a\n+b', 'a\nb\nc\n'],
  ['an empty line as context', 'a\n\nb\n', ' a\n\n-b\n+c\n', 'a\n\nc\n'],
  ['a blank for the last newline', 'a\n', '-a\n+b\n ', 'b\n'],
  ['loose context, which stays as it was', '\t“a” \nb\n', '     "a"\n-b\n+c', '\t“a” \nc\n'],
  ['CRLF and no last newline', 'a\r\nb', ' a\n-b\n+c\n+d', 'a\r\nc\r\nd'],
])('a hunk with %s', (_, before, hunks, after) => {
  expect(update(before, hunks).text).toBe(after);
});

test('a hunk of the whole file gives its new side', () => {
  const line = fc.record({
    sign: fc.constantFrom(' ', '-', '+'),
    text: fc.constantFrom('', 'a', ' a', '@@', '*** End Patch', '+'),
  });
  const property = fc.property(fc.array(line, { minLength: 1 }), (lines) => {
    const without = (left: string) =>
      lines.flatMap(({ sign, text }) => (sign === left ? [] : `${text}\n`)).join('');
    expect(update(without('+'), lines.map(({ sign, text }) => sign + text).join('\n')).text).toBe(
      without('-'),
    );
  });
  fc.assert(property, { seed: 1 });
});

test('says where a hunk went if it fits twice, and why if it fits nowhere', () => {
  expect(update('x\nx\n', '-x\n+y').notes.join()).toContain('went to line 1, not 2');
  expect(() => update('const one = 1;\n', '-const one = 2;')).toThrow(
    /the hunk has "2;"\.\n1\tconst one = 1;/,
  );
  expect(() => update('a\nb\n', '-b\n@@\n-a')).toThrow("file's order");
  expect(() => update('a\n', '@@ nowhere\n-a')).toThrow('no line of the file');
  expect(() => update('a\n', 'a')).toThrow('Line 3 of the patch');
  expect(() => parsePatch('*** Begin Patch\n*** Add File: a\n+cut')).toThrow('End Patch');
});

test('Add File does not replace a file that was not seen, unless the patch deletes it first', async () => {
  const box = scratch({ a: 'old\n' });
  const apply = (body: string) => road(box).call('apply_patch', { input: patchOf(body) });
  expect((await apply('*** Add File: a\n+new')).text).toContain('not seen');
  await apply('*** Delete File: a\n*** Add File: a\n+new');
  expect(box.read('a')).toBe('new\n');
});

test('a heredoc is one reviewed change, all or nothing, that /rewind undoes', async () => {
  const box = scratch({ a: '1\n', b: '2\n' });
  const body = '*** Update File: a\n*** Move to: s/c\n-1\n+3\n*** Delete File: b\n*** Add File: d\n+4';
  const heredoc = (text: string) => call('bash', { command: `apply_patch <<'EOF'\n${patchOf(text)}\nEOF` });
  const kiwi = await startSession(box, [
    heredoc(`${body}\n*** Delete File: none`),
    heredoc(body),
    say('Done'),
  ]);
  kiwi.submit('go');
  expect((await kiwi.answer('yes')).files).toHaveLength(3);
  await kiwi.idle();
  expect(kiwi.model.results().map(({ isError }) => isError)).toEqual([true, false]);
  expect([box.read('s/c'), box.read('d'), existsSync(box.path('b'))]).toEqual(['3\n', '4\n', false]);
  kiwi.submit('/rewind 1 files');
  await kiwi.idle();
  expect([box.read('a'), box.read('b'), existsSync(box.path('d'))]).toEqual(['1\n', '2\n', false]);
});

test.each([
  ['gpt-5.6', {}, ['apply_patch']],
  ['openai/gpt-oss-20b', {}, ['apply_patch']],
  ['gpt-5.6', { allowedTools: ['edit_file'] }, ['edit_file']],
  ['qwen3', {}, ['edit_file']],
])('%s with %j is offered %j', async (model, settings, offered) => {
  const box = scratch();
  box.configure({ model, ...settings });
  const kiwi = await startSession(box, [say('Done')]);
  await kiwi.run('go');
  const [{ tools, system }] = kiwi.model.requests;
  expect(tools.map(({ name }) => name).filter((name) => /^(apply_patch|edit_file)$/.test(name))).toEqual(
    offered,
  );
  expect(JSON.stringify(system)).toContain(`Edit with ${offered[0]}`);
});
