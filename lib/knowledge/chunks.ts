import { runsOf } from '../base/text/runs.ts';
import { termsOf } from '../base/text/terms.ts';

/** Past the first length a chunk ends at a blank line, and past the second at any line. */
const GOOD_LENGTH = 600;
const MAX_LENGTH = 1200;

export interface Chunk {
  /** Where it starts, 1-based. */
  line: number;
  text: string;
  /** Joined by spaces, as `Ranking` takes them. */
  terms: string;
  /** Base64 of 32-bit floats. */
  vector?: string;
}

function* passagesOf(whole: string): Generator<{ line: number; text: string }> {
  let open = { line: 1, text: '' };
  for (const [index, line] of whole.split(/\r?\n/).entries()) {
    const isBreak = /^#{1,3} /.test(line)
      ? open.text.endsWith('\n\n')
      : !line.trim() && open.text.length > GOOD_LENGTH;
    if (isBreak || !open.text.trim() || open.text.length + line.length > MAX_LENGTH) {
      yield open;
      open = { line: index + 1, text: '' };
    }
    if (line.length > MAX_LENGTH)
      for (const text of runsOf(line, MAX_LENGTH)) yield { line: index + 1, text };
    else open.text += `${line}\n`;
  }
  yield open;
}

/** The words of `title`, such as a file's name, count in each chunk. */
export function* chunksOf(whole: string, title: string): Generator<Chunk> {
  const titleTerms = termsOf(title);
  for (const { line, text } of passagesOf(whole))
    if (text.trim()) yield { line, text: text.trimEnd(), terms: [...titleTerms, ...termsOf(text)].join(' ') };
}
