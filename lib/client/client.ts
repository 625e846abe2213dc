import { KiwiError, messageOf } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import type { Options } from '../cli/options.ts';
import { Host, type SupplyEditor } from '../cli/sharing/host.ts';
import type { Answer, Command, Event, Link, Status } from '../protocol/messages.ts';
import { joinConversation, listConversations } from '../protocol/remote.ts';
import type { Listing } from '../protocol/share.ts';
import { tmuxAddress } from '../tmux/tmux.ts';
import { chooseConversation, joinable, lostFlags, refuseKiwiCommand, several, withId } from './choose.ts';

export interface Frontend {
  receive(event: Event): void;
  supplyEditor: SupplyEditor;
  /** The socket of the Neovim that the frontend lives in. */
  editorSocket?(): Promise<string | undefined>;
}

const ATTACH = /^\/attach(?:\s+(\S+))?\s*$/;

/**
 * A frontend's place in a conversation, which it either hosts or has joined. The frontend sees one
 * stream of events throughout. The seat's own items and requests have negative ids.
 */
export class Seat {
  private readonly project = findProjectDirs(process.cwd()).project;
  private host: Host | undefined;
  /** Undefined between a host's exit and the user's choice of what comes next. */
  private link: Link | undefined;
  private status: Status | undefined;
  private requestId: number | undefined;
  /** A conversation without a prompt is not saved, so there is nothing to resume. */
  private hasHistory = false;
  private completing = '';
  private lastId = 0;
  private queue = Promise.resolve();
  private closed = false;

  constructor(
    private readonly options: Options,
    private readonly frontend: Frontend,
  ) {}

  /** Starts a conversation in this process. */
  async start(options = this.options): Promise<void> {
    this.host = await Host.start(options, this.frontend.supplyEditor);
    this.link = this.host.connect((event) => this.pass(event));
    if (this.host.unshared) this.say('error', this.host.unshared);
  }

  /** Joins the conversation of this tmux window, or starts one. */
  async joinOrStart(): Promise<void> {
    const running = await joinable(this.options, this.project, tmuxAddress());
    if (running[0] && running.length === 1) return this.join(running[0]);
    await this.start();
    if (running.length > 1) this.say('error', several(running, '/attach ID').message);
  }

  async join(listing: Listing): Promise<void> {
    let greet = (): void => {};
    const greeted = new Promise<void>((resolve) => {
      greet = resolve;
    });
    const link = await joinConversation(listing, (event) => {
      if (this.link === link) this.pass(event);
      greet();
    });
    const { link: before, host } = this;
    before?.close();
    this.link = link;
    this.host = undefined;
    await Promise.all([host?.close(), Promise.race([greeted, link.closed])]);
    void link.closed.then(() => this.link === link && this.offerResume());
    const lost = lostFlags(this.options);
    if (lost) this.say('notice', lost);
    if (listing.status.project !== this.project) return;
    const socket = await this.frontend.editorSocket?.();
    if (socket) link.offerEditor(socket);
  }

  send(command: Command): void {
    this.queue = this.queue
      .then(() => (this.closed ? undefined : this.handle(command)))
      .catch((error: unknown) => {
        this.say('error', messageOf(error));
        if (!this.link) this.offerResume();
      });
  }

  say(kind: 'notice' | 'error', body: string): void {
    this.frontend.receive({
      type: 'item',
      item: { id: --this.lastId, kind, title: '', state: 'done', body },
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.queue;
    this.link?.close();
    this.link = undefined;
    await this.host?.close();
  }

  private async handle(command: Command): Promise<void> {
    if (command.type === 'complete') this.completing = command.text;
    const attach = command.type === 'submit' && ATTACH.exec(command.text.trim());
    if (attach) return this.attach(attach[1]);
    if (this.link) return this.link.send(command);
    if (command.type === 'answer' && command.id === this.requestId) return this.settleOffer(command.answer);
    if (command.type !== 'submit') return;
    if (command.text.trim() === '/exit') return this.frontend.receive({ type: 'exit' });
    this.withdrawRequest();
    await this.resume();
    return this.handle(command);
  }

  private pass(event: Event): void {
    if (event.type === 'snapshot') this.hasHistory = false;
    if (event.type === 'snapshot' || event.type === 'item') {
      const items = event.type === 'item' ? [event.item] : event.items;
      this.hasHistory ||= items.some((item) => item.kind === 'user');
    }
    if (event.type === 'snapshot' || event.type === 'status') this.status = event.status;
    if (event.type === 'snapshot' || event.type === 'request') this.requestId = event.request?.id;
    if (event.type === 'settled') this.requestId = undefined;
    if (event.type === 'completions' && this.completing && '/attach'.startsWith(this.completing)) {
      const attach = { text: '/attach', detail: 'Join another running conversation' };
      this.frontend.receive({ ...event, word: this.completing, items: [...event.items, attach] });
    } else {
      this.frontend.receive(event);
    }
  }

  private async attach(id: string | undefined): Promise<void> {
    refuseKiwiCommand('attach');
    if (this.host && this.status?.state !== 'idle')
      throw new KiwiError('Leaving would stop the turn that is running. Interrupt it or wait, then /attach.');
    await this.join(await chooseConversation({ id, project: this.project, usage: '/attach ID' }));
  }

  private offerResume(): void {
    this.link = undefined;
    this.withdrawRequest();
    this.showState('waiting');
    const title = 'The frontend that hosted this conversation has exited';
    const options = [{ label: 'Resume it here' }, { label: 'Start a new conversation' }, { label: 'Exit' }];
    this.pass({ type: 'request', request: { id: --this.lastId, kind: 'pick', title, options } });
  }

  private async settleOffer(answer: Answer): Promise<void> {
    this.withdrawRequest();
    this.showState('idle');
    const picked = answer.choice === 'no' ? undefined : (answer.picked?.[0] ?? 0);
    if (picked === 0) await this.resume();
    else if (picked === 1) await this.start({ ...this.options, continue: false, resume: undefined });
    else if (picked === 2) this.frontend.receive({ type: 'exit' });
    else this.say('notice', 'The conversation has stopped. Your next prompt resumes it here.');
  }

  private async resume(): Promise<void> {
    const { conversation = '', project, cwd = '' } = this.status ?? {};
    // Another frontend may have taken up the same offer first.
    const [resumed] = withId(await listConversations(), conversation);
    if (resumed) return this.join(resumed);
    if (project !== this.project) process.chdir(cwd);
    await this.start({
      ...this.options,
      continue: false,
      resume: this.hasHistory ? conversation : undefined,
    });
  }

  private withdrawRequest(): void {
    if (this.requestId !== undefined) this.pass({ type: 'settled', id: this.requestId });
  }

  private showState(state: Status['state']): void {
    if (!this.status) return;
    const status = { ...this.status, state, activity: undefined, editor: undefined, canBackground: false };
    this.pass({ type: 'status', status });
  }
}
