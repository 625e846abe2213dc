import { contentOf } from '../protocol/as-text.ts';
import type { Item } from '../protocol/messages.ts';
import type { Row } from './draw/cells.ts';
import { folded, holds, marked } from './draw/matches.ts';
import { type Placed, Scroller, type Sheets } from './draw/scroller.ts';
import { BLANK, type Sheet, stack } from './draw/sheet.ts';
import { STYLE } from './draw/theme.ts';
import { ItemView } from './item-view.ts';

/** No line wraps at this width. */
const UNWRAPPED = 4500;
/** What Markdown does not show as it is written. */
const MARKUP = /[*_`\\\s]+/g;

/** The items of the conversation, with what the user has scrolled to, selected and unfolded. */
export class Transcript implements Sheets {
  readonly scroller = new Scroller(this, true);
  private views: ItemView[] = [];
  private readonly byId = new Map<number, ItemView>();
  private allUnfolded = false;
  private selected: ItemView | undefined;
  private shown: Placed[] = [];
  private width = 80;
  /** Its item is unfolded for as long as it is the match. */
  private match: { view: ItemView; line: number; query: string } | undefined;

  get length(): number {
    return this.views.length;
  }

  get items(): Item[] {
    return this.views.map(({ item }) => item);
  }

  get selection(): Item | undefined {
    return this.selected?.item;
  }

  at(index: number, unfolded?: boolean): Sheet | undefined {
    const view = this.views[index];
    const sheet = view?.sheet(unfolded ?? this.isUnfolded(view), view === this.selected);
    const above = this.views[index - 1];
    const packed = !above || (above.isOneLine && view?.isOneLine && !view.item.unfolded);
    return sheet?.length && !packed ? stack(BLANK, sheet) : sheet;
  }

  reset(items: Item[]): void {
    this.views = [];
    this.match = undefined;
    this.byId.clear();
    for (const item of items) this.put(item);
    this.follow();
  }

  put(item: Item): void {
    const known = this.byId.get(item.id);
    if (known) {
      known.replace(item);
      return;
    }
    const view = new ItemView(item);
    this.views.push(view);
    this.byId.set(item.id, view);
  }

  append(id: number, text: string): void {
    this.byId.get(id)?.append(text);
  }

  remove(id: number): void {
    const view = this.byId.get(id);
    if (view) this.views.splice(this.views.lastIndexOf(view), 1);
    this.byId.delete(id);
    if (view === this.selected) this.selected = undefined;
    if (view === this.match?.view) this.match = undefined;
  }

  draw(width: number, height: number): Row[] {
    this.shown = this.scroller.view(width, height);
    this.width = width;
    const { match } = this;
    return this.shown.map(({ cells, sheet, line }) => {
      if (!match) return cells;
      const isCurrent = this.views[sheet] === match.view && line === match.line;
      return marked(cells, match.query, isCurrent ? STYLE.currentMatch : STYLE.match);
    });
  }

  /** Goes to the next line that holds `query`, folded or not. Returns whether there is one. */
  find(query: string, step: 1 | -1): boolean {
    const { match, views } = this;
    const bare = query.replace(MARKUP, '');
    for (let index = match ? views.lastIndexOf(match.view) : views.length - 1; views[index]; index += step) {
      const view = views[index] as ItemView;
      const { title, summary = '' } = view.item;
      // Laying an item out costs far more than this look at its text.
      if (
        !folded(title + summary + contentOf(view.item), query)
          .replace(MARKUP, '')
          .includes(bare)
      )
        continue;
      const sheet = this.at(index, true) as Sheet;
      const first = view === match?.view ? match.line + step : step < 0 ? sheet.length - 1 : 0;
      for (let line = first; line >= 0 && line < sheet.length; line += step) {
        if (!sheet.rows(line, UNWRAPPED).some((row) => holds(row, query))) continue;
        this.match = { view, line, query };
        const row = sheet.rows(line, this.width).findIndex((each) => holds(each, query));
        this.scroller.centre({ sheet: index, line, row: Math.max(0, row) });
        return true;
      }
    }
    return false;
  }

  /** With `stays`, the item that was found remains unfolded, and is selected. */
  endSearch(stays: boolean): void {
    const view = this.match?.view;
    this.match = undefined;
    if (!view || !stays) return;
    view.unfolded = true;
    this.selected = view;
  }

  /** Goes to the end, and stays with it. Returns whether that changed anything. */
  follow(): boolean {
    const changed = this.scroller.hasMore || this.selected !== undefined;
    this.selected = undefined;
    this.scroller.show(Number.POSITIVE_INFINITY);
    return changed;
  }

  /** Selects the next item that folds, above or below. */
  select(step: 1 | -1): void {
    let index = this.selected ? this.views.lastIndexOf(this.selected) : (this.shown.at(-1)?.sheet ?? 0) + 1;
    do index += step;
    while (this.views[index]?.foldable === false);
    if (index < 0) return;
    this.selected = this.views[index];
    if (!this.shown.some((row) => row.sheet === index && row.line === 1)) this.scroller.show(index);
  }

  /** Folds or unfolds the selected item, or with none selected, all of them. */
  toggle(): void {
    if (this.selected) {
      this.toggleOne(this.selected);
      return;
    }
    this.allUnfolded = !this.allUnfolded;
    for (const view of this.views) view.unfolded = undefined;
  }

  click(row: number): void {
    const view = this.views[this.shown[row]?.sheet ?? -1];
    if (view?.foldable) this.toggleOne(view);
  }

  private isUnfolded(view: ItemView): boolean {
    return view === this.match?.view || (view.unfolded ?? (this.allUnfolded || view.item.unfolded === true));
  }

  private toggleOne(view: ItemView): void {
    view.unfolded = !this.isUnfolded(view);
    // Its title stays where it is, or comes back into view.
    const index = this.views.lastIndexOf(view);
    const [top] = this.shown;
    if (top && top.sheet < index) this.scroller.hold(top);
    else this.scroller.show(index);
  }
}
