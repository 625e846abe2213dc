import { cells, pad, type Row, spaces, widthOf, wrap } from './cells.ts';
import { inline } from './inline.ts';
import { STYLE, SYMBOL } from './theme.ts';

const GAP = 2;
const MIN_COLUMN = 6;

export const isTableLine = (line: string): boolean => /^\s*\|/.test(line);
export const isDivider = (line: string): boolean => /^[\s|:]*-[\s|:-]*$/.test(line);

function columns(line: string): string[] {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, '');
  return inner.split(/(?<!\\)\|/).map((text) => text.trim().replaceAll('\\|', '|'));
}

/** How wide each column would like to be. */
export function measureTable(lines: string[]): number[] {
  const widths: number[] = [];
  for (const line of lines.filter((text) => !isDivider(text)))
    columns(line).forEach((text, index) => {
      widths[index] = Math.max(widths[index] ?? 1, widthOf(inline(text)));
    });
  return widths;
}

/** One line of a table. The widest columns wrap first. Undefined if the table cannot fit at all. */
export function tableRows(
  line: string,
  isHeader: boolean,
  wanted: number[],
  width: number,
): Row[] | undefined {
  const room = width - GAP * (wanted.length - 1);
  const capped = (cap: number): number[] => wanted.map((column) => Math.min(column, cap));
  let cap = width;
  while (cap >= MIN_COLUMN && capped(cap).reduce((sum, column) => sum + column, 0) > room) cap--;
  const texts = columns(line);
  if (cap < MIN_COLUMN || texts.length > wanted.length) return undefined;
  const widths = capped(cap);
  const parts = widths.map((column, index) =>
    isDivider(line)
      ? [cells(SYMBOL.rule.repeat(column), STYLE.muted)]
      : wrap(inline(texts[index] ?? '', isHeader ? STYLE.strong : STYLE.plain), column),
  );
  return Array.from({ length: Math.max(...parts.map((part) => part.length)) }, (_, row) =>
    parts.flatMap((part, index) => [...spaces(index ? GAP : 0), ...pad(part[row] ?? [], widths[index] ?? 0)]),
  );
}
