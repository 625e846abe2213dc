import { applyEdits, diffLines, type LineEdit } from './diff.ts';

/** 1-based and inclusive. */
export interface LineRange {
  first: number;
  last: number;
}

export interface Merged {
  /** `theirs`, with every edit of ours that is no conflict. */
  text: string;
  /** The lines of `theirs` that we would have changed too. */
  conflicts: LineRange[];
}

/** A three-way merge by lines. Unlike in diff3, changes to neighbouring lines are no conflict. */
export function mergeTexts(base: string, ours: string, theirs: string): Merged {
  if (theirs === base || theirs === ours) return { text: ours, conflicts: [] };
  // The final newline is merged apart, or adding a line after an unended one would count as changing it.
  const end = base.includes('\r\n') ? '\r\n' : '\n';
  const ended = (text: string): string => (isUnended(text) ? text + end : text);
  const [ourEdits, theirEdits] = [diffLines(ended(base), ended(ours)), diffLines(ended(base), ended(theirs))];

  const conflicts: LineRange[] = [];
  let passed = 0;
  const taken = ourEdits.filter((our) => {
    while (endLine(theirEdits[passed]) < our.oldLine) passed++;
    let free = true;
    for (let index = passed; ; index++) {
      const their = theirEdits[index];
      if (!their || their.oldLine > endLine(our)) return free;
      if (!overlap(our, their)) continue;
      free = false;
      if (!isSame(our, their)) conflicts.push(clash(our, their));
    }
  });

  const edits = [...theirEdits, ...taken].sort((a, b) => a.oldLine - b.oldLine || endLine(a) - endLine(b));
  const text = applyEdits(ended(base), edits);
  const unended = isUnended(theirs) === isUnended(base) ? isUnended(ours) : isUnended(theirs);
  return {
    text: unended ? text.slice(0, text.endsWith(end) ? -end.length : -1) : text,
    conflicts,
  };
}

/** "line 3", "lines 3-5, 9". */
export function describeRanges(ranges: LineRange[]): string {
  const spelled = [
    ...new Set(ranges.map(({ first, last }) => (last > first ? `${first}-${last}` : `${first}`))),
  ];
  const list = spelled.slice(0, 10).join(', ') + (spelled.length > 10 ? ', ...' : '');
  return `${/^\d+$/.test(list) ? 'line' : 'lines'} ${list}`;
}

const isUnended = (text: string): boolean => text !== '' && !text.endsWith('\n');

const endLine = (edit: LineEdit | undefined): number =>
  edit ? edit.oldLine + edit.removed.length : Infinity;

/** Two insertions at one place overlap, because nothing says which goes first. */
function overlap(one: LineEdit, other: LineEdit): boolean {
  if (one.removed.length + other.removed.length === 0) return one.oldLine === other.oldLine;
  return one.oldLine < endLine(other) && other.oldLine < endLine(one);
}

/** In `theirs`. Where they changed line for line, only the lines that both touch. */
function clash(our: LineEdit, their: LineEdit): LineRange {
  const whole = newRange(their);
  if (their.added.length !== their.removed.length) return whole;
  const shift = their.newLine - their.oldLine;
  const first = Math.max(whole.first, our.oldLine + shift + 1);
  return { first, last: Math.max(first, Math.min(whole.last, endLine(our) + shift)) };
}

/** The lines that an edit added, or the one after those that it only removed. */
export function newRange({ newLine, added }: LineEdit): LineRange {
  return { first: newLine + 1, last: newLine + Math.max(1, added.length) };
}

function isSame(one: LineEdit, other: LineEdit): boolean {
  return (
    one.oldLine === other.oldLine &&
    endLine(one) === endLine(other) &&
    one.added.join('') === other.added.join('')
  );
}
