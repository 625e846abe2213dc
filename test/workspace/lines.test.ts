import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hunksBetween } from '../../lib/workspace/file-diff.ts';
import { applyEdits, diffLines } from '../../lib/workspace/lines/diff.ts';
import { adoptLineEnds } from '../../lib/workspace/lines/ends.ts';
import { mergeTexts } from '../../lib/workspace/lines/merge.ts';
import { splitLines, toLf } from '../../lib/workspace/lines/split.ts';

const seeded = { seed: 5, numRuns: 1000 };
const text = fc.string({
  unit: fc.constantFrom('a', 'b', '🥝', '\n', '\n', '\r\n'),
  maxLength: 30,
  size: 'max',
});

describe('diffLines', () => {
  test('its edits turn one text into the other, and say where they are', () => {
    fc.assert(
      fc.property(text, text, (before, after) => {
        const edits = diffLines(before, after);
        expect(applyEdits(before, edits)).toBe(after);
        for (const { oldLine, newLine, removed, added } of edits) {
          expect(splitLines(before).slice(oldLine, oldLine + removed.length)).toEqual(removed);
          expect(splitLines(after).slice(newLine, newLine + added.length)).toEqual(added);
        }
      }),
      seeded,
    );
  });

  const big = (line: (n: number) => string) => Array.from({ length: 100_000 }, (_, n) => line(n)).join('');
  test.each([
    ['every tenth line', (n: number) => `${n}\n`, (n: number) => (n % 10 ? `${n}\n` : 'x\ny\n'), 10_000],
    ['every line', (n: number) => `${n}\n`, (n: number) => `x${n}\n`, 1],
    ['repeated lines', (n: number) => `${n % 2}\n`, (n: number) => (n % 100 ? `${n % 2}\n` : 'x\n'), 1000],
  ])('stays small for 100,000 lines with a change in %s', (_, old, fresh, count) => {
    const edits = diffLines(big(old), big(fresh));
    expect(edits.length).toBe(count);
    expect(applyEdits(big(old), edits) === big(fresh)).toBe(true);
  });

  test('finds scattered changes in a long text exactly, and where they are', () => {
    const old = Array.from({ length: 8000 }, (_, n) => `line number ${n}\n`);
    const changes = fc.dictionary(
      fc.nat(3999).map((n) => `${n * 2}`),
      fc.constantFrom('', 'x\n', 'x\ny\n'),
    );
    fc.assert(
      fc.property(changes, (changed) => {
        const fresh = old.flatMap((line, n) => splitLines(changed[n] ?? line));
        const edits = diffLines(old.join(''), fresh.join(''));
        expect(edits.map(({ oldLine }) => `${oldLine}`)).toEqual(Object.keys(changed));
        for (const { newLine, added } of edits)
          expect(fresh.slice(newLine, newLine + added.length)).toEqual(added);
        expect(applyEdits(old.join(''), edits) === fresh.join('')).toBe(true);
      }),
      { ...seeded, numRuns: 40 },
    );
  });

  test('is right for texts too different to search', () => {
    const long = fc
      .array(fc.integer({ min: 0, max: 900 }), { minLength: 400, maxLength: 900 })
      .map((list) => list.join('\n'));
    fc.assert(
      fc.property(long, long, (before, after) => {
        expect(applyEdits(before, diffLines(before, after))).toBe(after);
      }),
      { ...seeded, numRuns: 20 },
    );
  });
});

test('hunks never share a line of context', () => {
  const hunks = hunksBetween('a\r\n1\r\n2\r\n3\r\n4\r\nb\r\n5', 'A\r\n1\r\n2\r\n3\r\n4\r\n5');
  expect(hunks).toEqual([
    { oldStart: 1, newStart: 1, removed: ['a'], added: ['A'], above: [], below: ['1', '2', '3'] },
    { oldStart: 6, newStart: 6, removed: ['b'], added: [], above: ['4'], below: ['5'] },
  ]);
});

test('adoptLineEnds changes only line endings, and none of an unchanged text', () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(toLf(adoptLineEnds(before, after))).toBe(toLf(after));
      expect(adoptLineEnds(before, toLf(before))).toBe(before);
    }),
    seeded,
  );
});

describe('mergeTexts', () => {
  test.each([
    ['neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
    ['an insertion above a change', 'a\nb\n', 'a\nB\n', 'a\nx\nb\n', 'a\nx\nB\n'],
    ['an insertion below a change', 'a\nb\n', 'A\nb\n', 'a\nx\nb\n', 'A\nx\nb\n'],
    ['the same change on both sides', 'a\nb\nc\n', 'A\nb\nC\n', 'A\nb\nc\n', 'A\nb\nC\n'],
    ['a line added after an unended one', 'a\r\nb', 'a\r\nB', 'a\r\nb\r\nc', 'a\r\nB\r\nc'],
    ['a final newline that we drop', 'a\nb\n', 'a\nB', 'a\nb\nc\n', 'a\nB\nc'],
  ])('merges %s', (_, base, ours, theirs, text) => {
    expect(mergeTexts(base, ours, theirs)).toEqual({ text, conflicts: [] });
  });

  test.each([
    ['the same line', 'a\nb\n', 'a\nB\n', 'x\na\nb2\n', 3],
    ['a line that we delete', 'a\nb\n', 'a\n', 'a\nb2\n', 2],
    ['an insertion inside what we replace', 'a\nb\n', 'X\n', 'a\nx\nb\n', 2],
    ['two insertions at one place', 'a\n', 'a\nx\n', 'a\ny\n', 2],
  ])('leaves theirs, and names %s', (_, base, ours, theirs, line) => {
    expect(mergeTexts(base, ours, theirs)).toEqual({
      text: theirs,
      conflicts: [{ first: line, last: line }],
    });
  });

  test('never loses a line that they typed', () => {
    fc.assert(
      fc.property(text, text, fc.nat(), (base, ours, at) => {
        const lines = splitLines(base);
        const theirs = lines.toSpliced(at % (lines.length || 1), at % 2, 'typed\n').join('');
        expect(toLf(mergeTexts(base, ours, theirs).text).split('\n')).toContain('typed');
      }),
      seeded,
    );
  });
});
