import fc from 'fast-check';
import { expect, test } from 'vitest';
import { selective, truncated } from '../../lib/web/excerpt.ts';
import { sentencesOf } from '../../lib/web/sentences.ts';

const select = (text: string, terms = '') => selective(text, 'html', terms, new AbortController().signal);
const numbers = (text: string) => text.match(/\d+/g)?.map(Number);
const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const page = (sentence: (n: number) => string) => range(1, 200).map(sentence).join('');

test.each([
  ['English', (n) => `Line ${n} is ${n === 50 ? 'Special' : 'plain'}. `, 'special'],
  ['Spanish', (n) => `¿Es la frase ${n} ${n === 50 ? 'única' : 'común'}? `, 'UNICA'],
  ['Chinese', (n) => `第${n}句是${n === 50 ? '特别' : '普通'}的。`, '特别'],
  ['Chinese, by its words', (n) => `第${n}句是${n === 50 ? '特别' : '普通'}的。`, '非常特别'],
  ['wrapped text', (n) => `Line ${n} goes\non and ${n === 50 ? 'stops\nhere' : 'on'}.\n\n`, 'stops here'],
  ['lines in lower case', (n) => `line ${n} is ${n === 50 ? 'odd' : 'plain'}.\n`, 'odd'],
  ['under headings', (n) => `## Part\n\nLine ${n} is ${n === 50 ? 'odd' : 'plain'}.\n\n`, 'odd'],
  ['a question', (n) => `The ${n} is a ${n === 50 ? 'kiwi' : 'fig'}. `, 'where is the kiwi?'],
])('keeps ten sentences on each side of a match: %s', async (_, sentence, terms) => {
  expect(numbers((await select(page(sentence), terms)).text)).toEqual(range(40, 60));
  expect(numbers((await select(page(sentence))).text)).toEqual(range(1, 20));
});

test('merges near matches, and marks the gap between far ones', async () => {
  const { text, note } = await select(
    page((n) => `Line ${n} ends. `),
    'line 3 ends, line 15 ends,line 100 ends',
  );
  expect(text.split('[...]').map(numbers)).toEqual([range(1, 25), range(90, 110)]);
  expect(note).toBe('The text around 3 matches in 200 sentences.');
});

test('says when nothing matches', async () => {
  const { text, note } = await select(
    page((n) => `Line ${n} ends. `),
    'c++ (.*)',
  );
  expect(numbers(text)).toEqual(range(1, 20));
  expect(note).toMatch(/^Nothing matches/);
});

test('never cuts a code block, a table, a link or a list number', () => {
  const units = [
    '```\nA. B.\nC.\n```',
    '\n| A. B |\n| C |\n'.slice(1),
    '1. See [Dr. No](https://a.test/?q=A) now.\n',
  ];
  expect([...sentencesOf(units.join('\n'))].map((unit) => unit.trim()).filter(Boolean)).toEqual(
    units.map((unit) => unit.trim()),
  );
});

test('sentences, joined, are the page', () => {
  const parts = fc.constantFrom(
    'A b. ',
    '。',
    '\n',
    '```\n',
    '| a |\n',
    '[',
    '🥝'.repeat(900),
    'x'.repeat(3000),
  );
  fc.assert(
    fc.property(fc.array(parts), (list) => {
      const units = [...sentencesOf(list.join(''))];
      expect(units.join('')).toBe(list.join(''));
      expect(units.every((unit) => unit.isWellFormed())).toBe(true);
    }),
    { seed: 7 },
  );
});

test('truncated keeps 8,000 characters, and no half of one', () => {
  expect(truncated('a'.repeat(8000))).toEqual({ text: 'a'.repeat(8000) });
  expect(truncated(`${'a'.repeat(7999)}🥝`)).toEqual({
    text: 'a'.repeat(7999),
    note: expect.stringContaining('full'),
  });
});
