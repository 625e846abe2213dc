import { cells, pad, type Row, shorten, widthOf } from '../draw/cells.ts';
import { STYLE, SYMBOL } from '../draw/theme.ts';

export interface Entry {
  label: string;
  detail?: string;
}

export const STEPS: Record<string, number> = { up: -1, 'C-p': -1, down: 1, 'C-n': 1 };

/** At most `height` entries around the current one, with their details in a column. */
export function menuRows(entries: Entry[], current: number, width: number, height: number): Row[] {
  const top = Math.max(0, Math.min(current - Math.floor(height / 2), entries.length - height));
  const shown = entries.slice(top, top + height);
  const labels = shown.map(({ label }, index) =>
    top + index === current ? cells(`${SYMBOL.folded} ${label}`, STYLE.accent) : cells(`  ${label}`),
  );
  const column = Math.min(Math.max(0, ...labels.map(widthOf)), Math.floor(width / 2));
  return labels.map((label, index) => {
    const detail = shown[index]?.detail;
    const hasRoom = detail && widthOf(label) + 8 < width;
    return shorten(hasRoom ? [...pad(label, column), ...cells(`  ${detail}`, STYLE.muted)] : label, width);
  });
}
