import type { Item } from '../protocol/messages.ts';
import type { Row } from './draw/cells.ts';
import { type Placed, Scroller, type Sheets } from './draw/scroller.ts';
import { BLANK, type Sheet, stack } from './draw/sheet.ts';
import { ItemView } from './item-view.ts';

/** The items of the conversation, with what the user has scrolled to, selected and unfolded. */
export class Transcript implements Sheets {
  readonly scroller = new Scroller(this, true);
  private views: ItemView[] = [];
  private readonly byId = new Map<number, ItemView>();
  private allUnfolded = false;
  private selected: ItemView | undefined;
  private shown: Placed[] = [];

  get length(): number {
    return this.views.length;
  }

  at(index: number): Sheet | undefined {
    const view = this.views[index];
    const sheet = view?.sheet(this.isUnfolded(view), view === this.selected);
    const above = this.views[index - 1];
    const packed = !above || (above.isOneLine && view?.isOneLine);
    return sheet?.length && !packed ? stack(BLANK, sheet) : sheet;
  }

  reset(items: Item[]): void {
    this.views = [];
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
  }

  draw(width: number, height: number): Row[] {
    this.shown = this.scroller.view(width, height);
    return this.shown.map((row) => row.cells);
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
    return view.unfolded ?? this.allUnfolded;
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
