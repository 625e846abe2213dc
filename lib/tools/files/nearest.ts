// When old_string is not found: what the file has instead, so that the next try is right.
import { clipLine, count, head } from '../../base/text/clip.ts';

const MAX_SHOWN_LINES = 30;
const COMPARED_LENGTH = 300;
const MIN_LIKENESS = 0.4;

/** Both texts have LF between lines. `name` is what the model knows `wanted` as. */
export function describeNearest(text: string, wanted: string, name = 'old_string'): string {
  const [lines, wantedLines] = [text.split('\n'), wanted.split('\n')];
  if (wantedLines.every((line) => line === '' || /^ *\d+\t/.test(line)) && /\d\t/.test(wanted)) {
    return 'It seems to include the line numbers of read_file. Leave out each number and the tab after it.';
  }
  const start = bySharedLines(lines, wantedLines) ?? byLikeness(lines, wantedLines);
  if (start === undefined) return 'Nothing like it is there. Read the file again.';

  const last = wantedLines.length - 1;
  const differing = wantedLines.findIndex(
    (part, index) => !fits(lines[start + index], part, index === 0, index === last),
  );
  const from = start + Math.max(0, differing - MAX_SHOWN_LINES / 2);
  const shown = lines.slice(from, Math.min(start + wantedLines.length, from + MAX_SHOWN_LINES));
  const how = difference(lines[start + differing], wantedLines[differing] ?? '', differing === 0, name);
  return [
    `The nearest text is below. At line ${start + differing + 1}, ${how}.`,
    ...shown.map((line, index) => `${from + index + 1}\t${clipLine(line)}`),
  ].join('\n');
}

/** old_string may start and end in the middle of a line. */
function fits(line: string | undefined, part: string, isFirst: boolean, isLast: boolean): boolean {
  if (line === undefined) return false;
  if (isFirst) return isLast ? line.includes(part) : line.endsWith(part);
  return isLast ? line.startsWith(part) : line === part;
}

/** The first line of the stretch that shares the most text with `wanted`, indentation aside. */
function bySharedLines(lines: string[], wanted: string[]): number | undefined {
  const positions = new Map(wanted.map((line, index) => [line.trim(), index]));
  const scores = new Map<number, number>();
  let [best, bestScore]: [number | undefined, number] = [undefined, 3];
  lines.forEach((line, index) => {
    const content = line.trim();
    const start = index - (positions.get(content) ?? Infinity);
    if (start < 0) return;
    const score = (scores.get(start) ?? 0) + content.length;
    scores.set(start, score);
    if (score > bestScore) [best, bestScore] = [start, score];
  });
  return best;
}

/** The same, by the line that shares the most pairs of characters with the longest one of `wanted`. */
function byLikeness(lines: string[], wanted: string[]): number | undefined {
  const longest = wanted.reduce((a, b) => (b.trim().length > a.trim().length ? b : a));
  const sample = head(longest.trim(), COMPARED_LENGTH);
  const pairAt = (text: string, at: number): number => (text.charCodeAt(at) << 16) | text.charCodeAt(at + 1);
  // Each pair remembers the last line that had it, so that it counts once a line.
  const pairs = new Map(Array.from({ length: sample.length - 1 }, (_, at) => [pairAt(sample, at), -1]));
  let [best, bestShared]: [number | undefined, number] = [undefined, pairs.size * MIN_LIKENESS];
  lines.forEach((line, index) => {
    let shared = 0;
    for (let at = 0; at + 1 < Math.min(line.length, COMPARED_LENGTH); at++) {
      if ((pairs.get(pairAt(line, at)) ?? index) === index) continue;
      pairs.set(pairAt(line, at), index);
      shared++;
    }
    if (shared > bestShared) [best, bestShared] = [index, shared];
  });
  return best === undefined ? undefined : Math.max(0, best - wanted.indexOf(longest));
}

function difference(line: string | undefined, part: string, mayStartInside: boolean, name: string): string {
  if (line === undefined) return `the file has ended, with no final newline, where ${name} goes on`;
  const [word = ''] = part.trim().split(/\b/);
  const inside = mayStartInside ? line.indexOf(word) : -1;
  const before = line.slice(0, Math.max(0, inside));
  const own = line.slice(/^\s/.test(part) ? before.trimEnd().length : before.length);
  let same = 0;
  while (same < part.length && own[same] === part[same]) same++;
  if (/^\s/.test(own.slice(same)) || /^\s/.test(part.slice(same)))
    same = part.slice(0, same).trimEnd().length;
  return `the file has ${spell(own.slice(same))} where ${name} has ${spell(part.slice(same))}`;
}

/** Names the start of `rest`, above all what the eye cannot tell apart. */
function spell(rest: string): string {
  if (rest === '') return 'the end of the line';
  const runs = /^[ \t]+/.exec(rest)?.[0].match(/ +|\t+/g);
  if (runs) return runs.map((run) => count(run.length, run[0] === ' ' ? 'space' : 'tab')).join(' and ');
  const code = rest.codePointAt(0) ?? 0;
  const unusual =
    code < 0x20 || code > 0x7e ? ` (U+${code.toString(16).toUpperCase().padStart(4, '0')} first)` : '';
  return JSON.stringify(head(rest, 30).toWellFormed()) + unusual;
}
