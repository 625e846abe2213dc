import { diffLines } from './diff.ts';
import { endOf, splitLines, toLf, withoutEnd } from './split.ts';

/**
 * `after` with the line endings of `before`: a line that stays keeps its own, a line that replaces another takes
 * that one's, and a new line ends like its neighbour.
 */
export function adoptLineEnds(before: string, after: string): string {
  if (!before.includes('\n')) return after;
  const plain = toLf(after);
  if (!before.includes('\r\n')) return plain;
  if (!/(?<!\r)\n/.test(before)) return plain.replaceAll('\n', '\r\n');

  const old = splitLines(before);
  const endNear = (line: number): string => endOf(old[line] ?? '') || endOf(old[line - 1] ?? '');
  let [result, done] = ['', 0];
  for (const { oldLine, removed, added } of diffLines(toLf(before), plain)) {
    result += old.slice(done, oldLine).join('');
    added.forEach((line, index) => {
      const model = Math.max(0, oldLine + Math.min(index, removed.length - 1));
      result += withoutEnd(line) + (endOf(line) && endNear(model));
    });
    done = oldLine + removed.length;
  }
  return result + old.slice(done).join('');
}
