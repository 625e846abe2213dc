import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import type { ToolOutput } from '../tool.ts';

export interface Hit {
  path: string;
  line: number;
  text: string;
}

interface Listing {
  limit: number;
  noun: [one: string, many: string];
  /** The input to narrow when there are more than `limit`. */
  field: string;
}

/** One `path:line: text` for each hit, in order of place. */
export function listHits(hits: Hit[], dirs: ProjectDirs, { limit, noun, field }: Listing): ToolOutput {
  const rows = hits
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .slice(0, limit)
    .map(({ path, line, text }) => `${displayPath(dirs, path)}:${line}: ${text}`);
  const summary = count(rows.length, ...noun);
  if (hits.length <= limit) return { text: rows.join('\n'), summary };
  return {
    text: `${rows.join('\n')}\n[Cut at ${summary}. Narrow the ${field} or path.]`,
    summary: `over ${summary}`,
  };
}
