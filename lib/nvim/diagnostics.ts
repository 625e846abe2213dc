import type { Diagnostic, DiagnosticReport } from '../workspace/workspace.ts';

/** With the text of its line, by which it is known again after lines have moved. */
export interface DiagnosticEntry extends Diagnostic {
  text?: string;
}

/** As lua/kiwi/editor/diagnostics.lua sends it. */
export interface BufferDiagnostics {
  buf: number;
  path: string;
  confirmed?: boolean;
  entries: DiagnosticEntry[];
}

export interface ChangedBuffer {
  buf: number;
  /** As the change spells it, which the buffer may not. */
  path: string;
  /** The lines that the change wrote. */
  written: Set<string>;
  created: boolean;
}

export function withoutText({ text: _, ...diagnostic }: DiagnosticEntry): Diagnostic {
  return diagnostic;
}

/** What the servers say now, less what they said before. Hints, such as an unused name, are left out. */
export function compareDiagnostics(
  before: BufferDiagnostics[],
  after: BufferDiagnostics[],
  changed: ChangedBuffer[],
): DiagnosticReport {
  const report: DiagnosticReport = { introduced: [], confirmed: [], unconfirmed: [] };
  for (const now of after.toSorted((one, other) => one.path.localeCompare(other.path))) {
    const change = changed.find(({ buf }) => buf === now.buf);
    const earlier = before.find(({ buf }) => buf === now.buf);
    const comparable = change?.created || earlier?.confirmed;
    const news = without(now.entries, earlier?.entries ?? []).filter(({ severity }) => severity !== 'hint');
    // With nothing to compare with, only what lies on the new lines can be laid at the change's door.
    const introduced = comparable ? news : news.filter(({ text = '' }) => change?.written.has(text));
    const path = change?.path ?? now.path;
    introduced.sort((one, other) => one.line - other.line);
    report.introduced.push(...introduced.map((entry) => ({ ...withoutText(entry), path })));
    if (change)
      report[now.confirmed && introduced.length === news.length ? 'confirmed' : 'unconfirmed'].push(path);
  }
  return report;
}

/** Each earlier one cancels one with its message: on a line with the same text if there is one, else anywhere. */
function without(entries: DiagnosticEntry[], earlier: DiagnosticEntry[]): DiagnosticEntry[] {
  const byMessage = ({ severity, message }: DiagnosticEntry): string => `${severity} ${message}`;
  const byLine = (entry: DiagnosticEntry): string => `${byMessage(entry)}\n${entry.text}`;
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
