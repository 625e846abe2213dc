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

/** Stretches longer than this are cut in two before they are split into lines. */
const LONG_STRETCH = 16 * 1024;
const ANCHOR_TRIES = 8;

/** In order. Only the stretches around the differences are split into lines. */
export function diffLines(before: string, after: string): LineEdit[] {
  const edits: LineEdit[] = [];
  let [counted, line, shift] = [0, 0, 0];
  for (const stretch of differingStretches({ offset: 0, before, after })) {
    const [oldLines, newLines] = [splitLines(stretch.before), splitLines(stretch.after)];
    line += countNewlines(before, counted, stretch.offset);
    counted = stretch.offset;
    let [passed, offset] = [0, stretch.offset];
    for (const { oldFrom, oldTo, newFrom, newTo } of align(oldLines, newLines)) {
      for (; passed < oldFrom; passed++) offset += oldLines[passed]?.length ?? 0;
      const [removed, added] = [oldLines.slice(oldFrom, oldTo), newLines.slice(newFrom, newTo)];
      edits.push({ oldLine: line + oldFrom, newLine: line + oldFrom + shift, offset, removed, added });
      shift += added.length - removed.length;
    }
  }
  return edits;
}

/** Whole lines of each text. `offset` is where they start in the text before. */
interface Stretch {
  offset: number;
  before: string;
  after: string;
}

function differingStretches(whole: Stretch): Stretch[] {
  if (whole.before === whole.after) return [];
  const stretch = trimmed(whole);
  const { offset, before, after } = stretch;
  const anchor = Math.min(before.length, after.length) > LONG_STRETCH ? findAnchor(before, after) : undefined;
  if (!anchor) return [stretch];
  const { old, now, length } = anchor;
  return [
    { offset, before: before.slice(0, old), after: after.slice(0, now) },
    { offset: offset + old + length, before: before.slice(old + length), after: after.slice(now + length) },
  ].flatMap(differingStretches);
}

function trimmed({ offset, before, after }: Stretch): Stretch {
  const start = lineStart(before, commonLength(before, after, 'start'));
  const kept = commonLastLines(before.slice(start), after.slice(start));
  const cut = (text: string): string => text.slice(start, text.length - kept);
  return { offset: offset + start, before: cut(before), after: cut(after) };
}

/** A line near the middle that both texts have once, in about the same place. */
function findAnchor(before: string, after: string): { old: number; now: number; length: number } | undefined {
  const growth = after.length - before.length;
  const slack = before.length / 16;
  let old = nextLineStart(before, before.length >> 1);
  for (let tries = 0; tries < ANCHOR_TRIES && old < before.length; tries++) {
    const end = nextLineStart(before, old);
    const line = before.slice(old - 1, end);
    const isOnce = (text: string, at: number): boolean => at > 0 && !text.includes(line, at);
    const now = line.endsWith('\n') ? after.indexOf(line) + 1 : 0;
    const isNear = now - old > Math.min(0, growth) - slack && now - old < Math.max(0, growth) + slack;
    if (isNear && isOnce(after, now) && isOnce(before, before.indexOf(line) + 1)) {
      return { old, now, length: end - old };
    }
    old = end;
  }
  return undefined;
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
