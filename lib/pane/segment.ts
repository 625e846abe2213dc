import type { Listing } from '../protocol/share.ts';
import { oneLine } from '../text/clip.ts';
import { showControls } from '../text/controls.ts';
import { setPaneOption, type TmuxPlace, tmuxText } from './tmux.ts';

/** The status-line format that shows it. tmux runs no `#(...)` that it finds in an option's value. */
export const SEGMENT = '#{P:#{@kiwi_status}}';

function wording({ status, request }: Listing): string {
  if (!request) return `kiwi: ${status.state} `;
  return `#[reverse] kiwi asks: ${tmuxText(oneLine(showControls(request.title), 48))} #[noreverse] `;
}

/** Keeps the conversation's state in a tmux option, so that the status line needs no polling. */
export class Segment {
  private shown: string | undefined;
  private queue = Promise.resolve();

  constructor(private readonly place: TmuxPlace) {}

  show(listing: Listing | undefined): Promise<void> {
    const text = listing && wording(listing);
    if (text !== this.shown) {
      this.shown = text;
      this.queue = this.queue.then(async () => {
        if (text === this.shown) await setPaneOption(this.place, '@kiwi_status', text);
      });
    }
    return this.queue;
  }
}
