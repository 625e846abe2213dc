// What each mode of web_fetch keeps of a page.
import { setImmediate as nextTick } from 'node:timers/promises';
import { count, head } from '../base/text/clip.ts';
import { fold, isStopWord } from '../base/text/terms.ts';
import type { Kind } from './content.ts';
import { dataUnits, sentencesOf } from './sentences.ts';

const TRUNCATED_LENGTH = 8000;
const AROUND_MATCH = 10;
const WITHOUT_MATCH = 20;

export interface Excerpt {
  text: string;
  /** What was left out, and how to get it. */
  note?: string;
}

export function truncated(text: string): Excerpt {
  if (text.length <= TRUNCATED_LENGTH) return { text };
  const note = `The first ${TRUNCATED_LENGTH} of ${text.length} characters. Mode "full" returns all.`;
  return { text: head(text, TRUNCATED_LENGTH), note };
}

/** Commas part the terms. A phrase that is not on the page is looked for word by word. */
function termsIn(page: string, searchTerms: string): string[] {
  const words = new Intl.Segmenter(undefined, { granularity: 'word' });
  return fold(searchTerms)
    .split(/[,、]/)
    .map((phrase) => phrase.trim().replace(/^"|"$/g, ''))
    .filter(Boolean)
    .flatMap((phrase) => {
      if (page.includes(phrase)) return [phrase];
      // Only scripts without spaces need the segmenter, which would take `no-such-flag` apart.
      const parts = /^[!-~ ]*$/.test(phrase)
        ? phrase.split(' ').map((word) => word.replace(/^["']|["'?!.:;]$/g, ''))
        : [...words.segment(phrase)].filter((part) => part.isWordLike).map((part) => part.segment);
      return parts.filter((word) => word.length > 1 && !isStopWord(word));
    });
}

export async function selective(
  text: string,
  kind: Kind,
  searchTerms: string,
  signal: AbortSignal,
): Promise<Excerpt> {
  const units: string[] = [];
  for (const unit of kind === 'data' ? dataUnits(text) : sentencesOf(text)) {
    // A heading is no sentence, and goes with the one below it.
    const isBelowHeading = /^\n*#{1,6} .*\n+$/.test(units.at(-1) ?? '');
    if (isBelowHeading || (!unit.trim() && units.length)) units[units.length - 1] += unit;
    else if (units.push(unit) % 1000 === 0) await nextTick(undefined, { signal });
  }
  const folded: string[] = [];
  for (const unit of units)
    if (folded.push(fold(unit).replace(/\s+/g, ' ')) % 1000 === 0) await nextTick(undefined, { signal });
  const terms = termsIn(folded.join(''), searchTerms);
  const matches = folded.flatMap((unit, index) => (terms.some((term) => unit.includes(term)) ? [index] : []));
  const total = count(units.length, kind === 'data' ? 'part' : 'sentence');

  if (!matches.length) {
    const notes = [
      searchTerms.trim() && 'Nothing matches search_terms.',
      units.length > WITHOUT_MATCH &&
        `The first ${WITHOUT_MATCH} of ${total}. For more, give search_terms, or mode "truncated" or "full".`,
    ];
    return { text: units.slice(0, WITHOUT_MATCH).join(''), note: notes.filter(Boolean).join(' ') };
  }

  const ranges: { start: number; end: number }[] = [];
  for (const match of matches) {
    const [start, end, last] = [Math.max(0, match - AROUND_MATCH), match + AROUND_MATCH + 1, ranges.at(-1)];
    if (last && start <= last.end) last.end = end;
    else ranges.push({ start, end });
  }
  const kept = ranges
    .map(({ start, end }) => units.slice(start, end).join('').trimEnd())
    .join('\n\n[...]\n\n');
  if (kept === text.trimEnd()) return { text };
  return { text: kept, note: `The text around ${count(matches.length, 'match', 'matches')} in ${total}.` };
}
