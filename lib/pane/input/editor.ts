import { head, tail } from '../../base/text/clip.ts';
import { type Cell, cells, graphemes, hang, type Row, spaces } from '../draw/cells.ts';
import type { Key } from '../terminal/keys.ts';

/** No key looks further than this from the cursor, however much was pasted. */
const REACH = 4000;
const UNDO_STEPS = 100;
const WORD_BEFORE = /[\p{L}\p{N}_]*[^\p{L}\p{N}_]*$/u;
const WORD_AFTER = /^[^\p{L}\p{N}_]*[\p{L}\p{N}_]*/u;

/** A text of several lines with a cursor, and readline's keys. */
export class Editor {
  text = '';
  cursor = 0;
  private killed = '';
  private lastAction: 'type' | 'kill' | undefined;
  private undoSteps: { text: string; cursor: number }[] = [];
  private width = 80;

  constructor(text = '') {
    this.text = text;
    this.cursor = text.length;
  }

  get before(): string {
    return this.text.slice(0, this.cursor);
  }

  set(text: string): void {
    this.replace(0, this.text.length, text);
    this.lastAction = undefined;
  }

  replace(start: number, end: number, text: string, sameStep = false): void {
    if (!sameStep)
      this.undoSteps = [...this.undoSteps.slice(-UNDO_STEPS), { text: this.text, cursor: this.cursor }];
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
    this.cursor = start + text.length;
  }

  /** Returns whether the key is one of the editor's. Up on the first row and Down on the last are not. */
  key({ name, text }: Key): boolean {
    const { lastAction, cursor } = this;
    this.lastAction = undefined;
    const target = this.motion(name);
    const killTo = this.killTarget(name);
    if (text !== undefined) {
      this.replace(cursor, cursor, text, lastAction === 'type' && name !== 'paste' && name !== ' ');
      if (name !== 'paste') this.lastAction = 'type';
    } else if (target !== undefined) this.cursor = target;
    else if (killTo !== undefined) this.kill(killTo, lastAction === 'kill');
    else if (['M-enter', 'S-enter', 'C-enter', 'C-j'].includes(name)) this.replace(cursor, cursor, '\n');
    else if (name === 'backspace' || name === 'S-backspace') this.replace(this.left(), cursor, '');
    else if (name === 'delete' || name === 'C-d') this.replace(cursor, this.right(), '');
    else if (name === 'C-y') this.replace(cursor, cursor, this.killed);
    else if (name === 'C-t') this.transpose();
    else if (name === 'C-_') Object.assign(this, this.undoSteps.pop());
    else return false;
    return true;
  }

  /** At most `height` rows around the cursor. */
  draw(lead: Row, width: number, height: number, { focused = true, masked = false } = {}): Row[] {
    this.width = Math.max(1, width - lead.length);
    const paint = (line: string): Row => cells(masked ? '*'.repeat(line.length) : line);
    // The start moves in whole steps, so that the rows of a very long line do not shift with each key.
    const start = Math.max(0, (Math.floor(this.cursor / REACH) - 1) * REACH);
    const above = this.text.slice(start, this.cursor).split('\n').slice(-height);
    const below = head(this.text.slice(this.cursor), REACH).split('\n').slice(0, height);
    const typed = above.pop() ?? '';
    const current = [...paint(typed + below.shift()), ...spaces(1)];
    const column = Math.min(paint(typed).length, current.length - 1);
    const caret = { ...(current[column] as Cell), cursor: true };
    current[column] = caret;
    const lines = [...above.map(paint), current, ...below.map(paint)];
    const rows = lines.flatMap((line) => hang(spaces(lead.length), line, width));
    const cursorRow = rows.findIndex((row) => row.includes(caret));
    caret.cursor = focused;
    const top = Math.max(0, Math.min(cursorRow - Math.floor(height / 2), rows.length - height));
    return rows
      .slice(top, top + height)
      .map((row, index) => (index ? row : [...lead, ...row.slice(lead.length)]));
  }

  private motion(name: string): number | undefined {
    switch (name) {
      case 'left':
      case 'C-b':
        return this.left();
      case 'right':
      case 'C-f':
        return this.right();
      case 'M-b':
      case 'C-left':
      case 'M-left':
        return this.back(WORD_BEFORE);
      case 'M-f':
      case 'C-right':
      case 'M-right':
        return this.wordEnd();
      case 'home':
      case 'C-a':
        return this.lineStart(this.cursor);
      case 'end':
      case 'C-e':
        return this.lineEnd(this.cursor);
      case 'M-<':
        return 0;
      case 'M->':
        return this.text.length;
      case 'up':
      case 'C-p':
        return this.rowAbove();
      case 'down':
      case 'C-n':
        return this.rowBelow();
      default:
        return undefined;
    }
  }

  private killTarget(name: string): number | undefined {
    const { cursor } = this;
    if (name === 'C-k') return Math.max(this.lineEnd(cursor), this.right());
    if (name === 'C-u') return Math.min(this.lineStart(cursor), this.left());
    if (name === 'C-w') return this.back(/\S*\s*$/);
    if (name === 'M-backspace' || name === 'C-backspace') return this.back(WORD_BEFORE);
    return name === 'M-d' ? this.wordEnd() : undefined;
  }

  private kill(target: number, adding: boolean): void {
    const [start, end] = [Math.min(target, this.cursor), Math.max(target, this.cursor)];
    const [text, earlier] = [this.text.slice(start, end), adding ? this.killed : ''];
    if (text) this.killed = target < this.cursor ? text + earlier : earlier + text;
    this.replace(start, end, '');
    this.lastAction = 'kill';
  }

  private transpose(): void {
    const middle = this.cursor === this.lineEnd(this.cursor) ? this.left() : this.cursor;
    const [start, end] = [this.left(middle), this.right(middle)];
    if (start < middle)
      this.replace(start, end, this.text.slice(middle, end) + this.text.slice(start, middle));
  }

  /** The start of the grapheme that holds `index`. */
  private snap(index: number): number {
    const from = Math.max(0, index - 64);
    const found = graphemes.segment(this.text.slice(from, index + 2)).containing(index - from);
    return found ? from + found.index : index;
  }

  private left(from = this.cursor): number {
    return this.snap(Math.max(0, from - 1));
  }

  private right(from = this.cursor): number {
    return from + (graphemes.segment(this.text.slice(from, from + 64)).containing(0)?.segment.length ?? 0);
  }

  private back(word: RegExp): number {
    return this.cursor - (word.exec(tail(this.before, 500))?.[0].length ?? 0);
  }

  private wordEnd(): number {
    return this.cursor + (WORD_AFTER.exec(this.text.slice(this.cursor))?.[0].length ?? 0);
  }

  private lineStart(index: number): number {
    return index === 0 ? 0 : this.text.lastIndexOf('\n', index - 1) + 1;
  }

  private lineEnd(index: number): number {
    const end = this.text.indexOf('\n', index);
    return end < 0 ? this.text.length : end;
  }

  private rowAbove(): number | undefined {
    const start = this.lineStart(this.cursor);
    const column = this.cursor - start;
    if (column >= this.width) return this.snap(this.cursor - this.width);
    return start === 0 ? undefined : this.snap(Math.min(this.lineStart(start - 1) + column, start - 1));
  }

  private rowBelow(): number | undefined {
    const end = this.lineEnd(this.cursor);
    if (end - this.cursor >= this.width) return this.snap(this.cursor + this.width);
    if (end === this.text.length) return undefined;
    const column = (this.cursor - this.lineStart(this.cursor)) % this.width;
    return this.snap(Math.min(end + 1 + column, this.lineEnd(end + 1)));
  }
}
