import { KiwiError } from '../../base/errors.ts';
import { clipLine, count, head, MAX_LINE_LENGTH, oneLine } from '../../base/text/clip.ts';
import type { Span } from '../../workspace/seen.ts';
import type { ToolOutput } from '../tool.ts';

export const RESULT_LIMIT = 100_000;
/** What the lines may take. The rest is left for the notes below them. */
const ROOM = RESULT_LIMIT - 1000;
/** For a line's number, and the mark of a cut. */
const ROW_ROOM = 50;

/** The numbered lines of one read_file result. It is fed a text in pieces, so that the text may be of any size. */
export class Page {
  /** The parts of the text that the rows hold. */
  readonly shown: Span[] = [];
  private readonly rows: string[] = [];
  private readonly cuts: { line: number; column: number }[] = [];
  /** A page that starts at a column, or is one line, cuts a line only where the page ends. */
  private readonly keepsLines: boolean;
  private length = 0;
  /** The line being read: its number, where it starts, how much of it has come, and the part that can be shown. */
  private line = 1;
  private offset = 0;
  private width = 0;
  private partial = '';
  private isFull = false;

  constructor(
    private readonly first: number,
    private readonly wantedLast: number,
    private readonly maxLines: number,
    private readonly column?: number,
  ) {
    this.keepsLines = column !== undefined || first === wantedLast;
  }

  /** Whether the text is known to go on past the page. */
  get hasMore(): boolean {
    return this.isFull && this.lines > this.last;
  }

  feed(text: string): void {
    for (let start = 0; start < text.length; ) {
      const end = text.indexOf('\n', start);
      const stop = end < 0 ? text.length : end;
      if (this.isWanted() && this.partial.length < RESULT_LIMIT)
        this.partial += text.slice(start + Math.max(0, this.skipped - this.width), stop);
      this.width += stop - start;
      if (end < 0) return;
      this.endLine();
      start = end + 1;
    }
  }

  /** `isWhole` says that all of the text was fed, so that its number of lines is known. */
  finish(label: string, isWhole: boolean, remark?: string): ToolOutput {
    if (this.width) this.endLine();
    if (this.lines === 0)
      return { text: `${label} is empty.${remark ? `\n[${remark}]` : ''}`, summary: 'empty' };
    if (this.rows.length === 0) {
      throw new KiwiError(
        `${label} has ${count(this.lines, 'line')}, so start_line ${this.first} is past its end.`,
      );
    }
    const range = `lines ${this.first}-${this.last}${isWhole ? ` of ${this.lines}` : ''}`;
    const [cut] = this.cuts;
    const goesOn = this.hasMore && this.last < this.wantedLast && !(cut && this.keepsLines);
    const notes = [
      cut &&
        `Cut: ${this.cuts.length > 1 ? 'lines' : 'line'} ${oneLine(this.cuts.map(({ line }) => line).join(', '))}. To read on uncut, give start_line ${cut.line} and start_column ${cut.column}.`,
      goesOn &&
        `Showing ${range}. Go on with start_line ${this.last + 1}${this.column ? ' and start_column 1' : ''}.`,
      remark,
    ].flatMap((note) => (note ? `[${note}]` : []));
    return {
      text: [...this.rows, ...notes].join('\n'),
      isPaged: true,
      ...(this.keepsLines && { body: [...this.rows.map(clipLine), ...notes].join('\n') }),
      summary: this.first > 1 || this.hasMore ? range : count(this.lines, 'line'),
    };
  }

  /** The last line shown. */
  private get last(): number {
    return this.first + this.rows.length - 1;
  }

  /** How many lines have come so far. */
  private get lines(): number {
    return this.width ? this.line : this.line - 1;
  }

  /** How much of this line lies before the page. */
  private get skipped(): number {
    return this.line === this.first ? (this.column ?? 1) - 1 : 0;
  }

  private isWanted(): boolean {
    return this.line >= this.first && !this.isFull;
  }

  private addRow(): void {
    if (this.skipped > this.width)
      throw new KiwiError(
        `Line ${this.line} has ${count(this.width, 'character')}, so start_column ${this.column} is past its end.`,
      );
    const room = (this.keepsLines ? ROOM : MAX_LINE_LENGTH) - ROW_ROOM;
    const kept = head(this.partial, room);
    const rest = this.width - this.skipped - kept.length;
    const row = `${this.line}\t${rest ? `${kept}[... ${count(rest, 'more character')}]` : kept.replace(/\r$/, '')}`;
    this.length += row.length + 1;
    this.isFull = this.length > ROOM;
    if (this.isFull) return;

    const start = this.offset + this.skipped;
    const end = start + kept.length + (rest ? 0 : 1);
    const previous = this.shown.at(-1);
    if (previous?.end === start) previous.end = end;
    else this.shown.push({ start, end });
    if (rest) this.cuts.push({ line: this.line, column: this.skipped + kept.length + 1 });
    this.rows.push(row);
    this.isFull =
      this.rows.length >= this.maxLines || this.line >= this.wantedLast || (rest > 0 && this.keepsLines);
  }

  private endLine(): void {
    if (this.isWanted()) this.addRow();
    this.line++;
    this.offset += this.width + 1;
    this.width = 0;
    this.partial = '';
  }
}
