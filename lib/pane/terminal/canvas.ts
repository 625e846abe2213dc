import { PassThrough } from 'node:stream';
import Tput from 'blessed/lib/tput.js';
import Screen from 'blessed/lib/widgets/screen.js';
import { type Cell, type Row, widthOf } from '../draw/cells.ts';
import type { Style } from '../draw/theme.ts';

const CSI = '\x1b[';
const DEFAULT_COLOUR = 0x1ff;

// blessed misreads today's terminfo files, and its own copies are not in the bundle. This is all that it needs.
Tput.prototype.readTerminfo = () => ({
  name: 'xterm-256color',
  names: ['xterm-256color'],
  header: {},
  bools: {},
  numbers: { max_colors: 256 },
  strings: {
    cursor_address: `${CSI}%i%p1%d;%p2%dH`,
    clear_screen: `${CSI}H${CSI}J`,
    cursor_invisible: `${CSI}?25l`,
    cursor_normal: `${CSI}?25h`,
    enter_ca_mode: `${CSI}?1049h`,
    exit_ca_mode: `${CSI}?1049l`,
  },
});

/** Terminals disagree on how wide an emoji is, so its cells are cleared first and the next column is named after. */
const wideCell = (text: string, column: number): string => `${CSI}2X${text}${CSI}${column + 3}G`;

/** The alternate screen, painted by blessed. Only rows that changed are sent. */
export class Canvas {
  private readonly screen: Screen;
  private painted: Row[] = [];

  constructor(
    output: NodeJS.WritableStream,
    private readonly coloured: boolean,
    onResize: () => void,
  ) {
    // Keys are read elsewhere: blessed loses paste markers and splits emoji.
    this.screen = new Screen({
      input: new PassThrough(),
      output,
      terminal: 'xterm-256color',
      forceUnicode: true,
    });
    this.screen.program.flush();
    this.screen.on('resize', () => {
      this.painted = [];
      onResize();
    });
  }

  get size(): { width: number; height: number } {
    return { width: this.screen.width, height: this.screen.height };
  }

  paint(rows: Row[]): void {
    const { screen } = this;
    let cursor = '';
    for (const [y, line] of screen.lines.entries()) {
      const row = rows[y] ?? [];
      const before = row.findIndex((cell) => cell.cursor);
      if (before >= 0) cursor = `${CSI}${y + 1};${widthOf(row.slice(0, before)) + 1}H${CSI}?25h`;
      if (this.isPainted(y, row)) continue;
      this.painted[y] = [...row];
      const next: [number, string][] = [];
      for (const { text, width, style } of row) {
        const column = next.length;
        if (column + width > line.length) break;
        const attributes = this.attributes(style);
        if (width === 1) next.push([attributes, text]);
        else next.push([attributes, wideCell(text, column)], [attributes, '']);
      }
      while (next.length < line.length) next.push([this.attributes({}), ' ']);
      line.splice(0, line.length, ...next);
      line.dirty = true;
      // blessed would skip the cells that it takes to be unchanged, counting each as one column.
      for (const cell of screen.olines[y] ?? []) cell[1] = '\0';
    }
    screen.program._write(`${CSI}?25l`);
    screen.draw(0, screen.lines.length - 1);
    screen.program._write(cursor);
    screen.program.flush();
  }

  clear(): void {
    this.screen.alloc();
    this.painted = [];
  }

  close(): void {
    this.screen.destroy();
  }

  private isPainted(y: number, row: Row): boolean {
    const shown = this.painted[y];
    return (
      shown?.length === row.length &&
      row.every((cell, x) => {
        const old = shown[x] as Cell;
        return (
          cell === old ||
          (cell.text === old.text && this.attributes(cell.style) === this.attributes(old.style))
        );
      })
    );
  }

  private attributes({ colour, bold, underline, inverse }: Style): number {
    const flags = (bold ? 1 : 0) | (underline ? 2 : 0) | (inverse ? 8 : 0);
    return (
      (flags << 18) | ((this.coloured ? (colour ?? DEFAULT_COLOUR) : DEFAULT_COLOUR) << 9) | DEFAULT_COLOUR
    );
  }
}
