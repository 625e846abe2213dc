import { KiwiError } from '../../base/errors.ts';
import { clipLine, count } from '../../base/text/clip.ts';

export const RESULT_LIMIT = 100_000;
/** Left for the notes below the lines. */
const NOTE_ROOM = 1000;

/** The numbered lines of one read_file result. It is fed a text in pieces, so that the text may be of any size. */
export class Page {
  private readonly rows: string[] = [];
  private length = 0;
  /** The line being read: its number, the part that can be shown, and whether any of it has come. */
  private line = 1;
  private partial = '';
  private isOpen = false;
  private isFull = false;

  constructor(
    readonly first: number,
    private readonly wantedLast: number,
    private readonly maxLines: number,
  ) {}

  /** The last line shown. */
  get last(): number {
    return this.first + this.rows.length - 1;
  }

  /** How many lines have come so far. */
  get lines(): number {
    return this.isOpen ? this.line : this.line - 1;
  }

  /** Whether the text is known to go on past the page. */
  get hasMore(): boolean {
    return this.isFull && this.lines > this.last;
  }

  feed(text: string): void {
    for (let start = 0; start < text.length; ) {
      const end = text.indexOf('\n', start);
      if (this.isWanted() && this.partial.length < RESULT_LIMIT) {
        this.partial += text.slice(start, end < 0 ? undefined : end);
      }
      this.isOpen = true;
      if (end < 0) return;
      this.endLine();
      start = end + 1;
    }
  }

  /** `isWhole` says that all of the text was fed, so that its number of lines is known. */
  finish(label: string, isWhole: boolean): { text: string; summary: string } {
    if (this.isOpen) this.endLine();
    if (this.lines === 0) return { text: `${label} is empty.`, summary: 'empty' };
    if (this.rows.length === 0) {
      throw new KiwiError(
        `${label} has ${count(this.lines, 'line')}, so start_line ${this.first} is past its end.`,
      );
    }
    const range = `lines ${this.first}-${this.last}${isWhole ? ` of ${this.lines}` : ''}`;
    const isCut = this.hasMore && this.last < this.wantedLast;
    const note = isCut ? [`[Showing ${range}. Go on with start_line ${this.last + 1}.]`] : [];
    const summary = this.first > 1 || this.hasMore ? range : count(this.lines, 'line');
    return { text: [...this.rows, ...note].join('\n'), summary };
  }

  private isWanted(): boolean {
    return this.line >= this.first && !this.isFull;
  }

  private endLine(): void {
    if (this.isWanted()) {
      const row = clipLine(`${this.line}\t${this.partial.replace(/\r$/, '')}`);
      this.length += row.length + 1;
      if (this.length > RESULT_LIMIT - NOTE_ROOM) this.isFull = true;
      else this.isFull = this.rows.push(row) >= this.maxLines || this.line >= this.wantedLast;
    }
    this.line++;
    this.partial = '';
    this.isOpen = false;
  }
}
