import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { withValue } from '../../lib/config/json-edit.ts';
import { editJsonKeys, readJsonFile, readJsonObject } from '../../lib/config/json-file.ts';
import { scratch } from '../support/scratch.ts';

test('reads comments, trailing commas, a BOM and CRLF', () => {
  const box = scratch({
    'a.json': '\uFEFF// mine\r\n{\r\n "a": [1, 2,], /* b */\r\n}\r\n',
    'b.json': '// nothing',
  });
  expect(readJsonFile(box.path('a.json'))).toStrictEqual({ a: [1, 2] });
  expect(readJsonFile(box.path('b.json'))).toBeUndefined();
  expect(readJsonFile(box.path('missing.json'))).toBeUndefined();
});

test.each([
  ['{\n "a": 1\n "b": 2 }', /a\.json:3:2: not valid JSON \(comma expected\)/],
  ["{ 'a': 1 }", /double quotes/],
  ['{ "a": "\\d+" }', /Write each \\ as \\\\/],
  ['{ "a": { "deny": [1],\n "deny": [] } }', /a\.json:2:2: the key "deny" appears twice/],
  ['{} {}', /end of file expected/],
  ['[1]', /must hold one JSON object/],
  ['['.repeat(100_000), /nested too deep/],
  [Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
])('names the cause of a broken file, and never overwrites it (%#)', (content, message) => {
  const path = scratch({ 'a.json': content }).path('a.json');
  expect(() => readJsonObject(path)).toThrow(message);
  expect(() => editJsonKeys(path, [[['x'], 1]])).toThrow(message);
  expect(readFileSync(path)).toEqual(Buffer.from(content));
});

test('a link to a missing file is not taken for no file', () => {
  const box = scratch();
  symlinkSync('gone.json', box.path('a.json'));
  expect(() => readJsonFile(box.path('a.json'))).toThrow(/link to gone\.json, which is missing/);
});

test('an edit keeps the link, the mode, the BOM, line ends and indentation', () => {
  const box = scratch({ 'real.json': '\uFEFF{\r\n\t"a": 1 // one\r\n}\r\n' });
  chmodSync(box.path('real.json'), 0o640);
  symlinkSync('real.json', box.path('a.json'));
  editJsonKeys(box.path('a.json'), [[['b', 'c'], true]]);
  expect(box.read('real.json')).toBe(
    '\uFEFF{\r\n\t"a": 1, // one\r\n\t"b": {\r\n\t\t"c": true\r\n\t}\r\n}\r\n',
  );
  expect(lstatSync(box.path('a.json')).isSymbolicLink()).toBe(true);
  expect(statSync(box.path('real.json')).mode & 0o777).toBe(0o640);
});

test('removing a key takes its line and the spare comma, and no comment', () => {
  const text = '{\n  "a": 1, // one\n  // two\n  "b": 2\n}\n';
  expect(withValue(text, ['b'], undefined)).toBe('{\n  "a": 1 // one\n  // two\n}\n');
});

test('any run of edits gives the right value and keeps every comment', () => {
  const starts = [
    '// c1\n// c2',
    '{ /* c1 */ "a": 1, "b": { "a": 2, }, // c2\n}',
    '{\n"b": {} /* c1 */\n, "a": 1 // c2\n}',
  ];
  const key = fc.constantFrom(['a'], ['c'], ['b', 'a'], ['b', 'c']);
  const edits = fc.array(fc.tuple(key, fc.constantFrom(undefined, 3, 'x"y', [1, 2])), { maxLength: 8 });
  const property = fc.property(fc.constantFrom(...starts), edits, (start, list) => {
    let text = start;
    const expected = parse(start, [], { allowTrailingComma: true }) ?? {};
    for (const [path, value] of list) {
      text = withValue(text, path, value);
      if (path.length > 1 && value !== undefined) expected.b ??= {};
      const holder = path.length > 1 ? expected.b : expected;
      if (holder) holder[path.at(-1)] = value;
    }
    const errors = [];
    expect(parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {}).toEqual(
      expected,
    );
    expect(errors).toEqual([]);
    expect(text.match(/c\d/g)).toEqual(['c1', 'c2']);
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
});

test('values are those of JSON.parse, also a number that is too large and the key __proto__', () => {
  const text = '{ "big": 1e999, "list": [-0, null, [], {}], "__proto__": { "a": true } }';
  expect(readJsonFile(scratch({ 'a.json': text }).path('a.json'))).toStrictEqual(JSON.parse(text));
});
