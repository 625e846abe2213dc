import { KiwiError } from '../../base/errors.ts';
import { restoreLineEnds } from '../../workspace/lines/ends.ts';
import { countNewlines, toLf, withoutEnd } from '../../workspace/lines/split.ts';
import { MAX_EDIT_BYTES } from '../../workspace/text-file.ts';
import { describeNearest } from './nearest.ts';

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

const MAX_LISTED = 20;

/** Matches with CRLF and LF as equals, and splices into the text as it is. */
export function replace(
  text: string,
  replacement: Replacement,
  label: string,
): { text: string; places: number } {
  const [wanted, fresh] = [toLf(replacement.old_string), toLf(replacement.new_string)];
  // Text within one line is found without converting the whole file.
  const plain = /[\r\n]/.test(wanted) ? toLf(text) : text;
  if (wanted === '' && text === '') return { text: replacement.new_string, places: 1 };
  if (wanted === '') throw new KiwiError('old_string is empty. Give the text to replace, or use write_file.');

  // Matches that overlap are ambiguous too, though replace_all can only take those that do not.
  const starts = occurrences(plain, wanted, replacement.replace_all ? wanted.length : 1);
  if (starts.length === 0)
    throw new KiwiError(`old_string is not in ${label}. ${describeNearest(toLf(text), wanted)}`);
  if (starts.length > 1 && !replacement.replace_all) {
    const lines = starts.slice(0, MAX_LISTED).map((start) => countNewlines(plain, 0, start) + 1);
    throw new KiwiError(
      `old_string occurs ${starts.length} times in ${label}, at lines ${lines.join(', ')}${starts.length > MAX_LISTED ? ', ...' : ''}. Add surrounding text to make it unique, or set replace_all.`,
    );
  }
  if (starts.length * fresh.length > MAX_EDIT_BYTES) {
    throw new KiwiError(`This would take ${label} over 20 MB, the limit for a file to edit.`);
  }

  const offsetInText = plain.length < text.length ? offsetMapper(text) : (offset: number) => offset;
  const needsEnds = fresh.includes('\n') && text.includes('\r\n');
  let [result, done] = ['', 0];
  for (const start of starts) {
    const [from, to] = [offsetInText(start), offsetInText(start + wanted.length)];
    result += text.slice(done, from) + (needsEnds ? withEndsOf(text, from, to, fresh) : fresh);
    done = to;
  }
  return { text: result + text.slice(done), places: starts.length };
}

function occurrences(text: string, wanted: string, step: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + step)) starts.push(at);
  return starts;
}

/** Turns ascending offsets in `toLf(text)` into offsets in `text`. */
function offsetMapper(text: string): (offset: number) => number {
  let [dropped, next] = [0, text.indexOf('\r\n')];
  return (offset) => {
    while (next >= 0 && next < offset + dropped) {
      dropped++;
      next = text.indexOf('\r\n', next + 2);
    }
    return offset + dropped;
  };
}

/** `fresh` with the line endings of the stretch that it replaces, or of the line in which that ends. */
function withEndsOf(text: string, from: number, to: number, fresh: string): string {
  const following = text.indexOf('\n', to - 1);
  const end = text[(following < 0 ? text.lastIndexOf('\n') : following) - 1] === '\r' ? '\r\n' : '\n';
  return withoutEnd(restoreLineEnds(text.slice(from, to) + end, `${fresh}\n`));
}
