import type { Row } from './cells.ts';
import type { Sheet } from './sheet.ts';

export interface Sheets {
  readonly length: number;
  at(index: number): Sheet | undefined;
}

export interface Placed {
  sheet: number;
  line: number;
  row: number;
  cells: Row;
}

type Position = Omit<Placed, 'cells'>;

function take<T>(source: Iterable<T>, amount: number): T[] {
  const taken: T[] = [];
  for (const value of source) if (taken.length >= amount || taken.push(value) >= amount) break;
  return taken;
}

/** A window on some sheets. It knows only the place of its top row, so no cost grows with their length. */
export class Scroller {
  /** Whether there is more after the last row of the latest view. */
  hasMore = false;
  /** Undefined while it follows the end. */
  private top: Position | undefined;
  private width = 80;
  private height = 1;

  constructor(
    private readonly sheets: Sheets,
    private readonly follows = false,
  ) {
    if (!follows) this.show(0);
  }

  view(width: number, height: number): Placed[] {
    this.width = width;
    this.height = height;
    const rows = this.top ? take(this.from(this.top), height + 1) : [];
    this.hasMore = rows.length > height;
    if (this.hasMore) return rows.slice(0, height);
    const last = take(this.before({ sheet: this.sheets.length, line: 0, row: 0 }), height).reverse();
    this.top = this.follows ? undefined : (last[0] ?? this.top);
    return last;
  }

  /** Returns whether it moved. */
  scroll(rows: number): boolean {
    const [top] = this.view(this.width, this.height);
    if (!top || (rows > 0 && !this.hasMore)) return false;
    const passed = rows < 0 ? take(this.before(top), -rows) : take(this.from(top), rows + 1);
    this.top = passed.at(-1) ?? this.top;
    return passed.length > 0;
  }

  page(direction: 1 | -1): boolean {
    return this.scroll(direction * Math.max(1, this.height - 2));
  }

  /** Puts the start of a sheet at the top. One past the last shows the end. */
  show(sheet: number): void {
    this.hold({ sheet, line: 0, row: 0 });
  }

  centre(position: Position): void {
    this.top = take(this.before(position), this.height >> 1).at(-1) ?? position;
  }

  hold(top: Position): void {
    this.top = top;
  }

  private *from(start: Position): Generator<Placed> {
    let { line, row } = start;
    for (let sheet = start.sheet; sheet < this.sheets.length; sheet++, line = 0, row = 0) {
      const content = this.sheets.at(sheet) as Sheet;
      for (; line < content.length; line++, row = 0) {
        const rows = content.rows(line, this.width);
        for (; row < rows.length; row++) yield { sheet, line, row, cells: rows[row] as Row };
      }
    }
  }

  private *before(end: Position): Generator<Placed> {
    for (let sheet = Math.min(end.sheet, this.sheets.length - 1); sheet >= 0; sheet--) {
      const content = this.sheets.at(sheet) as Sheet;
      const isLast = sheet === end.sheet;
      for (let line = isLast ? end.line : content.length - 1; line >= 0; line--) {
        const rows = content.rows(line, this.width);
        const count = isLast && line === end.line ? end.row : rows.length;
        for (let row = count - 1; row >= 0; row--) yield { sheet, line, row, cells: rows[row] as Row };
      }
    }
  }
}
