import { messageOf } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Core } from '../../core/core.ts';
import { type Event, type Item, type Link, PROTOCOL_VERSION } from '../../protocol/messages.ts';
import { type Listing, type Shared, share } from '../../protocol/share.ts';
import { Segment } from '../../tmux/segment.ts';
import { paneOutput } from '../../tmux/shell-output.ts';
import { tmuxAddress } from '../../tmux/tmux.ts';
import { startCore } from '../core.ts';
import type { Options } from '../options.ts';

/** Gives a core the buffers of an editor. */
export interface EditorSupply {
  /** Awaited before each prompt and answer. Never rejects. */
  ready(): Promise<void>;
  offer?(socket: string): void;
  close?(): void;
}

export type SupplyEditor = (core: Core) => Promise<EditorSupply>;

/** A conversation that runs in this process, open to other frontends. */
export class Host implements Shared {
  /** Why no other frontend can join, if none can. */
  unshared: string | undefined;
  private readonly listing = { version: PROTOCOL_VERSION, pid: process.pid, tmux: tmuxAddress() } as Listing;
  private readonly segment = this.listing.tmux && new Segment(this.listing.tmux);
  private readonly watcher: Link;
  private stopSharing: (() => void) | undefined;

  static async start(options: Options, supplyEditor: SupplyEditor): Promise<Host> {
    const core = await startCore(options, { cwd: process.cwd(), interactive: true, paneOutput });
    const editor = await supplyEditor(core).catch(async (error: unknown) => {
      await core.close();
      throw error;
    });
    const host = new Host(core, editor);
    try {
      host.stopSharing = await share(host);
    } catch (error) {
      host.unshared = `Other frontends cannot join this conversation: ${messageOf(error)}`;
    }
    return host;
  }

  private constructor(
    private readonly core: Core,
    private readonly editor: EditorSupply,
  ) {
    this.watcher = core.connect((event) => this.follow(event));
  }

  connect(receive: (event: Event) => void): Link {
    const link = this.core.connect(receive);
    // A prompt or an answer waits for the editor to be found, as one may have opened since. Commands keep their order.
    let queue = Promise.resolve();
    return {
      send: (command) => {
        queue = queue.then(async () => {
          if (command.type === 'submit' || command.type === 'answer') await this.editor.ready();
          link.send(command);
        });
      },
      close: () => void queue.then(() => link.close()),
    };
  }

  describe(): Listing {
    return this.listing;
  }

  offerEditor(socket: string): void {
    this.editor.offer?.(socket);
  }

  async close(): Promise<void> {
    this.watcher.close();
    // The log is whole before another frontend hears that it may resume it.
    await Promise.all([this.core.close(), this.segment?.show(undefined)]);
    this.stopSharing?.();
    this.editor.close?.();
  }

  private follow(event: Event): void {
    const { listing } = this;
    if (event.type === 'snapshot') listing.topic = topicOf(event.items);
    if (event.type === 'item') listing.topic ||= topicOf([event.item]);
    if (event.type === 'snapshot' || event.type === 'status') listing.status = event.status;
    if (event.type === 'settled') listing.request = undefined;
    if (event.type === 'snapshot' || event.type === 'request') {
      const asked = event.request;
      listing.request = asked && { id: asked.id, kind: asked.kind, title: asked.title, since: Date.now() };
    }
    void this.segment?.show(listing);
  }
}

function topicOf(items: Item[]): string {
  return oneLine(items.find((item) => item.kind === 'user')?.body ?? '', 50);
}
