import { decode } from '../../base/text/codec.ts';
import { statOf } from '../paths.ts';
import type { Workspace } from '../workspace.ts';
import { SORTED_BATCH } from './files.ts';
import { ripgrep } from './ripgrep.ts';
import type { Scope } from './scope.ts';

export interface LineQuery {
  pattern: string;
  caseSensitive: boolean;
  context: number;
  /** How many matching lines are wanted. */
  limit: number;
  signal: AbortSignal;
}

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

/** Sorted by path and line. An unsaved buffer is searched in place of its file. */
export async function findLines(
  scope: Scope,
  workspace: Workspace,
  query: LineQuery,
): Promise<{ lines: FoundLine[]; cut: boolean }> {
  if (scope.isExcluded) return { lines: [], cut: false };
  const { pattern, caseSensitive, context, limit, signal } = query;
  const args = [
    ...['--null', '--with-filename', '--no-heading', '--line-number', '--column', '--crlf'],
    ...[`--max-columns=${MAX_LINE_BYTES}`, '--max-columns-preview', `--max-count=${limit + 1}`],
    ...[`--context=${context}`, '--no-context-separator', caseSensitive ? '-s' : '-i', `--regexp=${pattern}`],
  ];
  const found = new Map<string, RawLine[]>();
  const add = (path: string, line: RawLine): void =>
    void (found.get(path)?.push(line) ?? found.set(path, [line]));

  const buffers = await scope.unsaved(workspace);
  for (const { path, text } of buffers) {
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
        if (path !== lastPath) [lastPath, isWanted] = [path, !replaced.has(path) && scope.admits(path)];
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
  { limit, context }: LineQuery,
): Promise<{ lines: FoundLine[]; cut: boolean }> {
  const lines: FoundLine[] = [];
  let matches = 0;
  for (const path of [...found.keys()].sort()) {
    let lastMatch = -Infinity;
    for (const { line, bytes, byteColumn } of found.get(path) ?? []) {
      if (byteColumn === undefined && matches === limit && line > lastMatch + context) continue;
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
