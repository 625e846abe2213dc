import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import type { ToolOutput } from '../tool.ts';

export interface Hit {
  path: string;
  line: number;
  endLine?: number;
  text: string;
}

interface Listing {
  limit: number;
  noun: [one: string, many: string];
  /** The input to narrow when there are more than `limit`. */
  field: string;
  asOutline?: boolean;
}

/** One `path:line: text` for each hit, or an outline, in order of place. */
export function listHits(
  hits: Hit[],
  dirs: ProjectDirs,
  { limit, noun, field, asOutline }: Listing,
): ToolOutput {
  const shown = hits.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line).slice(0, limit);
  const rows = asOutline
    ? outlineRows(shown, dirs)
    : shown.map(({ path, line, text }) => `${displayPath(dirs, path)}:${line}: ${text}`);
  const summary = count(shown.length, ...noun);
  if (hits.length <= limit) return { text: rows.join('\n'), summary };
  return {
    text: `${rows.join('\n')}\n[Cut at ${summary}. Narrow the ${field} or path.]`,
    summary: `over ${summary}`,
  };
}

/** Each path once, and below it `first-last: text`, so that one symbol can be read without its whole file. */
export function outlineRows(hits: Hit[], dirs: ProjectDirs): string[] {
  return hits.flatMap(({ path, line, endLine = line, text }, at) => [
    ...(path === hits[at - 1]?.path ? [] : [displayPath(dirs, path)]),
    `${line}${endLine > line ? `-${endLine}` : ''}: ${text}`,
  ]);
}
