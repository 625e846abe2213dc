// Which lines of two texts differ, in bounded time and always with the same answer.
import { diffArrays } from 'diff/lib/diff/array.js';

/** Lines `oldFrom` up to `oldTo` became lines `newFrom` up to `newTo`. */
export interface Span {
  oldFrom: number;
  oldTo: number;
  newFrom: number;
  newTo: number;
}

/** Myers' algorithm takes up to lines x differences steps. One alignment may take about this many in all. */
const STEP_BUDGET = 4_000_000;
const MAX_DIFFERENCES = 400;

export function align(before: string[], after: string[]): Span[] {
  const whole = { oldFrom: 0, oldTo: before.length, newFrom: 0, newTo: after.length };
  const allowed = Math.min(MAX_DIFFERENCES, Math.ceil(STEP_BUDGET / (before.length + after.length + 1)));
  const smallest = (span: Span): Span[] | undefined => smallestSpans(before, after, span, allowed);
  return (
    aroundSharedLines(before, after) ??
    smallest(whole) ??
    gapsBetweenUniqueLines(before, after).flatMap((gap) => smallest(gap) ?? roughSpans(before, after, gap))
  );
}

/** The smallest spans with no search, where the lines that both texts have are in the same order in each. */
function aroundSharedLines(before: string[], after: string[]): Span[] | undefined {
  const isShared = new Map<string, boolean>();
  for (const line of after) isShared.set(line, false);
  const kept = before.map((line) => isShared.has(line) && Boolean(isShared.set(line, true)));
  if (!kept.includes(true) && before.length + after.length > 0)
    return [{ oldFrom: 0, oldTo: before.length, newFrom: 0, newTo: after.length }];
  const spans: Span[] = [];
  for (let [oldTo, newTo] = [0, 0]; oldTo <= before.length; oldTo++, newTo++) {
    const [oldFrom, newFrom] = [oldTo, newTo];
    while (kept[oldTo] === false) oldTo++;
    while (newTo < after.length && !isShared.get(after[newTo] ?? '')) newTo++;
    if (before[oldTo] !== after[newTo]) return undefined;
    if (oldTo > oldFrom || newTo > newFrom) spans.push({ oldFrom, oldTo, newFrom, newTo });
  }
  return spans;
}

function smallestSpans(before: string[], after: string[], span: Span, allowed: number): Span[] | undefined {
  if (span.oldFrom === span.oldTo || span.newFrom === span.newTo) {
    return span.oldFrom === span.oldTo && span.newFrom === span.newTo ? [] : [span];
  }
  const parts = diffArrays(before.slice(span.oldFrom, span.oldTo), after.slice(span.newFrom, span.newTo), {
    maxEditLength: allowed,
  });
  if (!parts) return undefined;
  const spans: Span[] = [];
  let { oldFrom, newFrom } = span;
  for (const { added, removed, count } of parts) {
    const oldTo = added ? oldFrom : oldFrom + count;
    const newTo = removed ? newFrom : newFrom + count;
    if (added || removed) extend(spans, { oldFrom, oldTo, newFrom, newTo });
    [oldFrom, newFrom] = [oldTo, newTo];
  }
  return spans;
}

/** For a gap too different to search: line against line, from both ends, and all that is left as one span. */
function roughSpans(before: string[], after: string[], gap: Span): Span[] {
  let { oldFrom, oldTo, newFrom, newTo } = gap;
  const sameLength = oldTo - oldFrom === newTo - newFrom;
  const spans: Span[] = [];
  for (; oldFrom < oldTo && newFrom < newTo; oldFrom++, newFrom++) {
    if (before[oldFrom] === after[newFrom]) continue;
    if (!sameLength) break;
    extend(spans, { oldFrom, oldTo: oldFrom + 1, newFrom, newTo: newFrom + 1 });
  }
  while (oldFrom < oldTo && newFrom < newTo && before[oldTo - 1] === after[newTo - 1]) {
    oldTo--;
    newTo--;
  }
  return sameLength ? spans : [{ oldFrom, oldTo, newFrom, newTo }];
}

function extend(spans: Span[], span: Span): void {
  const last = spans.at(-1);
  if (last?.oldTo === span.oldFrom) Object.assign(last, { oldTo: span.oldTo, newTo: span.newTo });
  else spans.push(span);
}

/** Patience diff: lines that occur once on each side, and in the same order, cut the texts into small gaps. */
function gapsBetweenUniqueLines(before: string[], after: string[]): Span[] {
  const inAfter = uniquePositions(after);
  const pairs: Pair[] = [];
  for (const [line, old] of uniquePositions(before)) {
    const now = inAfter.get(line) ?? REPEATED;
    if (old !== REPEATED && now !== REPEATED) pairs.push({ old, now });
  }
  const gaps: Span[] = [];
  let [oldFrom, newFrom] = [0, 0];
  for (const { old, now } of [...longestAscendingRun(pairs), { old: before.length, now: after.length }]) {
    if (old > oldFrom || now > newFrom) gaps.push({ oldFrom, oldTo: old, newFrom, newTo: now });
    [oldFrom, newFrom] = [old + 1, now + 1];
  }
  return gaps;
}

const REPEATED = -1;

function uniquePositions(lines: string[]): Map<string, number> {
  const positions = new Map<string, number>();
  lines.forEach((line, index) => {
    positions.set(line, positions.has(line) ? REPEATED : index);
  });
  return positions;
}

interface Pair {
  old: number;
  now: number;
  previous?: Pair;
}

function longestAscendingRun(pairs: Pair[]): Pair[] {
  const ends: Pair[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle]?.now ?? 0) < pair.now) low = middle + 1;
      else high = middle;
    }
    if (low > 0) pair.previous = ends[low - 1];
    ends[low] = pair;
  }
  const run: Pair[] = [];
  for (let pair = ends.at(-1); pair; pair = pair.previous) run.push(pair);
  return run.reverse();
}
