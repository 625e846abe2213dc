// What language servers make of a change, and how that is told.
import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';

export interface Diagnostic {
  path: string;
  line: number;
  severity: 'error' | 'warning' | 'info' | 'hint';
  message: string;
  source?: string;
}

export interface DiagnosticReport {
  /** Those that the change brought, in any file that was looked at. */
  introduced: Diagnostic[];
  /** Files whose servers answered, and files whose servers did not in time. One with no server is in neither. */
  confirmed: string[];
  unconfirmed: string[];
  /** The files that refer to a declaration which the change touches. `unknown`: not all could be looked for. */
  callers?: { checked: string[]; unchecked: number | 'unknown' };
  /** Slower checks that have not had their say, such as "cargo check". */
  running?: string[];
}

/** The verdict on a change that has not been made: a report, or why there is none. */
export type Precheck = { servers: string[] } & ({ report: DiagnosticReport } | { why: string });

export interface Look {
  timeoutMs: number;
  /** How long after an edit a silent server may still speak. With 0, no slow check is waited for either. */
  silenceMs: number;
  signal: AbortSignal;
}

/** What the servers say of a change after its report was made. */
export interface Aftermath {
  /** What is new since the report, or since the last look. */
  look(look: Look): Promise<Diagnostic[]>;
  /** The checks that had not ended at the last look, such as "cargo check". */
  unfinished(): string[];
  /** Takes over from that of an earlier change. */
  absorb(older: Aftermath): void;
  close(): void;
}

const MAX_LISTED = 20;
const SEVERITIES: Diagnostic['severity'][] = ['error', 'warning', 'info', 'hint'];

type MayTell = (path: string) => boolean;

/** One a line, the gravest first. */
export function listDiagnostics(diagnostics: Diagnostic[], dirs: ProjectDirs, mayTell: MayTell): string[] {
  const rank = ({ severity }: Diagnostic): number => SEVERITIES.indexOf(severity);
  const told = diagnostics.filter(({ path }) => mayTell(path)).sort((a, b) => rank(a) - rank(b));
  const lines = told.slice(0, MAX_LISTED).map(({ path, line, severity, message, source }) => {
    return `${displayPath(dirs, path)}:${line}: ${severity}: ${oneLine(message, 400)}${source ? ` (${source})` : ''}`;
  });
  if (told.length > MAX_LISTED) lines.push(`[... ${told.length - MAX_LISTED} more]`);
  const hidden = diagnostics.length - told.length;
  if (hidden > 0) lines.push(`[${hidden} left out, in files that need permission to read]`);
  return lines;
}

/** Such as "1 new error, 2 new warnings". */
export function countDiagnostics(diagnostics: Diagnostic[]): string {
  return (['error', 'warning'] as const)
    .flatMap((kind) => {
      const amount = diagnostics.filter(({ severity }) => severity === kind).length;
      return amount > 0 ? count(amount, `new ${kind}`) : [];
    })
    .join(', ');
}

/** Such as "3 callers", for those that were left out. */
export function uncheckedCallers({ callers }: DiagnosticReport): string | undefined {
  if (!callers?.unchecked) return undefined;
  const more = callers.checked.length > 0 ? 'more ' : '';
  return callers.unchecked === 'unknown' ? `${more}callers` : count(callers.unchecked, `${more}caller`);
}

/** For the model, and in a few words for the transcript. It claims nothing of a file that was not checked. */
export function describeDiagnostics(
  report: DiagnosticReport | undefined,
  dirs: ProjectDirs,
  mayTell: MayTell,
): { diagnostics: string; summary?: string } {
  if (!report) return { diagnostics: '' };
  const { introduced, confirmed, unconfirmed, callers, running = [] } = report;
  const names = (paths: string[]): string =>
    paths
      .slice(0, MAX_LISTED)
      .map((path) => displayPath(dirs, path))
      .join(', ') + (paths.length > MAX_LISTED ? ` and ${paths.length - MAX_LISTED} more` : '');
  const checked = [names(confirmed), callers?.checked.length && count(callers.checked.length, 'caller')]
    .filter(Boolean)
    .join(' and ');
  const unchecked = uncheckedCallers(report);
  const lines = [
    introduced.length > 0 ? 'New diagnostics:' : checked && `No new diagnostics in ${checked}.`,
    ...listDiagnostics(introduced, dirs, mayTell),
    introduced.length > 0 && callers?.checked.length && `Checked: ${checked}.`,
    unconfirmed.length > 0 &&
      `Diagnostics are unconfirmed for ${names(unconfirmed)}: the language server has not answered yet.`,
    unchecked && `Not checked: ${unchecked}. Build or run the tests to check them.`,
    running.length > 0 && `Still running: ${running.join(', ')}. You will be told what it finds.`,
  ];
  const summary =
    countDiagnostics(introduced) || (unconfirmed.length > 0 ? 'diagnostics unconfirmed' : undefined);
  return { diagnostics: lines.filter(Boolean).join('\n'), summary };
}
