const MAX_WORDS = 256;
const MAX_LENGTH = 4096;

function sequence(body: string): string[] | undefined {
  const [, from, to, by] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?(\d+))?$/i.exec(body) ?? [];
  if (from === undefined || to === undefined) return undefined;
  const letters = /[a-z]/i.test(from);
  if (letters !== /[a-z]/i.test(to)) return undefined;
  const position = (end: string): number => (letters ? end.charCodeAt(0) : Number(end));
  const distance = position(to) - position(from);
  const step = Number(by) || 1;
  const width = /^-?0\d/.test(from) || /^-?0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  const length = Math.min(Math.floor(Math.abs(distance) / step), MAX_WORDS) + 1;
  return Array.from({ length }, (_, index) => {
    const value = position(from) + index * step * Math.sign(distance);
    return letters ? String.fromCharCode(value) : `${value}`.padStart(width, '0');
  });
}

/** The words that the leftmost pair of braces makes, if there is one. */
function expandOnce(word: string): string[] | undefined {
  const open: number[][] = [];
  let first: { start: number; end: number; choices: string[] } | undefined;
  for (let index = 0; index < word.length; index++) {
    const character = word[index];
    if (character === '\\') index++;
    else if (character === '{') open.push([index]);
    else if (character === ',') open.at(-1)?.push(index);
    else if (character === '}') {
      const cuts = open.pop() ?? [];
      const [start] = cuts;
      if (start === undefined || (first && first.start < start)) continue;
      const pieces = cuts.map((cut, at) => word.slice(cut + 1, cuts[at + 1] ?? index));
      const choices = pieces.length > 1 ? pieces : sequence(pieces.join(''));
      if (choices) first = { start, end: index + 1, choices };
    }
  }
  return first?.choices.map((choice) => word.slice(0, first.start) + choice + word.slice(first.end));
}

/** Brace expansion of a word whose quoted characters are escaped. Undefined when it makes too much. */
export function expandBraces(word: string, spend: (work: number) => void): string[] | undefined {
  if (!word.replace(/\\./gs, '').includes('{')) return [word];
  if (word.length > MAX_LENGTH) return undefined;
  const done: string[] = [];
  const pending = [word];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    spend(next.length);
    const words = expandOnce(next);
    if (words) pending.push(...words.reverse());
    else done.push(next);
    if (done.length + pending.length > MAX_WORDS) return undefined;
  }
  return done;
}
