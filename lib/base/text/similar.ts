import { distance } from 'fastest-levenshtein';

const MAX_LENGTH = 200;

/** Whether two neighbouring letters changed places: one slip, though two edits. */
function isSwapped(typed: string, name: string): boolean {
  const at = typed.split('').findIndex((letter, index) => letter !== name[index]);
  return at >= 0 && `${typed.slice(0, at)}${typed[at + 1]}${typed[at]}${typed.slice(at + 2)}` === name;
}

/** The few of `names` that `typed` may have been meant for, the likeliest first. */
export function nearestNames(typed: string, names: readonly string[], limit = 3): string[] {
  const wanted = typed.slice(0, MAX_LENGTH).toLowerCase();
  const gapTo = (name: string): number => {
    const known = name.toLowerCase();
    const slips = isSwapped(wanted, known) ? 1 : distance(wanted, known);
    const gap = slips / Math.max(wanted.length, known.length);
    const isPart =
      Math.min(wanted.length, known.length) > 2 && (wanted.includes(known) || known.includes(wanted));
    return isPart ? Math.min(gap, 0.4) : gap;
  };
  return names
    .map((name) => ({ name, gap: gapTo(name) }))
    .filter(({ gap }) => gap < 0.5)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, limit)
    .map(({ name }) => name);
}
