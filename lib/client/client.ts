import { messageOf } from '../base/errors.ts';
import { findProjectDirs, type ProjectDirs } from '../base/project-dirs.ts';
import { count } from '../base/text/clip.ts';
import { terminalNotification } from '../base/text/notification.ts';
import { ANOTHER_CONVERSATION, type Options } from '../cli/options.ts';
import { type Chat, chatsOf, findChat } from '../history/chats.ts';
import type { Command, Event, Submit } from '../protocol/messages.ts';
import { joinConversation, listConversations, type RemoteLink } from '../protocol/remote.ts';
import { type Listing, newsOf } from '../protocol/share.ts';
import { sweepSegment } from '../tmux/segment.ts';
import { type TmuxAddress, tmuxAddress } from '../tmux/tmux.ts';
import { pickChat } from './chats.ts';
import {
  chooseConversation,
  joinable,
  lostFlags,
  ofRepository,
  refuseKiwiCommand,
  resumed,
  several,
} from './choose.ts';
import { withNewCore } from './launch.ts';
import { OtherConversations } from './others.ts';
import { Screen } from './screen.ts';

export interface Frontend {
  receive(event: Event): void;
  /** It is a popup over a window that has its own frontend, and leaves that window's status line alone. */
  coversAnother?: boolean;
  /** The socket of the Neovim that the frontend lives in. */
  editorSocket?(): Promise<string | undefined>;
}

/** These choose what this frontend shows, and so must work while the core asks something or is gone. */
const OWN_COMMAND = /^\/(attach|chats)(?:\s+(.*))?$/s;
/** A turn that took this long may have lost the user's attention. */
const LONG_TURN_MS = 10_000;

/** A frontend's way to conversations. It finds or starts a core, and gives the frontend one stream of events. */
export class Client {
  private readonly home = findProjectDirs(process.cwd());
  private readonly tmux: TmuxAddress | undefined;
  private readonly screen: Screen;
  private readonly others: OtherConversations;
  /** Undefined between a core's end and the user's choice of what comes next. */
  private link: RemoteLink | undefined;
  /** Sent again if the core dies before it has them. */
  private readonly unaccepted = new Map<number, Submit>();
  private turnSince: number | undefined;
  private lastId = 0;
  private queue = Promise.resolve();
  /** The frontend has been told to close, so the core's end is no failure. */
  private exiting = false;
  private closed = false;

  constructor(
    private readonly options: Options,
    private readonly frontend: Frontend,
  ) {
    this.tmux = frontend.coversAnother ? undefined : tmuxAddress();
    this.screen = new Screen((event) => frontend.receive(event));
    this.others = new OtherConversations({
      onChange: (conversations) => this.screen.show({ type: 'others', conversations }),
      onNews: (listing) => this.tell(listing.status.conversation, newsOf(listing)),
      onGone: () => void sweepSegment(this.tmux),
    });
  }

  /** Starts the conversation that the flags ask for, or joins it if it runs. */
  async start(offerCutShort = true): Promise<void> {
    const running = ofRepository(await listConversations(), this.home);
    const wanted = resumed(running, this.options, this.home);
    if (wanted) return this.join(wanted, lostFlags(this.options));
    await this.launch(this.home.cwd, this.options, offerCutShort);
    const unseen = running.filter(({ attached }) => attached === 0).length;
    if (unseen)
      this.say('notice', `${count(unseen, 'conversation')} in the background. \`/chats\` goes there.`);
  }

  /** Joins the conversation of this tmux window, or starts one. */
  async joinOrStart(): Promise<void> {
    const running = await joinable(this.options, this.home, this.tmux);
    if (running[0] && running.length === 1) return this.join(running[0], lostFlags(this.options));
    await this.start();
    if (running.length > 1) this.say('error', several(running, '/attach ID').message);
  }

  /** What was shown before goes on if it has work, and else ends. */
  async join(listing: Listing, remark?: string): Promise<void> {
    const near = listing.status.project === this.home.project && this.options.nvim !== false;
    const editor = near ? await this.frontend.editorSocket?.() : undefined;
    const link = await joinConversation(listing, { tmux: this.tmux }, (event) => {
      if (this.link === link) this.receive(event);
    });
    if (editor) link.offerEditor(editor);
    void this.link?.leave(true);
    this.link = link;
    await link.greeted;
    void link.closed.then(() => this.link === link && this.offerResume());
    this.others.besides(listing);
    if (remark) this.say('notice', remark);
  }

  send(command: Command): void {
    this.inOrder(() => this.handle(command));
  }

  say(kind: 'notice' | 'error', body: string): void {
    this.screen.say(kind, body);
  }

  /** If that ends the conversation, its log is free by the time that this resolves. */
  async close(): Promise<void> {
    await this.queue;
    const { link } = this;
    this.closed = true;
    this.link = undefined;
    this.others.close();
    await link?.leave(false);
  }

  private get dirs(): ProjectDirs {
    return this.screen.status ?? this.home;
  }

  private inOrder(work: () => Promise<void> | void): void {
    this.queue = this.queue
      .then(() => (this.closed ? undefined : work()))
      .catch((error: unknown) => {
        this.say('error', messageOf(error));
        if (!this.link) this.offerResume();
      });
  }

  private launch(cwd: string, options: Options, offerCutShort = false): Promise<void> {
    const offersEditor = this.frontend.editorSocket !== undefined;
    return withNewCore(cwd, { options, offersEditor, offerCutShort }, (listing) => this.join(listing));
  }

  /** Another conversation with this frontend's flags, or the saved one with this id. */
  private launchAnother(cwd: string, resume?: string): Promise<void> {
    const elsewhere = findProjectDirs(cwd).project !== this.home.project;
    return this.launch(cwd, {
      ...this.options,
      ...ANOTHER_CONVERSATION,
      resume,
      ...(elsewhere && { nvim: undefined }),
    });
  }

  private receive(event: Event): void {
    if (event.type === 'switch') return void this.inOrder(() => this.goTo(event.conversation));
    if (event.type === 'error') return void this.say('error', event.message);
    if (event.type === 'accepted') this.unaccepted.delete(event.id);
    if (event.type === 'exit') this.exiting = true;
    this.screen.pass(event);
    this.callBack(event);
  }

  /** Calls back a user who may have turned to something else. */
  private callBack(event: Event): void {
    if (event.type === 'turn_start') this.turnSince = performance.now();
    const isLong = this.turnSince !== undefined && performance.now() - this.turnSince > LONG_TURN_MS;
    if (isLong && event.type === 'request')
      this.tell(this.screen.status?.conversation, `asks: ${event.request.title}`);
    if (isLong && event.type === 'turn_end' && event.outcome !== 'interrupted')
      this.tell(this.screen.status?.conversation, event.outcome);
    if (event.type === 'turn_end' || event.type === 'snapshot') this.turnSince = undefined;
  }

  private tell(conversation = '', text = ''): void {
    this.screen.show({ type: 'news', conversation, text, escape: terminalNotification(text) });
  }

  private async handle(command: Command): Promise<void> {
    if (command.type === 'answer' && this.screen.takes(command.id, command.answer)) return;
    if (command.type === 'interrupt' && this.link) this.screen.withdraw();
    if (command.type !== 'submit') return this.link?.send(command);
    const typed = command.text.trim();
    const [, own, args = ''] = OWN_COMMAND.exec(typed) ?? [];
    const submit = { ...command, id: command.id ?? --this.lastId };
    if (own || (typed === '/exit' && !this.link)) this.screen.show({ type: 'accepted', id: submit.id });
    if (own) return this.runOwn(own, args);
    if (typed === '/exit' && !this.link) return this.screen.show({ type: 'exit' });
    this.unaccepted.set(submit.id, submit);
    if (this.link) this.link.send(submit);
    else await this.goOn(true);
  }

  private async runOwn(name: string, args: string): Promise<void> {
    refuseKiwiCommand(name);
    const { project } = this.dirs;
    const shown = this.link && this.screen.status?.conversation;
    if (name === 'attach') {
      const listing = await chooseConversation({ id: args, project, but: shown, usage: '/attach ID' });
      return this.join(listing, lostFlags(this.options));
    }
    // Not awaited, since the answer is a command too.
    void pickChat(this.screen, this.dirs, args).then(
      (chosen) => this.inOrder(() => (chosen === undefined ? undefined : this.show(chosen))),
      (error: unknown) => this.say('error', messageOf(error)),
    );
  }

  private async goTo(id: string): Promise<void> {
    await this.show(findChat(await chatsOf(this.dirs), id));
  }

  private async show(chat: Chat | 'new'): Promise<void> {
    const { status } = this.screen;
    if (chat !== 'new' && this.link && chat.id === status?.conversation) return;
    if (chat !== 'new' && chat.listing) return this.join(chat.listing);
    const { project, cwd } = chat === 'new' ? this.home : { project: chat.project, cwd: chat.project };
    const id = chat === 'new' ? undefined : chat.id;
    // A core that has no other use opens it sooner than a new one starts.
    if (status?.project === project && (await this.link?.isSpare()))
      return this.link?.send({ type: 'submit', text: id ? `/chat resume ${id}` : '/chat new' });
    await this.launchAnother(project === this.home.project ? this.home.cwd : cwd, id);
  }

  private offerResume(): void {
    this.link = undefined;
    if (this.exiting) return;
    this.screen.abandon();
    const options = [{ label: 'Resume it here' }, { label: 'Start a new conversation' }, { label: 'Exit' }];
    void this.screen.pick({ title: "This conversation's process has ended", options }).then((answer) =>
      this.inOrder(async () => {
        if (this.link) return;
        const picked = answer && (answer.picked?.[0] ?? 0);
        if (picked === 2) this.screen.show({ type: 'exit' });
        else if (picked !== undefined) await this.goOn(picked === 0);
        else this.say('notice', 'The conversation has stopped. Your next prompt resumes it here.');
      }),
    );
  }

  private async goOn(resume: boolean): Promise<void> {
    const { status, hasHistory } = this.screen;
    // Another frontend may have taken up the same offer first.
    const running = (await listConversations()).find(
      (each) => each.status.conversation === status?.conversation,
    );
    if (resume && running) await this.join(running);
    else if (resume) await this.launchAnother(this.dirs.cwd, hasHistory ? status?.conversation : undefined);
    else await this.launchAnother(this.home.cwd);
    for (const submit of this.unaccepted.values()) this.link?.send(submit);
  }
}
