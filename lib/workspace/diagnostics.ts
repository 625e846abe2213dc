import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import type { Diagnostic, DiagnosticReport } from './workspace.ts';

const MAX_LISTED = 20;
const SEVERITIES: Diagnostic['severity'][] = ['error', 'warning', 'info', 'hint'];

/** What the language servers made of a change: for the model, and in a few words for the transcript. */
export function describeDiagnostics(
  report: DiagnosticReport | undefined,
  dirs: ProjectDirs,
  mayTell: (path: string) => boolean,
): { diagnostics: string; summary?: string } {
  if (!report) return { diagnostics: '' };
  const { confirmed, unconfirmed } = report;
  const rank = ({ severity }: Diagnostic): number => SEVERITIES.indexOf(severity);
  const introduced = report.introduced.toSorted((a, b) => rank(a) - rank(b));
  const told = introduced.filter(({ path }) => mayTell(path));

  const lines = told.slice(0, MAX_LISTED).map(({ path, line, severity, message, source }) => {
    return `${displayPath(dirs, path)}:${line}: ${severity}: ${oneLine(message, 400)}${source ? ` (${source})` : ''}`;
  });
  if (told.length > MAX_LISTED) lines.push(`[... ${told.length - MAX_LISTED} more]`);
  const hidden = introduced.length - told.length;
  if (hidden > 0) lines.push(`[${hidden} left out, in files that need permission to read]`);
  if (introduced.length > 0) lines.unshift('New diagnostics:');
  else if (confirmed.length > 0 && unconfirmed.length === 0) lines.push('No new diagnostics.');
  if (unconfirmed.length > 0) {
    const names = unconfirmed.slice(0, MAX_LISTED).map((path) => displayPath(dirs, path));
    const more = unconfirmed.length > MAX_LISTED ? ' and more' : '';
    lines.push(
      `Diagnostics are unconfirmed for ${names.join(', ')}${more}: the language server did not answer in time.`,
    );
  }

  const counts = (['error', 'warning'] as const).flatMap((kind) => {
    const amount = introduced.filter(({ severity }) => severity === kind).length;
    return amount > 0 ? count(amount, `new ${kind}`) : [];
  });
  const summary = counts.join(', ') || (unconfirmed.length > 0 ? 'diagnostics unconfirmed' : undefined);
  return { diagnostics: lines.join('\n'), summary };
}
