// The model names a place by line and symbol; each server counts columns in its own way.

import type { Position, Range, TextEdit } from 'vscode-languageserver-protocol';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { escapeExpression } from '../../base/text/expression.ts';
import type { Server } from '../../workspace/language.ts';
import { diffLines } from '../../workspace/lines/diff.ts';
import { splitLines, toLf, withoutEnd } from '../../workspace/lines/split.ts';

type Encoding = Server['encoding'];

/** Part of one line. `row` counts from 0, and `start` and `end` index `text`. */
export interface Spot {
  row: number;
  text: string;
  start: number;
  end: number;
}

const WORD = String.raw`[\p{L}\p{N}_$]`;

function widthOf(text: string, encoding: Encoding): number {
  if (encoding === 'utf-8') return Buffer.byteLength(text);
  return encoding === 'utf-32' ? [...text].length : text.length;
}

export function rangeOf({ row, text, start, end }: Spot, encoding: Encoding): Range {
  const at = (index: number): Position => ({ line: row, character: widthOf(text.slice(0, index), encoding) });
  return { start: at(start), end: at(end) };
}

/** The 1-based `line`, without its indentation. */
export function wholeLine(source: string, line: number): Spot {
  const lines = splitLines(source);
  // Servers report what is missing at the end of a file on the line after its last.
  if (line < 1 || line > lines.length + 1) {
    throw new KiwiError(`There is no line ${line}: the file's lines are 1 to ${lines.length}.`);
  }
  const text = withoutEnd(lines[line - 1] ?? '');
  return { row: line - 1, text, start: text.length - text.trimStart().length, end: text.length };
}

/** Matches `name` where it is not part of a longer one. */
export function namePattern(name: string): RegExp {
  return new RegExp(`(?<!${WORD})${escapeExpression(name)}(?!${WORD})`, 'u');
}

/** The first `symbol` on the line. Without a line, it must be on only one. */
export function findSymbol(source: string, line: number | undefined, symbol: string): Spot {
  const pattern = namePattern(symbol);
  const spot = line === undefined ? undefined : wholeLine(source, line);
  const start = spot?.text.search(pattern) ?? -1;
  if (spot && start >= 0) return { ...spot, start, end: start + symbol.length };

  const elsewhere = splitLines(source).flatMap((text, row) => (pattern.test(text) ? [row + 1] : []));
  if (elsewhere.length === 0)
    throw new KiwiError(`"${symbol}" is not in that file. Give a name as it is written there.`);
  if (!spot && elsewhere.length === 1) return findSymbol(source, elsewhere[0], symbol);
  const problem = spot
    ? `Line ${line} is \`${oneLine(spot.text)}\`, without "${symbol}".`
    : 'Give `line` too.';
  const list = elsewhere.slice(0, 20).join(', ') + (elsewhere.length > 20 ? ', ...' : '');
  throw new KiwiError(`${problem} "${symbol}" is on ${elsewhere.length > 1 ? 'lines' : 'line'} ${list}.`);
}

/** The name at a 1-based line and character, or the next on that line: models count columns badly. */
export function nameAt(source: string, line: number, character: number): string | undefined {
  const names = [...wholeLine(source, line).text.matchAll(new RegExp(`${WORD}+`, 'gu'))];
  return (names.find((name) => name.index + name[0].length >= character) ?? names.at(-1))?.[0];
}

/** `user.name` means its last name, which tells it from another `name` on the line. */
export function lastName(spot: Spot): Spot {
  const last = new RegExp(`(${WORD}+)(?:(?!${WORD}).)*$`, 'u').exec(spot.text.slice(spot.start, spot.end));
  if (!last?.[1]) return spot;
  return { ...spot, start: spot.start + last.index, end: spot.start + last.index + last[1].length };
}

/** Where a 1-based line of `before` is in `after`. */
export function followLine(before: string, after: string, line: number): number {
  const above = diffLines(before, after).filter(({ oldLine, removed }) => oldLine + removed.length < line);
  return above.reduce((moved, { removed, added }) => moved + added.length - removed.length, line);
}

/** Turns a server's positions into indexes of `source`. One past the end of its line means that end. */
function offsetsIn(source: string, encoding: Encoding): (position: Position) => number {
  const lines = splitLines(source);
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length);
  return ({ line, character }: Position): number => {
    let [offset, width] = [starts[line] ?? source.length, 0];
    for (const each of withoutEnd(lines[line] ?? '')) {
      if (width >= character) break;
      width += widthOf(each, encoding);
      offset += each.length;
    }
    return offset;
  };
}

export function textIn(source: string, { start, end }: Range, encoding: Encoding): string {
  const offsetOf = offsetsIn(source, encoding);
  return source.slice(offsetOf(start), offsetOf(end));
}

/** A KiwiError says that the edits overlap, which no valid answer does. */
export function applyTextEdits(source: string, edits: TextEdit[], encoding: Encoding): string {
  const offsetOf = offsetsIn(source, encoding);
  const spans = edits.map(({ range, newText }) => ({
    from: offsetOf(range.start),
    to: offsetOf(range.end),
    newText,
  }));
  let [result, done] = ['', 0];
  for (const { from, to, newText } of spans.sort(
    (one, other) => one.from - other.from || one.to - other.to,
  )) {
    if (from < done || to < from) throw new KiwiError("The server's edits overlap, so nothing was changed.");
    result += source.slice(done, from) + toLf(newText);
    done = to;
  }
  return result + source.slice(done);
}
