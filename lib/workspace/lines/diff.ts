import { align } from './align.ts';
import { countNewlines, lineStart, nextLineStart, splitLines } from './split.ts';

/** One run of changed lines, each with its ending. Unchanged lines lie between any two edits of a diff. */
export interface LineEdit {
  /** 0-based line, in the text before and in the text after. */
  oldLine: number;
  newLine: number;
  /** Where `oldLine` starts in the text before. */
  offset: number;
  removed: string[];
  added: string[];
}

/** In order. Only the stretch between the first and the last difference is split into lines. */
export function diffLines(before: string, after: string): LineEdit[] {
  if (before === after) return [];
  const start = lineStart(before, commonLength(before, after, 'start'));
  const [oldRest, newRest] = [before.slice(start), after.slice(start)];
  const kept = commonLastLines(oldRest, newRest);
  const oldLines = splitLines(oldRest.slice(0, oldRest.length - kept));
  const newLines = splitLines(newRest.slice(0, newRest.length - kept));

  const firstLine = countNewlines(before, 0, start);
  let [line, offset] = [0, start];
  return align(oldLines, newLines).map(({ oldFrom, oldTo, newFrom, newTo }) => {
    for (; line < oldFrom; line++) offset += oldLines[line]?.length ?? 0;
    return {
      oldLine: firstLine + oldFrom,
      newLine: firstLine + newFrom,
      offset,
      removed: oldLines.slice(oldFrom, oldTo),
      added: newLines.slice(newFrom, newTo),
    };
  });
}

/** Where the lines that `edit` removes end in the text before. */
export function endOffset(edit: LineEdit): number {
  return edit.removed.reduce((offset, line) => offset + line.length, edit.offset);
}

/** `edits` are in order, and were all made against `text`. */
export function applyEdits(text: string, edits: LineEdit[]): string {
  let [result, done] = ['', 0];
  for (const edit of edits) {
    result += text.slice(done, edit.offset) + edit.added.join('');
    done = endOffset(edit);
  }
  return result + text.slice(done);
}

/** The length of the whole lines that both texts end with. */
function commonLastLines(one: string, other: string): number {
  const length = commonLength(one, other, 'end');
  const startsLine = (text: string): boolean => text.length === length || text.at(-length - 1) === '\n';
  if (startsLine(one) && startsLine(other)) return length;
  return one.length - nextLineStart(one, one.length - length);
}

/** Compares slices, which V8 does many times faster than a loop over characters. */
function commonLength(one: string, other: string, side: 'start' | 'end'): number {
  const limit = Math.min(one.length, other.length);
  let length = 0;
  const slice = (text: string, step: number): string =>
    side === 'start'
      ? text.slice(length, length + step)
      : text.slice(text.length - length - step, text.length - length);
  for (let step = 65536; step >= 1; step /= 16) {
    while (length + step <= limit && slice(one, step) === slice(other, step)) length += step;
  }
  return length;
}
