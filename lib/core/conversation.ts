import { Actions } from '../actions/actions.ts';
import { Hooks } from '../actions/hooks/hooks.ts';
import { oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import type { AgentFile } from '../config/agents.ts';
import type { Rewind } from '../history/format.ts';
import { Jobs, type JobsListener } from '../process/jobs.ts';
import { type Event, PROTOCOL_VERSION, type Status, type Todo } from '../protocol/messages.ts';
import type { Services } from '../tools/tool.ts';
import type { Backend } from './backend.ts';
import { type EndReason, Lifecycle } from './lifecycle.ts';
import { metersOf } from './meters.ts';
import type { Project } from './project.ts';
import { ConversationRecord } from './record.ts';
import { Requests } from './requests.ts';
import { Transcript } from './transcript.ts';
import { Turns } from './turns.ts';

export interface ConversationOptions {
  /** The log to go on with. Without one, the conversation is new. */
  saved?: string;
  /** The commands that an earlier conversation left running. */
  jobs?: Jobs;
  /** An inline edit's. It is not saved, and shows every change as a proposal, whatever the mode. */
  isInline?: boolean;
  /** Another conversation's, for one that asks through it. */
  requests?: Requests;
  createBackend(conversation: Conversation): Backend;
  emit(event: Event): void;
}

export type Snapshot = Extract<Event, { type: 'snapshot' }>;

const plainLine = (text: string): string => stripControls(oneLine(text, 300));

/** One conversation, and the source of all that frontends see of it. */
export class Conversation {
  readonly isInline: boolean;
  readonly record: ConversationRecord;
  readonly requests: Requests;
  readonly transcript: Transcript;
  readonly jobs: Jobs;
  readonly services: Services;
  /** For what is done on the user's own behalf, or an outside agent's. Each of Kiwi's agents has its own. */
  readonly actions: Actions;
  /** Replaced only by `useAgent`, between turns. */
  backend: Backend;
  private readonly createBackend: ConversationOptions['createBackend'];
  readonly hooks = new Hooks(this);
  readonly lifecycle: Lifecycle;
  readonly turns = new Turns(this);
  readonly emit: (event: Event) => void;
  /** Why the log did not open whole, to be shown once frontends have the snapshot. */
  readonly damage: string | undefined;
  private readonly activities = new Map<unknown, string>();

  /** Throws if the saved log cannot be opened, and has then changed nothing. */
  constructor(
    readonly project: Project,
    { saved, jobs, isInline = false, requests, createBackend, emit }: ConversationOptions,
  ) {
    const { dirs, settings, skills, mcp } = project;
    const opened = saved ? ConversationRecord.resume(saved, this.warn) : undefined;
    this.record = opened?.record ?? ConversationRecord.create(dirs.project, this.warn, !isInline);
    this.isInline = isInline;
    this.damage = opened?.warning;
    this.emit = emit;
    this.requests =
      requests ??
      new Requests(project.options.interactive, (event) => {
        emit(event);
        this.refresh();
        if (event.type === 'request') this.lifecycle.onRequest(event.request);
      });
    this.transcript = new Transcript(emit, this.record);
    this.transcript.reset(opened?.items ?? []);
    const listener: JobsListener = { onEnd: this.announce, onForegroundChange: () => this.refresh() };
    this.jobs = jobs?.handOver(listener) ?? new Jobs(dirs, listener);
    const language = () => project.language();
    this.services = { dirs, settings, skills, mcp, language, ask: this.requests, jobs: this.jobs };
    this.actions = new Actions(this, { transcript: this.transcript, todos: this.todos });
    this.lifecycle = new Lifecycle(this, saved ? 'resume' : jobs ? 'clear' : 'startup');
    this.createBackend = createBackend;
    this.backend = createBackend(this);
  }

  get id(): string {
    return this.record.id;
  }

  readonly warn = (warning: string): void => void this.transcript.notice(warning, 'Warning');

  /** News for both the user and the model. */
  readonly announce = (news: string): void => {
    this.transcript.notice(news);
    this.backend.tell(news);
  };

  readonly todos = {
    get: (): Todo[] => this.record.todos,
    set: (todos: Todo[]): void => {
      this.record.setTodos(todos);
      this.emit({ type: 'todos', todos: this.shownTodos() });
    },
  };

  /** Says why nothing moves, until the same `owner` clears it. */
  setActivity(owner: unknown, activity: string | undefined): void {
    if (activity) this.activities.set(owner, activity);
    else this.activities.delete(owner);
    this.refresh();
  }

  /** Goes on under another agent file, or none. An outside agent comes or goes with a backend of its own. */
  async useAgent(agent: AgentFile | undefined): Promise<void> {
    const { project, backend: before } = this;
    const isSwitch = Boolean(agent?.acp ?? project.settings.agent?.acp);
    project.settings.useAgent(agent);
    project.startAgentFile();
    if (!isSwitch) return before.reframe?.();
    // One's models mean nothing to the other.
    project.settings.override('model', undefined);
    this.backend = this.createBackend(this);
    await Promise.all([before.stopAgents?.(), before.close?.()]);
    this.refresh();
  }

  /** A conversation that an outside agent had last goes on with it. */
  async resumeAgent(): Promise<void> {
    const { agent: now, agents } = this.project.settings;
    const name = this.record.label.session?.agent;
    if (name && name !== (now?.foundAs ?? now?.path)) await this.useAgent(agents.loadMain(name));
  }

  /** Sends the status, which may have changed. */
  refresh(): void {
    this.emit({ type: 'status', status: this.status() });
  }

  /** Takes the chat back to just before a turn or a reply. `redo` undoes that, if no turn has started since. */
  rewind(to: Rewind | { redo: true }): void {
    this.transcript.reset(this.record.rewind(to));
    this.emit(this.snapshot());
  }

  snapshot(): Snapshot {
    const request = this.requests.current;
    return {
      type: 'snapshot',
      version: PROTOCOL_VERSION,
      items: this.transcript.items,
      status: this.status(),
      todos: this.shownTodos(),
      ...(request && { request }),
    };
  }

  status(): Status {
    const { settings, dirs, workspace } = this.project;
    const { usage } = this.record;
    const context = this.backend.context();
    const editor = workspace.editor?.label;
    const [activity] = this.activities.values();
    return {
      state: this.requests.current ? 'waiting' : this.turns.isBusy ? 'working' : 'idle',
      conversation: this.id,
      cwd: dirs.cwd,
      project: dirs.project,
      mode: settings.current.mode,
      model: plainLine(this.backend.model ?? settings.current.model),
      usage: { ...usage },
      context,
      meters: metersOf(usage, context),
      canBackground: this.jobs.canBackground,
      ...(settings.agent && { agent: plainLine(settings.agent.name) }),
      ...(editor && { editor: plainLine(editor) }),
      ...(activity && { activity }),
    };
  }

  /** Stops the turn and lets go of the log. The jobs are the caller's to end or to hand over. */
  async close(reason: EndReason = 'other'): Promise<void> {
    await this.turns.cutShort();
    this.requests.withdraw();
    await this.backend.close?.();
    await this.lifecycle.end(reason);
    this.record.close();
  }

  private shownTodos(): Todo[] {
    return this.record.todos.map(({ text, status }) => ({ text: plainLine(text), status }));
  }
}
