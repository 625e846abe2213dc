import * as z from 'zod/mini';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count, head, oneLine, tail } from '../../base/text/clip.ts';
import { statOf } from '../../workspace/paths.ts';
import { countLines, type FoundLine, findLines, type Search } from '../../workspace/search/lines.ts';
import type { Scope } from '../../workspace/search/scope.ts';
import { defineTool, described, type ToolContext, type ToolOutput } from '../tool.ts';
import { notFound } from './missing.ts';
import { labelOf, systemText } from './path-input.ts';

const MAX_RESULTS = 5000;
const MAX_CONTEXT = 100;
/** Of a longer line, such as a minified one, this much around the match is shown. */
const SHOWN_LENGTH = 500;

const amount = z.int().check(z.gte(0));
const schema = z.object({
  pattern: described(systemText, 'Rust regex'),
  path: z.optional(described(systemText, 'File or folder')),
  file_pattern: z.optional(described(systemText, 'Glob, such as *.{ts,tsx}')),
  case_sensitive: z.optional(z.boolean()),
  max_results: z.optional(described(z.int().check(z.gte(1)), 'Default 50')),
  context: z.optional(described(amount, 'Lines around')),
  multiline: z.optional(z.boolean()),
  output_mode: z.optional(z.enum(['files', 'count'])),
  before: z.optional(amount),
  after: z.optional(amount),
  offset: z.optional(amount),
  fixed_strings: z.optional(z.boolean()),
  type: z.optional(systemText),
});
type Input = z.infer<typeof schema>;

interface Found {
  rows: string[];
  /** "3 matches". */
  amount: string;
  cut: boolean;
}

export const grep = defineTool({
  name: 'grep',
  aliases: ['grep_search'],
  description:
    'Search file contents with ripgrep, unsaved buffers too, ignored files not. Gives path:line:text.',
  schema,
  unlisted: ['before', 'after', 'offset', 'fixed_strings', 'type'],
  schedule: () => 'parallel',
  title: ({ pattern, path }, dirs) => `Grep ${oneLine(pattern)}${path ? ` in ${labelOf(dirs, path)}` : ''}`,
  effects: ({ path = '.' }, dirs) => [{ kind: 'read', path: absolutePath(dirs, path), search: true }],
  async run(input, context) {
    const root = absolutePath(context.dirs, input.path ?? '.');
    const scope = await context.workspace.scope(root, input.file_pattern);
    const search: Search = {
      pattern: input.pattern,
      caseSensitive: input.case_sensitive ?? false,
      multiline: input.multiline,
      literal: input.fixed_strings,
      type: input.type,
      limit: Math.min(input.max_results ?? 50, MAX_RESULTS) + (input.offset ?? 0),
      signal: context.signal,
    };
    const { rows, amount, cut } = await (input.output_mode ? files : matches)(input, scope, search, context);
    if (rows.length === 0) return nothing(input, root, context);
    if (cut) rows.push(`[Cut at ${amount}; there are more. Narrow the search, or raise max_results.]`);
    return { text: rows.join('\n'), summary: cut ? `over ${amount}` : amount };
  },
});

/** Tells a text that is absent from a search that looked nowhere. */
async function nothing(
  { file_pattern: pattern }: Input,
  root: string,
  context: ToolContext,
): Promise<ToolOutput> {
  const { workspace, signal, dirs } = context;
  if (!statOf(root) && !(await workspace.source.read(root)))
    throw await notFound(context, root, root.includes('*') ? 'A glob goes in file_pattern.' : undefined);
  if (pattern && !(await workspace.files(root, { pattern, limit: 1, signal })).paths.length) {
    const text = `Nothing was searched: no file in ${displayPath(dirs, root)} fits the file_pattern ${pattern}. Ignored files are left out.`;
    return { text, summary: 'no files' };
  }
  return { text: 'No matches. Ignored and binary files are left out.', summary: 'no matches' };
}

async function files(
  input: Input,
  scope: Scope,
  search: Search,
  { dirs, workspace }: ToolContext,
): Promise<Found> {
  const isCount = input.output_mode === 'count';
  const { counts, cut } = await countLines(scope, workspace.source, search, isCount);
  const rows = counts
    .slice(input.offset)
    .map(([path, lines]) => displayPath(dirs, path) + (isCount ? `:${lines}` : ''));
  return { rows, amount: count(rows.length, 'file'), cut };
}

async function matches(
  input: Input,
  scope: Scope,
  search: Search,
  { dirs, workspace }: ToolContext,
): Promise<Found> {
  const side = (own?: number): number => Math.min(own ?? input.context ?? 0, MAX_CONTEXT);
  const [before, after] = [side(input.before), side(input.after)];
  const all = await findLines(scope, workspace.source, { ...search, before, after });
  const hits = all.lines.filter(({ column }) => column !== undefined).slice(input.offset);
  const [first] = hits;
  const lines = first
    ? all.lines.slice(
        all.lines.findIndex(({ path, line }) => path === first.path && line >= first.line - before),
      )
    : [];
  const rows = lines.flatMap((found, index) => {
    const previous = lines[index - 1];
    const isApart =
      before + after > 0 && previous && (previous.path !== found.path || previous.line + 1 < found.line);
    return [...(isApart ? ['--'] : []), row(found, dirs)];
  });
  return {
    rows,
    amount: input.multiline ? count(hits.length, 'line') : count(hits.length, 'match', 'matches'),
    cut: all.cut,
  };
}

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
