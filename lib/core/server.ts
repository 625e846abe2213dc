import { mainCheckout } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { type Event, PROTOCOL_VERSION } from '../protocol/messages.ts';
import type { Hello, Listing, ServedLink, Shared } from '../protocol/share.ts';
import type { TmuxAddress } from '../tmux/tmux.ts';
import type { Core, Lifetime } from './core.ts';

/** How long a detached conversation with nothing to do keeps its process. */
const IDLE_MS = 10 * 60_000;

/** Gives a core the buffers of an editor. */
export interface EditorSupply {
  /** Awaited before each prompt and answer. Never rejects. */
  ready(): Promise<void>;
  offer(socket: string): void;
}

/** One frontend that shows the conversation. */
interface Client extends Hello {
  receive(event: Event): void;
}

/** A core that frontends join and leave. It ends when nobody has a use for it any more. */
export class CoreServer implements Shared, Lifetime {
  /** Resolves once the core is closed and its log is free. */
  readonly ended: Promise<void>;
  private readonly clients = new Set<Client>();
  private readonly watchers = new Set<(listing: Listing) => void>();
  private readonly repository: string;
  private markEnded = (): void => {};
  private stopping = false;
  /** The conversation that the user has let go on with nobody attached. */
  private detached?: string;
  private leftOpen = false;
  private inTurn = false;
  private request?: Listing['request'];
  private news?: Listing['news'];
  private published = '';
  private idle?: NodeJS.Timeout;

  constructor(
    private readonly core: Core,
    private readonly editor: EditorSupply,
  ) {
    this.ended = new Promise((resolve) => {
      this.markEnded = resolve;
    });
    this.repository = mainCheckout(core.project.dirs);
    core.lifetime = this;
    core.connect((event) => this.follow(event));
  }

  get isAttended(): boolean {
    return this.clients.size > 0;
  }

  /** The tmux panes that show it, the latest to join first. */
  get panes(): TmuxAddress[] {
    return [...this.clients].flatMap(({ tmux }) => tmux ?? []).reverse();
  }

  connect(receive: (event: Event) => void, hello?: Hello): ServedLink {
    const link = this.core.connect(receive);
    const client = hello && { ...hello, receive };
    if (client) {
      this.clients.add(client);
      this.changed();
    }
    // A prompt or an answer waits for the editor to be found, as one may have opened since. Commands keep their order.
    let queue = Promise.resolve();
    return {
      send: (command) => {
        queue = queue.then(async () => {
          if (['submit', 'answer', 'edit'].includes(command.type)) await this.editor.ready();
          link.send(command);
        });
        return queue;
      },
      close: async (switching) => {
        await queue;
        link.close();
        if (client && this.clients.delete(client)) await this.left(switching);
      },
    };
  }

  /** A core that is ending answers only once it has, so that whoever asks then finds its log free. */
  async describe(): Promise<Listing | undefined> {
    return this.stopping ? this.ended.then(() => undefined) : this.listing();
  }

  watch(hear: (listing: Listing) => void): () => void {
    this.watchers.add(hear);
    hear(this.listing());
    return () => this.watchers.delete(hear);
  }

  offerEditor(socket: string): void {
    this.editor.offer(socket);
  }

  detach(): void {
    this.detached = this.core.conversation.id;
    this.changed();
  }

  /** Whoever started the core has joined it by now, or never will. */
  starterLeft(): void {
    if (this.clients.size === 0 && !this.leftOpen && !this.detached && !this.isBusy) void this.stop();
  }

  /** With a `message`, the frontends close too. Without, they offer to resume. */
  stop(message?: string): Promise<void> {
    if (!this.stopping) {
      this.stopping = true;
      clearTimeout(this.idle);
      if (message) for (const { receive } of this.clients) receive({ type: 'exit', message });
      void this.core.close().finally(this.markEnded);
    }
    return this.ended;
  }

  private get hasTurn(): boolean {
    const { turns, backend } = this.core.conversation;
    return turns.isBusy || backend.hasAgents === true;
  }

  private get isBusy(): boolean {
    return this.hasTurn || this.core.conversation.jobs.list().some((job) => job.running);
  }

  private async left(switching = false): Promise<void> {
    const { conversation, project } = this.core;
    const goesOn =
      this.clients.size > 0 ||
      this.detached === conversation.id ||
      (switching ? this.isBusy : this.hasTurn && project.settings.current.onExit === 'detach');
    this.leftOpen = !switching;
    // Whoever was here has seen the turn end.
    if (this.news?.kind !== 'waits') this.news = undefined;
    if (goesOn) this.changed();
    else await this.stop();
  }

  private follow(event: Event): void {
    if (event.type === 'append') return;
    if (event.type === 'turn_start') [this.inTurn, this.news] = [true, undefined];
    if (event.type === 'turn_end') {
      this.inTurn = false;
      // The agent next door works on after each of these turns.
      const isNews = !this.core.project.options.isNextDoor;
      this.news =
        isNews && event.outcome !== 'interrupted' ? { kind: event.outcome, at: Date.now() } : undefined;
    }
    if (event.type === 'settled' || event.type === 'snapshot' || event.type === 'request') {
      const asked = event.type === 'settled' ? undefined : event.request;
      this.request = asked && { id: asked.id, kind: asked.kind, title: asked.title, since: Date.now() };
      // The picker of a command that was just typed is no news.
      const waits = asked && (this.inTurn || asked.kind === 'approve');
      this.news = waits ? { kind: 'waits', at: Date.now() } : undefined;
    }
    this.changed();
  }

  private changed(): void {
    if (this.stopping) return;
    clearTimeout(this.idle);
    if (this.clients.size === 0)
      this.idle = setTimeout(() => (this.isBusy ? this.changed() : void this.stop()), IDLE_MS);
    const listing = this.listing();
    const { status, ...rest } = listing;
    const gist = JSON.stringify([status.conversation, status.state, rest]);
    if (gist === this.published) return;
    this.published = gist;
    for (const hear of this.watchers) hear(listing);
  }

  private listing(): Listing {
    const { core, panes, request, news } = this;
    const { title = '', branch } = core.conversation.record.label;
    return {
      version: PROTOCOL_VERSION,
      pid: process.pid,
      status: core.status(),
      topic: oneLine(title, 50),
      branch,
      repository: this.repository,
      request,
      news,
      tmux: panes[0],
      panes,
      attached: this.clients.size,
      busy: this.isBusy,
      leftOpen: this.clients.size === 0 && this.leftOpen,
    };
  }
}
