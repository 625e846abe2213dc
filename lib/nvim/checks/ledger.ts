// What is known of each file that a turn's edits were judged by, so that a later word shows what is new in it.
import type { Aftermath, Diagnostic, Look } from '../../workspace/diagnostics.ts';
import type { EditorCalls } from '../calls.ts';
import {
  type Entry,
  earlierOf,
  type Finding,
  newsIn,
  type Subjects,
  without,
  withoutText,
} from './findings.ts';

interface Account {
  /** The server's last word. */
  last: Finding;
  /** What was wrong before, and what the model has been told. */
  known: Entry[];
  comparable: boolean;
  written?: Set<string>;
  /** Its word before the edit. */
  earlier?: Finding;
  /** How to ask again, while there is no answer. */
  role?: 'changed' | 'caller';
}

const keyOf = ({ id, slow, path }: Finding): string => `${id}:${slow ?? false}:${path}`;

export class Ledger implements Aftermath {
  readonly #calls: EditorCalls;
  readonly #accounts = new Map<string, Account>();
  /** Files stay open while a server still owes an answer for them. */
  #leases: number[];
  /** News that came between two edits. */
  #untold: Entry[] = [];
  /** Two ways of reporting often find the same mistake, in other words. */
  readonly #toldLines = new Set<string>();

  constructor(
    calls: EditorCalls,
    lease: number,
    { before, after, subjects }: { before: Finding[]; after: Finding[]; subjects: Subjects },
  ) {
    this.#calls = calls;
    this.#leases = [lease];
    // A slow check has yet to speak of this edit.
    const slow = before
      .filter((finding) => finding.slow)
      .map((finding) => ({ ...finding, confirmed: false }));
    for (const last of [...slow, ...after.filter((finding) => !finding.slow)]) {
      const earlier = earlierOf(last, before);
      const change = subjects.changed.find(({ buf }) => buf === last.buf);
      const isCaller = subjects.callers.some(({ buf }) => buf === last.buf);
      const account: Account = {
        last,
        earlier,
        known: (last.confirmed ? last : earlier)?.entries ?? [],
        comparable: Boolean(last.slow || last.confirmed || change?.created || earlier?.confirmed),
        written: change?.written,
      };
      if (!last.confirmed && !last.slow && (change || isCaller)) account.role = change ? 'changed' : 'caller';
      this.#accounts.set(keyOf(last), account);
      this.#noteTold(without(last.entries, earlier?.entries ?? []));
    }
    this.#releaseIfAnswered();
  }

  /** The baseline of this edit may hold news of an earlier one, which must not pass for old. */
  absorb(older: Aftermath): void {
    if (!(older instanceof Ledger) || older.#calls !== this.#calls) {
      older.close();
      return;
    }
    for (const line of older.#toldLines) this.#toldLines.add(line);
    this.#untold = older.#untold;
    for (const account of this.#accounts.values()) {
      const old = account.earlier && older.#accountFor(account.earlier);
      if (!old || !account.earlier || !(old.last.slow || old.last.pushed || old.role)) continue;
      const unheard = older.#newsOf(old, account.earlier);
      const settled = account.last.confirmed && !account.last.slow;
      // Those that this edit has mended need not be told.
      if (settled) this.#untold.push(...without(unheard, without(unheard, account.last.entries)));
      else account.known = without(account.known, unheard);
    }
    for (const [key, old] of older.#accounts) {
      const superseded = this.#accounts.has(key) || (old.last.slow && this.#accountFor(old.last));
      if (!superseded) this.#accounts.set(key, old);
    }
    this.#leases.push(...older.#leases);
    this.#releaseIfAnswered();
  }

  async look({ timeoutMs, silenceMs, signal }: Look): Promise<Diagnostic[]> {
    const accounts = [...this.#accounts.values()];
    const owed = (role: Account['role']): number[] => [
      ...new Set(accounts.flatMap((account) => (account.role === role ? (account.last.buf ?? []) : []))),
    ];
    const pushing = accounts
      .filter(({ last }) => (last.slow ? last.path === '' : last.pushed))
      .map(({ last: { id, path } }) => ({ id, path }));
    const ask = (name: string, ...args: unknown[]): Promise<Finding[]> =>
      this.#calls.job({ timeoutMs, signal }, `diagnostics.${name}`, ...args);
    const buffers = { changed: owed('changed'), caller: owed('caller') };
    const [answers, pushes] = await Promise.all([
      accounts.some(({ role }) => role)
        ? ask('collect', buffers, { after: true, silence_ms: silenceMs })
        : [],
      pushing.length > 0 ? ask('latest', pushing, silenceMs > 0) : [],
    ]);

    const news = this.#untold.splice(0);
    const isOwed = (finding: Finding): boolean => Boolean(this.#accounts.get(keyOf(finding))?.role);
    for (const now of [...answers.filter(isOwed), ...pushes]) {
      const account = now.confirmed ? this.#accountFor(now) : undefined;
      if (!account) continue;
      const found = this.#newsOf(account, now);
      news.push(...found.filter((entry) => !now.slow || !this.#toldLines.has(lineOf(entry))));
      const last = { ...now, tick: account.last.tick, buf: account.last.buf };
      this.#accounts.set(keyOf(now), {
        ...account,
        last,
        role: undefined,
        known: [...account.known, ...found],
      });
    }
    this.#releaseIfAnswered();
    return news.map(withoutText);
  }

  unfinished(): string[] {
    const running = [...this.#accounts.values()].filter(({ last }) => !last.path && !last.confirmed);
    return running.map(({ last }) => last.server);
  }

  close(): void {
    for (const lease of this.#leases.splice(0)) this.#calls.post('lease.release', lease);
  }

  /** A slow check covers the project, so a file that it had not named was clean. */
  #accountFor(finding: Finding): Account | undefined {
    const own = this.#accounts.get(keyOf(finding));
    if (own || !finding.slow || !this.#accounts.has(keyOf({ ...finding, path: '' }))) return own;
    return { last: finding, known: [], comparable: true };
  }

  /** Once the user has typed in a file, only the lines that the model wrote are the model's. */
  #newsOf({ last, known, comparable, written }: Account, now: Finding): Entry[] {
    const typedIn = !now.slow && now.buf !== undefined && now.buf === last.buf && now.tick !== last.tick;
    return newsIn(now, known, { comparable: comparable && !typedIn, written }).news;
  }

  #noteTold(entries: Entry[]): void {
    for (const entry of entries) this.#toldLines.add(lineOf(entry));
  }

  #releaseIfAnswered(): void {
    if (![...this.#accounts.values()].some(({ role }) => role)) this.close();
  }
}

function lineOf({ path, line, severity }: Entry): string {
  return `${path}:${line}:${severity}`;
}
