import type { Row } from './cells.ts';
import type { Style } from './theme.ts';

/** As with Vim's 'smartcase': case counts only if the query has a capital. */
export const folded = (text: string, query: string): string =>
  query === query.toLowerCase() ? text.toLowerCase() : text;

export const holds = (row: Row, query: string): boolean =>
  folded(row.map((cell) => cell.text).join(''), query).includes(query);

/** `row`, with `style` wherever it spells `query`. */
export function marked(row: Row, query: string, style: Style): Row {
  const texts = row.map((cell) => folded(cell.text, query));
  const whole = texts.join('');
  let offset = 0;
  return row.map((cell, index) => {
    const start = whole.lastIndexOf(query, offset);
    const isIn = start >= 0 && offset < start + query.length;
    offset += texts[index]?.length ?? 0;
    return isIn ? { ...cell, style } : cell;
  });
}
