import { distance } from 'fastest-levenshtein';

const MAX_LENGTH = 200;

/** The few of `names` that `typed` may have been meant for, the likeliest first. */
export function nearestNames(typed: string, names: readonly string[], limit = 3): string[] {
  const wanted = typed.slice(0, MAX_LENGTH).toLowerCase();
  const gapTo = (name: string): number => {
    const known = name.toLowerCase();
    const gap = distance(wanted, known) / Math.max(wanted.length, known.length);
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
