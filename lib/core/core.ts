import { GRACE_MS, untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { explain } from '../base/logs.ts';
import { count } from '../base/text/clip.ts';
import type { CommandContext } from '../commands/command.ts';
import { commandContext } from '../commands/context.ts';
import { offerCutShort } from '../commands/cut-short.ts';
import { awaitOwner, slashCommands } from '../commands/index.ts';
import { findCommand, isCommand, SLASH_COMMAND } from '../commands/lookup.ts';
import type { Command, Event, Link, Status, Submit } from '../protocol/messages.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Prompt } from './backend.ts';
import { Completer } from './completion.ts';
import { Conversation, type ConversationOptions } from './conversation.ts';
import { followFolder } from './folder.ts';
import type { InlineEdits } from './inline-edits.ts';
import { Project, type ProjectOptions } from './project.ts';
import { checkSize, Holds, isShellCommand, promptOf } from './submission.ts';
import { askForTrust, warnOfUntrusted } from './trust.ts';

type Receive = (event: Event) => void;

export interface CoreOptions extends Pick<ConversationOptions, 'saved' | 'createBackend'> {
  onClose(): Promise<void>;
}

/** How long the process lives. */
export interface Lifetime {
  /** The conversation goes on when its last frontend leaves. */
  detach(): void;
  /** Ends the process. Its frontends close, and show `message`. */
  stop(message: string): Promise<void>;
}

/** The core's end of the protocol: it turns frontends' commands into turns, slash commands and answers. */
export class Core {
  readonly project: Project;
  conversation: Conversation;
  /** Absent under -p, which ends with its turn. */
  lifetime?: Lifetime;
  private readonly listeners = new Set<Receive>();
  /** By the frontend that began them. */
  private readonly edits = new Map<Receive, Promise<InlineEdits>>();
  private readonly completer = new Completer();
  private commands = new AbortController();
  /** Withdraws the question at the start, once the user has done something else. */
  private readonly greeting = new AbortController();
  private closed = false;
  private readonly holds = new Holds();
  /** Submissions that have not ended or become a turn yet. One may outlast its conversation. */
  private pending = 0;
  private editorActivity?: string;
  private lastStatus = '';

  constructor(
    project: ProjectOptions,
    readonly options: CoreOptions,
  ) {
    this.project = new Project(project, {
      onNews: (news) => this.conversation.announce(news),
      onWarning: (warning) => this.conversation.warn(warning),
      respondent: () => ({
        ask: this.conversation.requests,
        say: (markdown) => void this.conversation.transcript.notice(markdown),
      }),
    });
    this.conversation = this.create({ saved: options.saved });
    if (this.conversation.damage) this.conversation.warn(this.conversation.damage);
  }

  /** Joins a frontend. `receive` gets a snapshot before this returns. */
  connect(receive: Receive): Link {
    const listener: Receive = (event) => receive(event);
    const snapshot = this.conversation.snapshot();
    listener({ ...snapshot, status: this.overlay(snapshot.status) });
    this.listeners.add(listener);
    return {
      send: (command) => this.handle(command, listener),
      close: () => {
        this.listeners.delete(listener);
        void this.endEdits(listener);
      },
    };
  }

  /** The editor's workspace, or undefined to go on from disk. */
  useWorkspace(workspace: Workspace | undefined): void {
    this.project.editorWorkspace = workspace;
    this.conversation.refresh();
  }

  /** Says that the editor holds things up. */
  setActivity(activity: string | undefined): void {
    this.editorActivity = activity;
    this.conversation.refresh();
  }

  /** What happens once, when the project's files have been read. */
  start(): void {
    warnOfUntrusted(this.conversation);
    this.offerSetUp();
    this.conversation.lifecycle.start(this.commands.signal);
    // What fails here fails again, aloud, with the first prompt.
    if (this.project.options.interactive) this.conversation.backend.start?.().catch(() => {});
  }

  /** Asks for trust if the project's files want it, and opens /config if there is no model to talk to. */
  private offerSetUp(): void {
    const { options, settings } = this.project;
    const { signal } = this.commands;
    if (!options.interactive || this.holds.pending) return;
    const wantsTrust = settings.trust.waiting().isNew;
    if (!wantsTrust && this.project.canAnswer) return;
    const setUp = async (): Promise<void> => {
      if (wantsTrust) await askForTrust(this.conversation, signal, true);
      if (!this.project.canAnswer) await this.runCommand({ type: 'submit', text: '/config' }, () => {});
    };
    this.holds.add(this.guarded(setUp));
  }

  /** Offers to go on with a turn of this project that ended only because Kiwi did. */
  offerCutShort(): void {
    if (this.holds.pending || this.conversation.record.lastTurn) return;
    const signal = AbortSignal.any([this.greeting.signal, this.commands.signal]);
    const prompt = (text: string): void => this.handle({ type: 'submit', text }, () => {});
    const context = this.commandContext({ signal, prompt, reply: () => {}, commands: [] });
    offerCutShort(context).catch((error: unknown) => {
      if (!signal.aborted) this.conversation.transcript.error(explain(error));
    });
  }

  status(): Status {
    return this.overlay(this.conversation.status());
  }

  /** Interrupts, saves, and ends every process. */
  async close(): Promise<void> {
    this.closed = true;
    this.commands.abort();
    // A command such as /rewind gets to stop cleanly, and the prompts that waited for it reach the log.
    if (this.holds.pending)
      await untilAborted(this.holds.pending, this.commands.signal, GRACE_MS).catch(() => {});
    await Promise.all([...this.edits.keys()].map((owner) => this.endEdits(owner)));
    const { conversation, project, options } = this;
    const reason = project.options.interactive ? 'prompt_input_exit' : 'other';
    await Promise.all([
      conversation.close(reason),
      conversation.jobs.close(),
      project.close(),
      options.onClose(),
    ]);
  }

  private create(parts: Pick<ConversationOptions, 'saved' | 'jobs'>): Conversation {
    const conversation: Conversation = new Conversation(this.project, {
      ...parts,
      createBackend: this.options.createBackend,
      emit: (event) => conversation === this.conversation && this.emit(event),
    });
    return conversation;
  }

  /** Background jobs, such as a dev server, are all that carries on. */
  private async open(saved?: string): Promise<Conversation> {
    const before = this.conversation;
    await before.turns.interrupt();
    const next = this.create({ saved, jobs: before.jobs });
    this.conversation = next;
    this.emit(next.snapshot());
    if (next.damage) next.warn(next.damage);
    const jobs = next.jobs.list().filter((job) => job.running).length;
    if (jobs) next.transcript.notice(`Still running: ${count(jobs, 'background job')}. See /jobs.`);
    await before.close(saved ? 'resume' : 'clear');
    await next.resumeAgent().catch((error: unknown) => next.warn(explain(error)));
    next.lifecycle.start(this.commands.signal);
    return next;
  }

  private commandContext(
    own: Pick<CommandContext, 'signal' | 'prompt' | 'reply' | 'commands'>,
  ): CommandContext {
    return commandContext(this.conversation, {
      ...own,
      lifetime: this.lifetime,
      open: (saved) => this.open(saved),
    });
  }

  private editsOf(owner: Receive): Promise<InlineEdits> {
    const edits =
      this.edits.get(owner) ??
      import('./inline-edits.ts').then(({ InlineEdits }) => new InlineEdits(this, owner));
    this.edits.set(owner, edits);
    return edits;
  }

  private async endEdits(owner: Receive): Promise<void> {
    const edits = this.edits.get(owner);
    this.edits.delete(owner);
    await (await edits)?.close();
  }

  private overlay(status: Status): Status {
    return {
      ...status,
      ...(status.state === 'idle' && this.pending > 0 && { state: 'working' }),
      ...(this.editorActivity && { activity: this.editorActivity }),
    };
  }

  private emit(given: Event): void {
    const event = 'status' in given ? { ...given, status: this.overlay(given.status) } : given;
    if (event.type === 'snapshot') this.lastStatus = '';
    if (event.type === 'status') {
      const serialised = JSON.stringify(event.status);
      if (serialised === this.lastStatus) return;
      this.lastStatus = serialised;
    }
    for (const listener of this.listeners) listener(event);
  }

  private handle(command: Command, reply: Receive): void {
    const { conversation } = this;
    if (this.closed) return;
    switch (command.type) {
      case 'submit':
        this.greeting.abort();
        void this.accept(command, reply);
        break;
      case 'answer':
        conversation.requests.answer(command.id, command.answer);
        break;
      case 'edit':
      case 'edit_answer':
      case 'edit_end':
        void this.editsOf(reply).then((edits) => edits.handle(command));
        break;
      case 'interrupt':
        this.commands.abort();
        this.commands = new AbortController();
        void conversation.turns.interrupt();
        break;
      case 'take_back': {
        const prompt = conversation.turns.queue.takeBack();
        if (prompt) reply({ type: 'draft', text: prompt.typed, selection: prompt.selection });
        break;
      }
      case 'background':
        conversation.jobs.background();
        break;
      case 'complete':
        void this.completer
          .complete(conversation, command.text)
          .catch(() => ({ word: '', items: [] }))
          .then((completions) => reply({ type: 'completions', id: command.id, ...completions }));
    }
  }

  /** Whatever goes wrong is shown, and leaves the conversation usable. */
  private async guarded(work: () => Promise<void>): Promise<void> {
    const { signal } = this.commands;
    this.pending++;
    this.conversation.refresh();
    try {
      await work();
    } catch (error) {
      if (!signal.aborted) this.conversation.transcript.error(explain(error));
    }
    this.pending--;
    this.conversation.refresh();
  }

  private async accept(submit: Submit, reply: Receive): Promise<void> {
    const handled = this.guarded(() => this.submit(submit, reply));
    // A command may ask questions for a long time, and a prompt may wait for one.
    if (!isShellCommand(submit) && !isCommand(submit.text, () => slashCommands(this.conversation)))
      await handled;
    if (submit.id !== undefined) reply({ type: 'accepted', id: submit.id });
  }

  private async submit(submit: Submit, reply: Receive): Promise<void> {
    checkSize(submit);
    const typed = submit.text.trim();
    if (!this.conversation.turns.isBusy) followFolder(this.conversation);
    if (isShellCommand(submit)) await this.runShell(typed.slice(1).trim());
    else if (isCommand(typed, () => slashCommands(this.conversation))) await this.runCommand(submit, reply);
    else if (typed || submit.piped || submit.selection) await this.send(promptOf(submit, typed));
  }

  private async send(prompt: Prompt): Promise<void> {
    const { signal } = this.commands;
    this.offerSetUp();
    if (this.holds.pending) {
      const release = this.conversation.turns.queue.hold(
        prompt,
        'Goes to the model when the open command ends',
      );
      while (this.holds.pending) await this.holds.pending;
      if (!release()) return;
    }
    const { lifecycle, turns } = this.conversation;
    await lifecycle.submit(prompt, signal, () => turns.send(prompt, signal));
  }

  /** Prompts wait for it, since they are likely to be about its output. */
  private runShell(command: string): Promise<void> {
    const [{ conversation }, { signal }] = [this, this.commands];
    const work = import('./own-command.ts').then((own) => own.runOwnCommand(conversation, command, signal));
    this.holds.add(work);
    return work;
  }

  private async runCommand(submit: Submit, reply: Receive): Promise<void> {
    const { turns } = this.conversation;
    const typed = submit.text.trim();
    const [start = '', name = ''] = SLASH_COMMAND.exec(typed) ?? [];
    const args = typed.slice(start.length);
    const { signal } = this.commands;
    // A known command starts at once, so that a prompt sent right behind it waits for it.
    if (!slashCommands(this.conversation).some((known) => known.name === name))
      await awaitOwner(this.conversation, name, signal);
    const commands = slashCommands(this.conversation);
    const command = findCommand(commands, name, args);

    const needsIdle = command.needsIdle?.(args);
    const busy = new KiwiError(
      `/${name} cannot run while Kiwi is busy. Wait, or interrupt it first. /chats new starts a second conversation beside this one.`,
    );
    if (
      needsIdle &&
      (this.holds.pending || this.conversation.lifecycle.holdsPrompts || (turns.isBusy && !turns.stopping))
    )
      throw busy;
    const work = (async () => {
      // A project's command may be waiting for the trust that is being asked for.
      while (command.isSkill && this.holds.pending) await this.holds.pending;
      if (needsIdle && turns.stopping) await turns.stopping;
      signal.throwIfAborted();
      if (needsIdle && turns.isBusy) throw busy;
      const context = this.commandContext({
        commands,
        signal,
        prompt: (text, extras) =>
          void this.guarded(() => this.send({ ...promptOf(submit, text), ...extras })),
        reply,
      });
      await command.run(args, context);
    })();
    if (needsIdle) this.holds.add(work);
    await work;
  }
}
