const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.6;

function occurrences(term: string, terms: string): number {
  const needle = ` ${term} `;
  let found = 0;
  for (let at = terms.indexOf(needle); at >= 0; at = terms.indexOf(needle, at + 1)) found++;
  return found;
}

/** BM25 for one query, over texts that stream past once: no index has to be built or held in memory. */
export class Ranking<T> {
  private readonly matches: { item: T; counts: number[]; length: number }[] = [];
  private texts = 0;
  private totalLength = 0;

  constructor(private readonly query: string[]) {}

  /** `terms` are the text's own, joined by spaces. */
  add(item: T, terms: string): void {
    this.texts++;
    this.totalLength += terms.length;
    const padded = ` ${terms} `;
    const counts = this.query.map((term) => occurrences(term, padded));
    if (counts.some(Boolean)) this.matches.push({ item, counts, length: terms.length });
  }

  /** The texts that hold any term, best first. */
  ranked(): T[] {
    const rarities = this.query.map((_, index) => {
      const holders = this.matches.filter(({ counts }) => counts[index]).length;
      return Math.log(1 + (this.texts - holders + 0.5) / (holders + 0.5));
    });
    const scored = this.matches.map(({ item, counts, length }) => {
      const damping =
        SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length * this.texts) / this.totalLength);
      const sum = counts.reduce(
        (sum, found, index) => sum + ((rarities[index] ?? 0) * found) / (found + damping),
        0,
      );
      // A text with most of the terms beats one that repeats a single rare term.
      return { item, score: sum * Math.sqrt(counts.filter(Boolean).length) };
    });
    return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
  }
}
