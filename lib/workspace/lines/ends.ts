import { diffLines } from './diff.ts';
import { endOf, splitLines, toLf } from './split.ts';

/**
 * `after` with the line endings of `before`: a line that stays keeps its own, a line that replaces another takes
 * that one's, and a new line ends like its neighbour.
 */
export function adoptLineEnds(before: string, after: string): string {
  return before.includes('\n') ? restoreLineEnds(before, toLf(after)) : after;
}

/** The same for `plain` text, in which a CR before an LF is part of the line. */
export function restoreLineEnds(before: string, plain: string): string {
  if (!before.includes('\r\n')) return plain;
  if (!/(?<!\r)\n/.test(before)) return plain.replaceAll('\n', '\r\n');

  const old = splitLines(before);
  const endNear = (line: number): string => endOf(old[line] ?? '') || endOf(old[line - 1] ?? '');
  let [result, done] = ['', 0];
  for (const { oldLine, removed, added } of diffLines(toLf(before), plain)) {
    result += old.slice(done, oldLine).join('');
    added.forEach((line, index) => {
      const model = Math.max(0, oldLine + Math.min(index, removed.length - 1));
      result += line.endsWith('\n') ? line.slice(0, -1) + endNear(model) : line;
    });
    done = oldLine + removed.length;
  }
  return result + old.slice(done).join('');
}
