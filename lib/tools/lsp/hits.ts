import type { Range } from 'vscode-languageserver-protocol';
import { clipLine, count } from '../../base/text/clip.ts';
import { pathOf } from '../../workspace/language.ts';
import { splitLines } from '../../workspace/lines/split.ts';
import { outlineRows } from '../code/hits.ts';
import type { ToolOutput } from '../tool.ts';
import { type Inquiry, shown } from './inquiry.ts';

export interface Hit {
  path: string;
  line: number;
  /** Of a symbol. */
  endLine?: number;
  /** Shown before the line's text. */
  label?: string;
}

const MAX_HITS = 200;

export function hitAt(uri: string, range: Range | undefined, label?: string): Hit[] {
  const path = pathOf(uri);
  return path
    ? [{ path, line: (range?.start.line ?? 0) + 1, endLine: range && range.end.line + 1, label }]
    : [];
}

export function byPlace(one: Hit, other: Hit): number {
  return one.path.localeCompare(other.path) || one.line - other.line;
}

/** One `path:line: text` for each distinct hit that this call may see, or an outline. */
export async function listHits(
  inquiry: Inquiry,
  hits: Hit[],
  noun: string,
  asOutline = false,
): Promise<ToolOutput> {
  const distinct = [...new Map(hits.map((hit) => [`${hit.path}:${hit.line}:${hit.label}`, hit])).values()];
  const visible = inquiry.context.workspace.keepVisible(distinct);
  const files = new Map<string, string[]>();
  const listed: (Hit & { text: string })[] = [];
  for (const hit of visible.slice(0, MAX_HITS)) {
    const { path, line, label } = hit;
    if (!files.has(path)) {
      // A file that cannot be read as text still has its place shown.
      const file = await inquiry.session.read(path).catch(() => undefined);
      files.set(path, splitLines(file?.text ?? ''));
    }
    const text = files.get(path)?.[line - 1]?.trim();
    listed.push({ ...hit, text: [label, text].filter(Boolean).join(': ') });
  }
  const rows = (
    asOutline
      ? outlineRows(listed, inquiry.context.dirs)
      : listed.map(({ path, line, text }) =>
          [`${shown(inquiry, path)}:${line}`, text].filter(Boolean).join(': '),
        )
  ).map(clipLine);
  if (visible.length > MAX_HITS) rows.push(`[${visible.length - MAX_HITS} more were cut]`);
  const hidden = distinct.length - visible.length;
  if (hidden > 0) rows.push(`[${count(hidden, noun)} left out, in files that need permission to read]`);
  return { text: rows.join('\n') || `No ${noun}s found.`, summary: count(visible.length, noun) };
}
