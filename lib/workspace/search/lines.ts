import { KiwiError } from '../../base/errors.ts';
import { decode } from '../../base/text/codec.ts';
import { statOf } from '../paths.ts';
import type { Workspace } from '../workspace.ts';
import { SORTED_BATCH } from './files.ts';
import { globMatcher } from './globs.ts';
import { ripgrep } from './ripgrep.ts';
import type { Scope } from './scope.ts';

export interface Search {
  pattern: string;
  caseSensitive: boolean;
  /** A match may run over several lines, and a dot matches a line's end. */
  multiline?: boolean;
  /** The pattern is plain text. */
  literal?: boolean;
  /** One of ripgrep's file types, such as `py`. */
  type?: string;
  /** How many matching lines, or files, are wanted. */
  limit: number;
  signal: AbortSignal;
}

/** With lines of context. */
type LineQuery = Search & { before: number; after: number };

export interface FoundLine {
  path: string;
  line: number;
  text: string;
  /** Where in `text` the first match starts. Absent for a line of context. */
  column?: number;
}

interface RawLine {
  line: number;
  bytes: Buffer;
  byteColumn?: number;
}

/** Beyond this a line is cut by ripgrep, to bound memory. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;
const MAX_HELD_BYTES = 32 * 1024 * 1024;

function patternArguments({ pattern, caseSensitive, multiline, literal }: Search): string[] {
  // A pattern that asks for a newline could otherwise never match.
  const spansLines =
    pattern.includes('\n') || (!literal && pattern.replace(/\\[^n]|\[(?:\\.|[^\]])*\]/g, '').includes('\\n'));
  // The model is never shown a file's CRs, so it cannot know to ask for them.
  const regex = literal
    ? pattern
    : pattern.replace(/\\[^n]|\[(?:\\.|[^\]])*\]|\\n|\n/g, (part) =>
        /^(\\n|\n)$/.test(part) ? '(?:\\r?\\n)' : part,
      );
  return [
    ...['--null', '--with-filename', '--crlf', caseSensitive ? '-s' : '-i', `--regexp=${regex}`],
    ...(multiline || spansLines ? ['--multiline'] : []),
    ...(multiline ? ['--multiline-dotall'] : []),
    ...(literal ? ['--fixed-strings'] : []),
  ];
}

/** Whether a path is of the wanted type. ripgrep's own filter would not reach unsaved buffers. */
async function typeFilter({ type, signal }: Search): Promise<(path: string) => boolean> {
  if (!type) return () => true;
  let table = '';
  await ripgrep(['--type-list'], { separator: '\n', signal }, (records) => {
    table += records;
    return true;
  });
  const rows = table.split('\n').map((row) => row.split(/[:,] /));
  const [, ...patterns] = rows.find(([name]) => name === type) ?? [
    '',
    ...(table.includes(`*.${type}`) ? [`*.${type}`] : []),
  ];
  if (!patterns.length) throw new KiwiError(`There is no file type "${type}". Give a glob as file_pattern.`);
  return globMatcher(patterns.map((pattern) => ({ base: '/', pattern })));
}

/** The files with a match, sorted, each with how many lines match if `inFull`. */
export async function countLines(
  scope: Scope,
  workspace: Workspace,
  search: Search,
  inFull: boolean,
): Promise<{ counts: [path: string, lines: number][]; cut: boolean }> {
  if (scope.isExcluded) return { counts: [], cut: false };
  const { limit, signal } = search;
  const args = [...patternArguments(search), '--count', ...(inFull ? [] : ['--max-count=1'])];
  const isOfType = await typeFilter(search);
  const counts: [string, number][] = [];
  const take = (records: Buffer, pathOf: (found: string) => string | false): boolean => {
    for (const [, found = '', lines] of records.toString().matchAll(/(.*)\0(\d+)\r?\n/g)) {
      const path = pathOf(found);
      if (path && isOfType(path)) counts.push([path, Number(lines)]);
    }
    return counts.length <= Math.max(limit, SORTED_BATCH);
  };
  const buffers = await scope.unsaved(workspace);
  for (const { path, text } of buffers)
    await ripgrep([...args, '-'], { separator: '\n', input: text, signal }, (records) =>
      take(records, () => path),
    );
  const isOnDisk = (path: string): boolean =>
    !buffers.some((buffer) => buffer.path === path) && scope.admits(path);
  if (statOf(scope.root))
    await ripgrep([...args, ...scope.ripgrepArguments()], { separator: '\n', signal }, (records) =>
      take(records, (path) => isOnDisk(path) && path),
    );
  return { counts: counts.sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, limit), cut: counts.length > limit };
}

/** Sorted by path and line. An unsaved buffer is searched in place of its file. */
export async function findLines(
  scope: Scope,
  workspace: Workspace,
  query: LineQuery,
): Promise<{ lines: FoundLine[]; cut: boolean }> {
  if (scope.isExcluded) return { lines: [], cut: false };
  const { before, after, limit, signal } = query;
  const isOfType = await typeFilter(query);
  const args = [
    ...patternArguments(query),
    ...['--no-heading', '--line-number', '--column'],
    ...[`--max-columns=${MAX_LINE_BYTES}`, '--max-columns-preview', `--max-count=${limit + 1}`],
    ...[`--before-context=${before}`, `--after-context=${after}`, '--no-context-separator'],
  ];
  const found = new Map<string, RawLine[]>();
  const add = (path: string, line: RawLine): void =>
    void (found.get(path)?.push(line) ?? found.set(path, [line]));

  const buffers = await scope.unsaved(workspace);
  for (const { path, text } of buffers.filter(({ path }) => isOfType(path))) {
    await ripgrep([...args, '-'], { separator: '\n', input: text, signal }, (records) => {
      for (const [, line] of parse(records)) add(path, line);
      return true;
    });
  }

  if (statOf(scope.root)) {
    const replaced = new Set(buffers.map(({ path }) => path));
    let [matches, held] = [0, 0];
    let [lastPath, isWanted] = ['', false];
    await ripgrep([...args, ...scope.ripgrepArguments()], { separator: '\n', signal }, (records) => {
      for (const [path, line] of parse(records)) {
        if (path !== lastPath)
          [lastPath, isWanted] = [path, !replaced.has(path) && isOfType(path) && scope.admits(path)];
        if (!isWanted) continue;
        add(path, line);
        if (line.byteColumn !== undefined) matches++;
        held += line.bytes.length;
      }
      return matches <= limit || (matches < SORTED_BATCH && held < MAX_HELD_BYTES);
    });
  }
  return firstMatches(found, query);
}

/** `path NUL line:column:text` for a match, `path NUL line-text` for context. Notices have another form. */
function* parse(records: Buffer): Generator<[string, RawLine]> {
  for (let start = 0, end = 0; start < records.length; start = end + 1) {
    end = records.indexOf(0x0a, start);
    const record = records.subarray(start, end);
    const zero = record.indexOf(0);
    const place = /^(\d+)(?:-|:(\d+):)/.exec(record.toString('latin1', zero + 1, zero + 40));
    if (zero < 0 || !place) continue;
    const bytes = record.subarray(zero + 1 + place[0].length);
    const byteColumn = place[2] ? Number(place[2]) - 1 : undefined;
    yield [record.toString('utf8', 0, zero), { line: Number(place[1]), bytes, byteColumn }];
  }
}

async function firstMatches(
  found: Map<string, RawLine[]>,
  { limit, after }: LineQuery,
): Promise<{ lines: FoundLine[]; cut: boolean }> {
  const lines: FoundLine[] = [];
  let matches = 0;
  for (const path of [...found.keys()].sort()) {
    let lastMatch = -Infinity;
    for (const { line, bytes, byteColumn } of found.get(path) ?? []) {
      if (byteColumn === undefined && matches === limit && line > lastMatch + after) continue;
      if (byteColumn !== undefined) {
        if (matches++ === limit) return { lines, cut: true };
        lastMatch = line;
      }
      const column = byteColumn && bytes.toString('utf8', 0, byteColumn).length;
      lines.push({ path, line, column, text: (await decode(bytes)).text.replace(/\r$/, '') });
    }
  }
  return { lines, cut: false };
}
