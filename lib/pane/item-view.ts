import { count, head } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import type { Item } from '../protocol/messages.ts';
import { cells, hang, type Row, restyle, shorten, spaces, widthOf } from './draw/cells.ts';
import { diffSheet, hunksSheet } from './draw/diff.ts';
import { Markdown } from './draw/markdown.ts';
import { indent, Lines, type Sheet, single, slice, stack } from './draw/sheet.ts';
import { STYLE, type Style, SYMBOL } from './draw/theme.ts';

/** How many lines show while an item is folded. */
const PREVIEW = { output: 5, diff: 12, prompt: 12, result: 3 };
/** A test runner's totals, as in "12 passed" or "# fail 0", are among this many last lines. */
const TOTALS_WITHIN = 12;
const TOTAL = /\d (pass|fail)|^\S* ?(pass|fail) \d/;
const MARGIN = spaces(2);
const BAR = cells(`  ${SYMBOL.bar} `, STYLE.muted);
const NOTHING = stack();

const MARKS: Record<Item['state'], Row> = {
  running: cells(`${SYMBOL.pending} `, STYLE.busy),
  waiting: cells('? ', STYLE.asking),
  done: cells(`${SYMBOL.done} `, STYLE.good),
  failed: cells(`${SYMBOL.failed} `, STYLE.bad),
  refused: cells(`${SYMBOL.failed} `, STYLE.attention),
};

function preview(sheet: Sheet, lines: number): Sheet {
  if (sheet.length <= lines + 1) return sheet;
  const more = cells(`${SYMBOL.folded} ${count(sheet.length - lines, 'more line')}`, STYLE.muted);
  return stack(
    slice(sheet, 0, lines),
    single((width) => [shorten(more, width)]),
  );
}

/** How one item of the transcript looks. Its text is split into lines when it first comes into view. */
export class ItemView {
  /** Undefined until the user folds or unfolds this very item. */
  unfolded: boolean | undefined;
  private content: { lines: Lines; markdown: Markdown } | undefined;
  private diff: Sheet | undefined;

  constructor(public item: Item) {}

  replace(item: Item): void {
    if (item.body !== this.item.body) this.content = undefined;
    this.diff = undefined;
    this.item = item;
  }

  append(text: string): void {
    this.item.body += text;
    this.content?.lines.append(text);
  }

  get isOneLine(): boolean {
    return this.item.kind === 'tool' || this.item.kind === 'thinking';
  }

  get foldable(): boolean {
    if (this.item.kind === 'user') return this.text.lines.length > PREVIEW.prompt + 1;
    return this.isOneLine && (this.item.body !== '' || Boolean(this.item.diff?.length));
  }

  sheet(unfolded: boolean, selected: boolean): Sheet {
    const { kind, state, isQueued } = this.item;
    const title = [this.item.title, isQueued && 'Queued: Up takes it back'].filter(Boolean).join('. ');
    // Its request says the same, and more.
    if (kind === 'tool' && state === 'waiting') return NOTHING;
    if (this.isOneLine) return stack(this.heading(unfolded, selected), indent(this.details(unfolded), BAR));
    const note = cells(this.item.summary ? `  ${stripControls(this.item.summary)}` : '', STYLE.muted);
    const heading = title
      ? single((width) =>
          hang(
            [],
            [...cells(stripControls(title), kind === 'user' ? STYLE.muted : STYLE.strong), ...note],
            width,
          ),
        )
      : NOTHING;
    if (kind === 'error') return indent(stack(heading, this.plain(STYLE.bad)), MARGIN, MARKS.failed);
    if (kind === 'user') {
      const body = stack(this.plain(STYLE.strong), heading);
      const mark = cells(`${SYMBOL.prompt} `, { ...STYLE.accent, inverse: selected });
      return indent(unfolded ? body : preview(body, PREVIEW.prompt), MARGIN, mark);
    }
    const body = stack(heading, this.text.markdown, this.changes);
    return indent(body, kind === 'notice' ? cells(`${SYMBOL.bar} `, STYLE.call) : MARGIN);
  }

  private get text(): { lines: Lines; markdown: Markdown } {
    if (!this.content) {
      const lines = new Lines(this.item.body);
      this.content = { lines, markdown: new Markdown(lines) };
    }
    return this.content;
  }

  private get isShortError(): boolean {
    return this.item.state === 'failed' && this.text.lines.length <= 2;
  }

  private get changes(): Sheet {
    const files = this.item.diff ?? [];
    const isNamed = files.length === 1 && files.every(({ label }) => this.item.title.endsWith(` ${label}`));
    this.diff ??= files[0] && isNamed ? hunksSheet(files[0].hunks) : diffSheet(files);
    return this.diff;
  }

  /** How a command's output ends: with the totals of a test run, or else with its last lines. */
  private get result(): Sheet {
    const { lines } = this.text;
    const ending = Array.from({ length: TOTALS_WITHIN }, (_, at) =>
      lines.at(lines.length - TOTALS_WITHIN + at),
    ).filter((line) => line.trim() && line !== '(no output)');
    const totals = ending.filter((line) => TOTAL.test(line));
    const shown = (totals.length > 0 ? totals : ending).slice(-PREVIEW.result);
    return new Lines(shown.join('\n')).sheet((line, width) => [
      shorten(cells(stripControls(line), STYLE.muted), width),
    ]);
  }

  private plain(style: Style, oneRowEach = false): Sheet {
    return this.text.lines.sheet((line, width) => {
      const row = cells(stripControls(line), style);
      return oneRowEach ? [shorten(row, width)] : hang([], row, width);
    });
  }

  private heading(unfolded: boolean, selected: boolean): Sheet {
    const { kind, title, state } = this.item;
    // A short error shows in full right below.
    const summary =
      this.isShortError &&
      this.unfolded !== false &&
      this.item.body.startsWith(head(this.item.summary ?? '', 20))
        ? ''
        : this.item.summary;
    const isThought = kind === 'thinking';
    const mark = isThought ? cells(`${SYMBOL.bullet} `, STYLE.muted) : MARKS[state];
    const name = restyle(cells(stripControls(title), isThought ? STYLE.muted : STYLE.plain), {
      inverse: selected,
    });
    const note = cells(
      summary ? `  ${stripControls(summary)}` : '',
      state === 'failed' ? STYLE.bad : STYLE.muted,
    );
    const fold = cells(this.foldable ? ` ${unfolded ? SYMBOL.unfolded : SYMBOL.folded}` : '', STYLE.muted);
    return single((width) => {
      if (unfolded) return hang(mark, [...name, ...note, ...fold], width);
      const room = width - mark.length - fold.length;
      const shortNote = shorten(note, Math.max(Math.floor(room / 2), room - widthOf(name)));
      return [[...mark, ...shorten(name, room - widthOf(shortNote)), ...shortNote, ...fold]];
    });
  }

  private details(unfolded: boolean): Sheet {
    const { kind, state, diff, places, isCommand } = this.item;
    if (unfolded)
      return stack(this.changes, kind === 'thinking' ? this.text.markdown : this.plain(STYLE.plain));
    if (this.unfolded === false) return NOTHING;
    if (state === 'done' && places) return preview(this.plain(STYLE.plain, true), PREVIEW.diff);
    if (state === 'done')
      return stack(isCommand ? this.result : NOTHING, preview(this.changes, PREVIEW.diff));
    if (state !== 'running' && state !== 'failed') return NOTHING;
    const length = this.text.lines.length;
    const output = slice(this.plain(STYLE.muted, !this.isShortError), Math.max(0, length - PREVIEW.output));
    return diff ? stack(output, preview(this.changes, PREVIEW.diff)) : output;
  }
}
