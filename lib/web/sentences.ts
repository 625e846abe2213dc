// Cuts a page into the units that `selective` counts. Joined again, they are the page.
import { runsOf } from '../base/text/runs.ts';

/** Bounds a unit where no sentence ends, and the segmenter, whose time grows with the square of its input. */
const MAX_PROSE_LENGTH = 1500;
const MAX_BLOCK_LENGTH = 4000;
const DATA_LENGTH = 400;
const CODE_OR_TABLE = /^ *(`{3,})[^`\n]*\n[\s\S]*?(?:^ *\1$|(?![\s\S]))|(?:^\|.*\|(?:\n|$))+/gm;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'sentence' });

/** The segmenter also stops after a list's number, at the `?` of a URL, and inside a link's text. */
const isWhole = (sentence: string): boolean =>
  /\p{L}/u.test(sentence) &&
  (sentence.endsWith('\n') ||
    (!/[!-~]$/.test(sentence) && sentence.lastIndexOf('[') <= sentence.lastIndexOf(']')));

function* proseSentences(text: string): Generator<string> {
  for (const run of runsOf(text, MAX_PROSE_LENGTH)) {
    let start = 0;
    // A line that was only wrapped does not end its sentence.
    for (const { index, segment } of segmenter.segment(run.replace(/(?<=[^\n.!?])\n(?= *\p{Ll})/gu, ' '))) {
      const sentence = run.slice(start, index + segment.length);
      if (!isWhole(sentence)) continue;
      yield sentence;
      start += sentence.length;
    }
    if (start < run.length) yield run.slice(start);
  }
}

export const dataUnits = (text: string): string[] => runsOf(text, DATA_LENGTH);

/** A code block or a table is one unit, unless it is long. */
export function* sentencesOf(text: string): Generator<string> {
  let start = 0;
  for (const { 0: block, index } of text.matchAll(CODE_OR_TABLE)) {
    yield* proseSentences(text.slice(start, index));
    yield* block.length > MAX_BLOCK_LENGTH ? dataUnits(block) : [block];
    start = index + block.length;
  }
  yield* proseSentences(text.slice(start));
}
