export const NOTE_AT = 3;
const ASK_AT = 5;

/** Counts, for one turn, how often each call has failed since anything happened that could mend it. */
export class Repeats {
  private readonly failures = new Map<string, number>();

  /** Returns how often this call has now failed. A change to a file may have mended any other. */
  add(name: string, input: unknown, outcome: 'failed' | 'worked' | 'changed'): number {
    const key = `${name} ${JSON.stringify(input)}`;
    const times = outcome === 'failed' ? (this.failures.get(key) ?? 0) + 1 : 0;
    if (outcome === 'changed') this.failures.clear();
    if (times) this.failures.set(key, times);
    else this.failures.delete(key);
    return times;
  }

  /** A call that has failed too often, whose count then starts again. */
  takeStuck(): { name: string; times: number } | undefined {
    for (const [key, times] of this.failures) {
      if (times < ASK_AT) continue;
      this.failures.delete(key);
      return { name: key.slice(0, key.indexOf(' ')), times };
    }
    return undefined;
  }
}
