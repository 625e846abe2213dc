import { type FSWatcher, watch } from 'node:fs';
import { socketPath } from '../base/folders.ts';
import { oneLine } from '../base/text/clip.ts';
import { showControls } from '../base/text/controls.ts';
import type { OtherConversation } from '../protocol/messages.ts';
import { runningPids, watchConversation } from '../protocol/remote.ts';
import { type Listing, repositoryOf } from '../protocol/share.ts';

interface OthersListener {
  onChange(conversations: OtherConversation[]): void;
  /** One has begun to wait, or has finished. */
  onNews(listing: Listing): void;
  /** A core of any project has ended. */
  onGone(): void;
}

/** Follows the project's other running conversations, for a frontend that shows one of them. */
export class OtherConversations {
  private readonly watched = new Map<number, { listing?: Listing; stop(): void }>();
  private folder?: FSWatcher;
  private shown?: Listing;
  private reported = '[]';

  constructor(private readonly listener: OthersListener) {}

  besides(shown: Listing): void {
    this.shown = shown;
    this.report();
    try {
      this.folder ??= watch(socketPath(), () => void this.look()).on('error', () => {});
    } catch {
      // Out of watches: conversations that start later are then found at the next switch.
    }
    void this.look();
  }

  close(): void {
    this.shown = undefined;
    this.folder?.close();
    for (const { stop } of this.watched.values()) stop();
  }

  private async look(): Promise<void> {
    for (const pid of await runningPids()) {
      if (this.watched.has(pid) || !this.shown) continue;
      const { stop, ended } = watchConversation(pid, (listing) => this.hear(pid, listing));
      this.watched.set(pid, { stop });
      void ended.then(() => {
        const known = this.watched.get(pid)?.listing;
        this.watched.delete(pid);
        this.report();
        if (known && this.shown) this.listener.onGone();
      });
    }
  }

  private isOther(listing: Listing | undefined): listing is Listing {
    const { shown } = this;
    return Boolean(
      listing && shown && listing.pid !== shown.pid && repositoryOf(listing) === repositoryOf(shown),
    );
  }

  private hear(pid: number, listing: Listing): void {
    const entry = this.watched.get(pid);
    if (!entry) return;
    const before = entry.listing;
    entry.listing = listing;
    this.report();
    if (before && listing.news && listing.news.at !== before.news?.at && this.isOther(listing))
      this.listener.onNews(listing);
  }

  private report(): void {
    const conversations = [...this.watched.values()]
      .map(({ listing }) => listing)
      .filter((listing) => this.isOther(listing))
      .map(
        ({ status, topic }): OtherConversation => ({
          id: status.conversation,
          title: showControls(oneLine(topic, 60)),
          state: status.state,
        }),
      );
    const serialised = JSON.stringify(conversations);
    if (serialised === this.reported || !this.shown) return;
    this.reported = serialised;
    this.listener.onChange(conversations);
  }
}
