import { head } from '../../base/text/clip.ts';
import type { Row } from './cells.ts';

/** Lines that are laid out only when they are on the screen. A line may take any number of rows, or none. */
export interface Sheet {
  length: number;
  rows(line: number, width: number): Row[];
}

export const single = (rows: (width: number) => Row[]): Sheet => ({
  length: 1,
  rows: (_, width) => rows(width),
});

export const BLANK = single(() => [[]]);

export function stack(...sheets: Sheet[]): Sheet {
  return {
    length: sheets.reduce((sum, sheet) => sum + sheet.length, 0),
    rows(line, width) {
      let rest = line;
      for (const sheet of sheets) {
        if (rest < sheet.length) return sheet.rows(rest, width);
        rest -= sheet.length;
      }
      return [];
    },
  };
}

export function slice(sheet: Sheet, start: number, end = sheet.length): Sheet {
  const length = Math.min(end, sheet.length) - start;
  return { length, rows: (line, width) => sheet.rows(start + line, width) };
}

/** `margin` before each row, or `first` before the very first. Both are of narrow cells. */
export function indent(sheet: Sheet, margin: Row, first = margin): Sheet {
  return {
    length: sheet.length,
    rows: (line, width) =>
      sheet
        .rows(line, width - margin.length)
        .map((row, index) => [...(line + index ? margin : first), ...row]),
  };
}

const MAX_LINE = 2000;

/** A very long line counts as several, so that showing a part of it never costs the whole. */
export function pieces(line: string): string[] {
  const parts: string[] = [];
  let rest = line;
  while (rest.length > MAX_LINE) {
    const part = head(rest, MAX_LINE);
    parts.push(part);
    rest = rest.slice(part.length);
  }
  return [...parts, rest];
}

/** A text that grows, split into lines as it comes. */
export class Lines {
  private readonly lines = [''];

  constructor(text = '') {
    this.append(text);
  }

  append(text: string): void {
    for (const line of `${this.lines.pop()}${text}`.split('\n')) this.lines.push(...pieces(line));
  }

  /** A final line break starts no line. */
  get length(): number {
    return this.lines.length - (this.lines.at(-1) === '' ? 1 : 0);
  }

  at(index: number): string {
    return this.lines[index] ?? '';
  }

  sheet(layOut: (line: string, width: number) => Row[]): Sheet {
    return { length: this.length, rows: (line, width) => layOut(this.at(line), width) };
  }
}
