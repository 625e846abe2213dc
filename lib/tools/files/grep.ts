import * as z from 'zod/mini';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count, head, oneLine, tail } from '../../base/text/clip.ts';
import { statOf } from '../../workspace/paths.ts';
import { type FoundLine, findLines } from '../../workspace/search/lines.ts';
import { defineTool, described } from '../tool.ts';
import { labelOf, notFound, systemText } from './path-input.ts';

const MAX_RESULTS = 5000;
const MAX_CONTEXT = 100;
/** Of a longer line, such as a minified one, this much around the match is shown. */
const SHOWN_LENGTH = 500;

export const grep = defineTool({
  name: 'grep',
  aliases: ['grep_search'],
  description:
    'Search file contents with ripgrep, unsaved buffers too, ignored files not. Gives path:line:text. Prefer this to grep in the shell.',
  schema: z.object({
    pattern: described(systemText, 'Rust regex, within one line'),
    path: z.optional(described(systemText, 'File or folder')),
    file_pattern: z.optional(described(systemText, 'Glob, such as *.{ts,tsx}')),
    case_sensitive: z.optional(z.boolean()),
    max_results: z.optional(described(z.int().check(z.gte(1)), 'Default 50')),
    context: z.optional(described(z.int().check(z.gte(0)), 'Lines around each match')),
  }),
  schedule: () => 'parallel',
  title: ({ pattern, path }, dirs) => `Grep ${oneLine(pattern)}${path ? ` in ${labelOf(dirs, path)}` : ''}`,
  effects: ({ path = '.' }, dirs) => [{ kind: 'read', path: absolutePath(dirs, path), search: true }],
  async run(input, { dirs, workspace, signal }) {
    const root = absolutePath(dirs, input.path ?? '.');
    const [limit, context] = [
      Math.min(input.max_results ?? 50, MAX_RESULTS),
      Math.min(input.context ?? 0, MAX_CONTEXT),
    ];
    const { lines, cut } = await findLines(
      await workspace.scope(root, input.file_pattern),
      workspace.source,
      {
        pattern: input.pattern,
        caseSensitive: input.case_sensitive ?? false,
        context,
        limit,
        signal,
      },
    );
    if (lines.length === 0) {
      if (!statOf(root) && !(await workspace.source.read(root))) throw notFound(dirs, root);
      return { text: 'No matches. Ignored and binary files are left out.', summary: 'no matches' };
    }
    const rows = lines.flatMap((found, index) => {
      const previous = lines[index - 1];
      const isApart =
        context > 0 && previous && (previous.path !== found.path || previous.line + 1 < found.line);
      return [...(isApart ? ['--'] : []), row(found, dirs)];
    });
    const matches = count(lines.filter(({ column }) => column !== undefined).length, 'match', 'matches');
    if (cut) rows.push(`[Cut at ${matches}; there are more. Narrow the search, or raise max_results.]`);
    return { text: rows.join('\n'), summary: cut ? `over ${matches}` : matches };
  },
});

function row({ path, line, text, column }: FoundLine, dirs: ProjectDirs): string {
  const mark = column === undefined ? '-' : ':';
  return `${displayPath(dirs, path)}${mark}${line}${mark}${excerpt(text, column ?? 0)}`;
}

function excerpt(text: string, column: number): string {
  if (text.length <= SHOWN_LENGTH) return text;
  const rest = tail(text, text.length - Math.max(0, column - SHOWN_LENGTH / 2));
  const shown = head(rest, SHOWN_LENGTH);
  const cut = (length: number): string => (length > 0 ? `[... ${count(length, 'more character')}]` : '');
  return cut(text.length - rest.length) + shown + cut(rest.length - shown.length);
}
