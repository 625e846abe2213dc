// Puts a patch's hunks into a text.
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { type Hunk, sideOf } from '../../dialects/patch.ts';
import { restoreLineEnds } from '../../workspace/lines/ends.ts';
import { splitLines, toLf } from '../../workspace/lines/split.ts';
import { describeNearest } from '../files/nearest.ts';

/** Ever looser ways to compare lines. Models that write this format count on all four. */
const SPELLINGS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) =>
    line
      .trim()
      .replace(/[\p{Pd}−]/gu, '-')
      .replace(/[‘-‛]/g, "'")
      .replace(/[“-‟]/g, '"')
      .replace(/\p{Zs}/gu, ' '),
];

/** The first two places from `from` on where `wanted` fits, by the strictest comparison that finds one. */
function placesOf(lines: string[], wanted: string[], from: number): number[] {
  for (const spell of SPELLINGS) {
    const spelled = wanted.map(spell);
    const places: number[] = [];
    for (let at = from; at + wanted.length <= lines.length && places.length < 2; at++)
      if (spelled.every((line, index) => spell(lines[at + index] as string) === line)) places.push(at);
    if (places.length) return places;
  }
  return [];
}

function anchorAt(lines: string[], anchor: string, from: number): number {
  const [whole] = placesOf(lines, [anchor], from);
  const at = whole ?? lines.findIndex((line, index) => index >= from && line.includes(anchor.trim()));
  if (at < 0)
    throw new KiwiError(
      `its "@@ ${oneLine(anchor)}" is no line of the file${from ? ` after line ${from}` : ''}.`,
    );
  return at;
}

function locate(lines: string[], hunk: Hunk, done: number): number[] {
  const old = sideOf(hunk, '-');
  let from = done;
  for (const anchor of hunk.anchors) from = anchorAt(lines, anchor, from) + 1;
  if (!old.length) return [hunk.anchors.length && !hunk.atEnd ? from : lines.length];
  // The anchor's own line is often the first of the context too.
  if (hunk.anchors.length) from--;
  const atEnd = hunk.atEnd ? placesOf(lines, old, Math.max(from, lines.length - old.length)) : [];
  const places = atEnd.length ? atEnd : placesOf(lines, old, from);
  if (places.length) return hunk.anchors.length ? places.slice(0, 1) : places;
  const [earlier] = placesOf(lines, old, 0);
  throw new KiwiError(
    earlier === undefined
      ? `its old lines are not in the file. ${describeNearest(lines.join('\n'), old.join('\n'), 'the hunk')}`
      : `its old lines are at line ${earlier + 1}, above its @@ line or the hunk before it. Give hunks in the file's order.`,
  );
}

/** A final newline is often taken for one more empty line of context. */
function withoutLastBlank(hunk: Hunk): Hunk {
  const last = hunk.lines.at(-1);
  return last?.sign === ' ' && last.text === '' ? { ...hunk, lines: hunk.lines.slice(0, -1) } : hunk;
}

/** Context lines keep the file's own text, and the file keeps its line endings and its last newline or lack of one. */
export function applyHunks(text: string, hunks: Hunk[], label: string): { text: string; notes: string[] } {
  const plain = toLf(text);
  const lines = splitLines(plain).map((line) => line.replace(/\n$/, ''));
  const parts: string[][] = [];
  const notes: string[] = [];
  let done = 0;
  for (const [index, given] of hunks.entries()) {
    const name = `Hunk ${index + 1} of ${label}`;
    const hunk = placesOf(lines, sideOf(given, '-'), done).length ? given : withoutLastBlank(given);
    try {
      const [start = 0, other] = locate(lines, hunk, done);
      if (other !== undefined)
        notes.push(`${name} fits more than one place. It went to line ${start + 1}, not ${other + 1}.`);
      parts.push(lines.slice(done, start));
      done = start;
    } catch (error) {
      throw error instanceof KiwiError
        ? new KiwiError(`Nothing was changed. ${name}: ${error.message}`)
        : error;
    }
    for (const { sign, text } of hunk.lines) {
      if (sign !== '-') parts.push([sign === '+' ? text : (lines[done] as string)]);
      if (sign !== '+') done++;
    }
  }
  const result = [...parts, lines.slice(done)].flat();
  const end = result.length && (plain === '' || plain.endsWith('\n')) ? '\n' : '';
  return { text: restoreLineEnds(text, result.join('\n') + end), notes };
}
