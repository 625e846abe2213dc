import stringWidth from 'string-width';
import { showControls } from '../../base/text/controls.ts';
import { STYLE, type Style, SYMBOL } from './theme.ts';

/** One grapheme on the screen. */
export interface Cell {
  text: string;
  width: number;
  style: Style;
  /** The terminal's cursor stands here. */
  cursor?: boolean;
}

export type Row = Cell[];

const TAB = 4;
const ASCII = /^[ -~]*$/;
export const graphemes = new Intl.Segmenter();

/** The only way from text to the screen. Whatever would be invisible, or act on the terminal, is spelled out. */
export function cells(text: string, style: Style = STYLE.plain): Row {
  if (ASCII.test(text)) return Array.from(text, (character) => ({ text: character, width: 1, style }));
  const row: Row = [];
  for (const { segment } of graphemes.segment(showControls(text.toWellFormed()).replaceAll('\n', '^J'))) {
    const width = ASCII.test(segment) ? 1 : Math.min(2, stringWidth(segment));
    if (segment === '\t') row.push(...spaces(TAB - (row.length % TAB), style));
    else if (width === 0) row.push(...cells(`<${segment.codePointAt(0)?.toString(16)}>`, style));
    else row.push({ text: segment, width, style });
  }
  return row;
}

export const spaces = (amount: number, style?: Style): Row => cells(' '.repeat(Math.max(0, amount)), style);

export const widthOf = (row: Row): number => row.reduce((sum, cell) => sum + cell.width, 0);

export const restyle = (row: Row, style: Style): Row =>
  row.map((cell) => ({ ...cell, style: { ...cell.style, ...style } }));

export const pad = (row: Row, width: number): Row => [...row, ...spaces(width - widthOf(row))];

/** `row`, cut with a mark if it is wider. */
export function shorten(row: Row, width: number): Row {
  if (widthOf(row) <= width) return row;
  const mark = cells('...'.slice(0, Math.max(0, width)), STYLE.muted);
  let room = width - mark.length;
  const end = row.findIndex((cell) => {
    room -= cell.width;
    return room < 0;
  });
  return [...row.slice(0, end), ...mark];
}

/** Breaks between words, or with `exact` at the edge and dropping nothing. Gives at least one row. */
export function wrap(row: Row, width: number, exact = false): Row[] {
  const rows: Row[] = [];
  let start = 0;
  do {
    let end = start;
    let lastBreak = start;
    for (let used = 0; end < row.length; end++) {
      const cell = row[end] as Cell;
      used += cell.width;
      if (used > width && end > start) break;
      if (cell.text === ' ' || cell.width > 1) lastBreak = end + 1;
    }
    const next = row[end];
    const inWord = next && next.text !== ' ' && next.width === 1;
    if (!exact && inWord && lastBreak - start > Math.max(0, width / 4)) end = lastBreak;
    rows.push(row.slice(start, end));
    start = !exact && next?.text === ' ' && !next.cursor ? end + 1 : end;
  } while (start < row.length);
  return rows;
}

/** Wraps `row` beside `lead`, which the later rows leave blank. */
export function hang(lead: Row, row: Row, width: number, exact = false): Row[] {
  const blank = spaces(widthOf(lead));
  return wrap(row, width - blank.length, exact).map((part, index) => [...(index ? blank : lead), ...part]);
}

/** Puts `parts` on as few rows as hold them. */
export function flow(parts: Row[], width: number): Row[] {
  const rows: Row[] = [];
  for (const part of parts) {
    const last = rows.at(-1);
    if (last && widthOf(last) + 2 + widthOf(part) <= width) last.push(...spaces(2), ...part);
    else rows.push([...shorten(part, width)]);
  }
  return rows;
}

export type Hint = [key: string, meaning: string];

export const hint = ([key, meaning]: Hint): Row => [
  ...cells(key, STYLE.strong),
  ...cells(` ${meaning}`, STYLE.muted),
];

/** A line across, with a label at the left and, where it fits, one at the right. */
export function rule(width: number, left: Row = [], right: Row = [], style: Style = STYLE.muted): Row {
  const line = (length: number): Row => Array(Math.max(0, length)).fill(cells(SYMBOL.rule, style)[0]);
  const start = left.length > 0 ? [...line(1), ...spaces(1), ...shorten(left, width - 4), ...spaces(1)] : [];
  const fits = right.length > 0 && widthOf(start) + widthOf(right) + 4 <= width;
  const end = fits ? [...spaces(1), ...right, ...spaces(1), ...line(1)] : [];
  return [...start, ...line(width - widthOf(start) - widthOf(end)), ...end];
}
