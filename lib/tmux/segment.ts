import { oneLine } from '../base/text/clip.ts';
import { showControls } from '../base/text/controls.ts';
import type { Listing } from '../protocol/share.ts';
import { setPaneOption, type TmuxAddress, tmuxText } from './tmux.ts';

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

  constructor(private readonly address: TmuxAddress) {}

  show(listing: Listing | undefined): Promise<void> {
    const text = listing && wording(listing);
    if (text !== this.shown) {
      this.shown = text;
      this.queue = this.queue.then(async () => {
        if (text === this.shown) await setPaneOption(this.address, '@kiwi_status', text);
      });
    }
    return this.queue;
  }
}
