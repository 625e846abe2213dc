// What the servers say now, less what they said before.
import type { Diagnostic, DiagnosticReport } from '../../workspace/diagnostics.ts';

/** With the text of its line, by which it is known again after lines have moved. */
export interface Entry extends Diagnostic {
  text?: string;
}

/** What one server says of one file, as lua/kiwi/editor/diagnostics.lua sends it. */
export interface Finding {
  id: number;
  server: string;
  /** Empty in the slow finding that stands for every file without one. */
  path: string;
  buf?: number;
  tick?: number;
  entries: Entry[];
  confirmed: boolean;
  pushed?: boolean;
  blind?: boolean;
  slow?: boolean;
}

export interface ChangedFile {
  buf: number;
  /** As the change spells it, which the buffer may not. */
  path: string;
  /** The lines that the change wrote. */
  written: Set<string>;
  created: boolean;
}

/** The files that a change set is judged by. */
export interface Subjects {
  changed: ChangedFile[];
  callers: { buf: number; path: string }[];
  /** How many more callers there are; true if they could not be looked for. */
  beyond: number | true;
  others: number[];
}

export function withoutText({ text: _, ...diagnostic }: Entry): Diagnostic {
  return diagnostic;
}

/** As Lua takes them. */
export function buffersOf({ changed, callers, others }: Subjects): Record<string, number[]> {
  return { changed: changed.map(({ buf }) => buf), caller: callers.map(({ buf }) => buf), other: others };
}

/** The earlier word of the same server on the same file, which may have been renamed since. */
export function earlierOf(now: Finding, before: Finding[]): Finding | undefined {
  return before.find(
    ({ id, slow, buf, path }) =>
      id === now.id && slow === now.slow && (path === now.path || (buf !== undefined && buf === now.buf)),
  );
}

/** Each earlier one cancels one with its message: on a line with the same text if there is one, else anywhere. */
export function without(entries: Entry[], earlier: Entry[]): Entry[] {
  const byMessage = ({ severity, message }: Entry): string => `${severity} ${message}`;
  const byLine = (entry: Entry): string => `${byMessage(entry)}\n${entry.text}`;
  return unmatched(unmatched(entries, earlier, byLine), unmatched(earlier, entries, byLine), byMessage);
}

function unmatched<T>(entries: T[], others: T[], keyOf: (entry: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return entries.filter((entry) => {
    const left = counts.get(keyOf(entry)) ?? 0;
    counts.set(keyOf(entry), left - 1);
    return left <= 0;
  });
}

/** Hints, such as an unused name, are left out. `sure` is false if some could not be laid at the change's door. */
export function newsIn(
  now: Finding,
  known: Entry[],
  { comparable, written }: { comparable: boolean; written?: Set<string> },
): { news: Entry[]; sure: boolean } {
  const all = without(now.entries, known).filter(({ severity }) => severity !== 'hint');
  const news = comparable ? all : all.filter(({ text }) => text !== undefined && written?.has(text));
  return { news: news.sort((one, other) => one.line - other.line), sure: news.length === all.length };
}

export function compare(before: Finding[], after: Finding[], subjects: Subjects): DiagnosticReport {
  const introduced: Diagnostic[] = [];
  const sure = new Map<number | undefined, boolean>();
  const quick = after.filter(({ slow }) => !slow).sort((one, other) => one.path.localeCompare(other.path));
  for (const now of quick) {
    const change = subjects.changed.find(({ buf }) => buf === now.buf);
    const earlier = earlierOf(now, before);
    const comparable = Boolean(change?.created || earlier?.confirmed);
    const found = newsIn(now, earlier?.entries ?? [], { comparable, written: change?.written });
    introduced.push(
      ...found.news.map((entry) => ({ ...withoutText(entry), path: change?.path ?? now.path })),
    );
    const seesIt = change !== undefined || !now.blind;
    sure.set(now.buf, (sure.get(now.buf) ?? true) && now.confirmed && found.sure && seesIt);
  }
  // A server that has died since is no longer listed.
  for (const { buf, id, slow } of before) {
    if (!slow && !quick.some((now) => now.id === id) && !sure.has(buf)) sure.set(buf, false);
  }
  const paths = (files: { buf: number; path: string }[], wanted: boolean): string[] =>
    files.filter(({ buf }) => sure.get(buf) === wanted).map(({ path }) => path);
  const { changed, callers, beyond } = subjects;
  const checked = paths(callers, true);
  return {
    introduced,
    confirmed: paths(changed, true),
    unconfirmed: paths(changed, false),
    callers: { checked, unchecked: beyond === true ? 'unknown' : callers.length - checked.length + beyond },
    running: after
      .filter(({ slow, path, confirmed }) => slow && !path && !confirmed)
      .map(({ server }) => server),
  };
}
