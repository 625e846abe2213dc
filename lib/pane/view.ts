import { count } from '../base/text/clip.ts';
import type { OtherConversation, Status, Todo } from '../protocol/messages.ts';
import { activityRow, greeting, statusRows, todoRows } from './chrome.ts';
import { cells, hint, type Row, rule, wrap } from './draw/cells.ts';
import type { Scroller } from './draw/scroller.ts';
import { STYLE } from './draw/theme.ts';
import type { Prompt } from './input/prompt.ts';
import type { Asking } from './requests/asking.ts';
import type { Search } from './search.ts';
import { Transcript } from './transcript.ts';

/** All that the pane shows, and where on the screen it goes. */
export class View {
  readonly transcript = new Transcript();
  status: Status | undefined;
  todos: Todo[] = [];
  others: OtherConversation[] = [];
  asking: Asking | undefined;
  help: Scroller | undefined;
  /** While it is there, it has the keys. */
  search: Search | undefined;
  /** A remark of the pane's own, which goes with the next key. */
  remark = '';
  workingSince = 0;
  /** The rows above this one are the transcript's. */
  private transcriptHeight = 0;
  private wheeled: { rows: number; pointer?: number } = { rows: 0 };

  constructor(private readonly prompt: Prompt) {}

  /** A wheel can send thousands of steps a second, so they add up until the next frame. */
  wheel(rows: number, pointer: number | undefined): void {
    this.wheeled = { rows: this.wheeled.rows + rows, pointer };
  }

  page(direction: 1 | -1): void {
    this.scrollers().some((scroller) => scroller.page(direction));
  }

  draw(width: number, height: number): Row[] {
    const { rows, pointer } = this.wheeled;
    this.wheeled = { rows: 0 };
    if (rows) this.scrollers(pointer).some((scroller) => scroller.scroll(rows));
    const { status, asking } = this;
    if (!status) return [];
    const remark = this.remark ? wrap(cells(this.remark, STYLE.attention), width) : [];
    const foot = [...remark, ...statusRows(status, this.others, width)];
    const isTyping = !asking || asking.attention === 'aside';
    const input =
      this.search?.draw(width) ??
      (isTyping || !this.prompt.isEmpty ? this.inputRows(status, width, height, isTyping) : []);
    const controls = [...input, this.inputRule(width), ...foot];
    const room = height - controls.length;

    if (asking) {
      const share = asking.panel.large ? room : Math.max(Math.min(room, 14), room - Math.floor(height / 4));
      const divider = input.length > 0 ? [rule(width)] : [];
      controls.unshift(
        ...asking.panel.draw(width, share - divider.length, this.search ? 'aside' : asking.attention),
        ...divider,
      );
      return [...this.above(status, width, height - controls.length), ...controls].slice(-height);
    }
    const todos = room > 14 ? todoRows(this.todos, width) : [];
    const above = this.above(status, width, room - todos.length - 1);
    const elapsed = performance.now() - this.workingSince;
    const line = this.help
      ? rule(width, hint(['esc', 'closes this']), this.help.hasMore ? hint(['pgdn', 'more']) : [])
      : activityRow({ status, elapsed, scrolledBack: this.transcript.scroller.hasMore }, width);
    return [...above, ...todos, line, ...controls].slice(-height);
  }

  /** A request that is too long scrolls first, and the transcript once that is at its end. */
  private scrollers(pointer = this.transcriptHeight): Scroller[] {
    if (this.help) return [this.help];
    const panel = pointer >= this.transcriptHeight ? this.asking?.panel.scroller : undefined;
    return panel ? [panel, this.transcript.scroller] : [this.transcript.scroller];
  }

  /** Exactly `height` rows, the last of them blank. */
  private above(status: Status, width: number, height: number): Row[] {
    this.transcriptHeight = Math.max(0, height);
    const room = Math.max(0, height - 1);
    let rows: Row[];
    if (this.help) rows = this.help.view(width, room).map((row) => row.cells);
    else if (this.transcript.length === 0) rows = greeting(status, width).slice(0, room);
    else rows = this.transcript.draw(width, room);
    return Array.from({ length: this.transcriptHeight }, (_, index) => rows[index] ?? []);
  }

  private inputRows(status: Status, width: number, height: number, focused: boolean): Row[] {
    const rows = Math.max(1, Math.min(this.asking ? 3 : 10, Math.floor(height / 3)));
    return this.prompt.draw(width, rows, focused, status.state === 'idle' ? 'Ask Kiwi' : 'Type to steer');
  }

  private inputRule(width: number): Row {
    const { text } = this.prompt.editor;
    let lines = 1;
    for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1))
      lines++;
    const mode = cells(this.prompt.isShell ? 'runs in the shell, with no model' : '', STYLE.attention);
    return rule(width, mode, cells(lines > 3 ? count(lines, 'line') : '', STYLE.muted));
  }
}
