import { count } from '../base/text/clip.ts';
import { asMarkdown, contentOf } from '../protocol/as-text.ts';
import type { FileDiff } from '../protocol/messages.ts';
import { Search } from './search.ts';
import type { Key } from './terminal/keys.ts';
import { editOutside } from './terminal/outside.ts';
import type { Terminal } from './terminal/terminal.ts';
import type { View } from './view.ts';

export const WHEEL: Record<string, number> = { 'wheel-up': -3, 'wheel-down': 3, 'S-up': -3, 'S-down': 3 };

interface ReadingContext {
  view: View;
  terminal: Terminal;
  /** Sends a /command. */
  run(command: string): void;
  attempt(work: Promise<unknown>): void;
}

const firstChange = ([file]: FileDiff[] = []): { path: string; line: number } | undefined =>
  file && { path: file.path, line: file.hunks[0]?.newStart ?? 1 };

/** The keys that move in the transcript, search it, and take something out of it. */
export class Reading {
  constructor(private readonly context: ReadingContext) {}

  /** Returns whether the key is used up. `isFree` says that the prompt has no use for readline's keys. */
  key(key: Key, isFree: boolean): boolean {
    const { view } = this.context;
    if (this.scrollKey(key) || (view.search && this.searchKey(view.search, key))) return true;
    if (key.name === 'M-/' || (key.name === 'C-f' && isFree)) {
      view.help = undefined;
      view.search = new Search(view.transcript);
    } else if (key.name === 'M-w') this.copySelection();
    else if (key.name === 'M-v') this.openTranscript();
    else if (key.name === 'M-o') this.openPlace();
    else return false;
    return true;
  }

  copy(text: string, what: string): void {
    const { view, terminal, attempt } = this.context;
    attempt(
      terminal.copy(text).then(() => {
        view.remark = `Copied ${what}: ${count(text.trimEnd().split('\n').length, 'line')}.`;
      }),
    );
  }

  private scrollKey({ name, row }: Key): boolean {
    const { view } = this.context;
    const { transcript, help } = view;
    const wheel = WHEEL[name];
    if (wheel) view.wheel(wheel, row);
    else if (name === 'pageup' || name === 'pagedown') view.page(name === 'pageup' ? -1 : 1);
    else if (name === 'C-home') transcript.scroller.show(0);
    else if (name === 'C-end') transcript.follow();
    else if (name === 'M-p' || name === 'M-up') transcript.select(-1);
    else if (name === 'M-n' || name === 'M-down') transcript.select(1);
    else if (name === 'C-o') transcript.toggle();
    else if (name !== 'click') return false;
    else if (!help && row !== undefined) transcript.click(row);
    return true;
  }

  /** A key that is no part of a search ends it. Only those that act on the match go further. */
  private searchKey(search: Search, key: Key): boolean {
    const { view } = this.context;
    if (search.key(key)) return true;
    view.search = undefined;
    view.transcript.endSearch(key.name !== 'C-c');
    if (key.name === 'C-c') view.transcript.follow();
    if (view.asking && (key.name === 'tab' || view.asking.attention !== 'aside')) view.asking.freshen();
    return !key.name.startsWith('M-');
  }

  private copySelection(): void {
    const item = this.context.view.transcript.selection;
    if (item) this.copy(contentOf(item) || item.title, 'the selected item');
    else this.context.run('/copy');
  }

  private openTranscript(): void {
    const { view, terminal, attempt } = this.context;
    const text = asMarkdown(view.transcript.items);
    attempt(editOutside(terminal, [{ name: 'transcript.md', text }], { atEnd: true }));
  }

  private openPlace(): void {
    const { view, run } = this.context;
    const { selection } = view.transcript;
    const request = view.asking?.request;
    const asked = request && 'files' in request ? request.files : undefined;
    const place =
      selection?.places?.[0] ??
      firstChange(
        selection?.diff ?? asked ?? (request?.kind === 'approve' ? request.commit?.files : undefined),
      );
    // A list would have to wait behind the request.
    if (!place && request) view.remark = 'Answer this first, or select a call with alt-p.';
    else run(place ? `/open ${place.path}:${place.line}` : '/open');
  }
}
