import { noteBlock } from '../agent/history.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import type { SettingsStore } from '../config/settings.ts';
import { McpServers } from '../mcp/servers.ts';
import { contextWindow } from '../models/catalog.ts';
import type { Flags } from '../policy/effects.ts';
import { Jobs } from '../process/jobs.ts';
import { type Event, type Item, PROTOCOL_VERSION, type Status, type Todo } from '../protocol/messages.ts';
import { Skills } from '../skills/skills.ts';
import type { Services } from '../tools/tool.ts';
import { disk } from '../workspace/disk.ts';
import type { Language } from '../workspace/language.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Conversation } from './conversation.ts';
import { metersOf } from './meters.ts';
import { Requests } from './requests.ts';
import { Transcript } from './transcript.ts';

export interface HostOptions {
  dirs: ProjectDirs;
  settings: SettingsStore;
  flags: Flags;
  /** Whether there is someone to ask. */
  interactive: boolean;
  /** Language servers for when there is no editor. */
  hiddenLanguage(): Promise<Language>;
  paneOutput(): Promise<string>;
}

const plainLine = (text: string): string => stripControls(oneLine(text, 300));

/** What the main agent, subagents and slash commands share, and the source of all that frontends see. */
export class Host {
  readonly services: Services;
  readonly requests: Requests;
  readonly transcript: Transcript;
  readonly listeners = new Set<(event: Event) => void>();
  /** Own names of the tools that /tools has switched off. */
  readonly switchedOff = new Set<string>();
  conversation: Conversation;
  workspace: Workspace = disk;
  private busy = 0;
  private readonly activities = new Map<unknown, string>();
  private lastStatus = '';

  constructor(readonly options: HostOptions) {
    const { dirs, settings, interactive } = options;
    const emit = (event: Event): void => {
      this.emit(event);
      if (event.type === 'request' || event.type === 'settled') this.refresh();
    };
    const onNews = (news: string): void => {
      this.transcript.notice(news);
      this.tell(news);
    };
    this.requests = new Requests(interactive, emit);
    this.transcript = new Transcript(emit, (item) => this.conversation.saveItem(item));
    this.conversation = Conversation.create(dirs.project, this.warn);
    this.services = {
      dirs,
      settings,
      ask: this.requests,
      jobs: new Jobs(dirs, { onEnd: onNews, onForegroundChange: () => this.refresh() }),
      skills: new Skills(dirs),
      mcp: new McpServers(dirs, { onNews, onWarning: this.warn }),
      language: async () => this.workspace.language ?? options.hiddenLanguage(),
    };
  }

  readonly warn = (warning: string): void => void this.transcript.notice(warning, 'Warning');

  readonly todos = {
    get: (): Todo[] => this.conversation.todos,
    set: (todos: Todo[]): void => {
      this.conversation.setTodos(todos);
      this.emit({ type: 'todos', todos: this.shownTodos() });
    },
  };

  /** Tells the main agent's model something, with its next request. */
  tell(news: string): void {
    this.conversation.history.queue(noteBlock(news));
  }

  emit(event: Event): void {
    for (const listener of this.listeners) listener(event);
  }

  /** Shows `working` from this tick until `work` ends. */
  async whileBusy<T>(work: () => Promise<T>): Promise<T> {
    this.busy++;
    this.refresh();
    try {
      return await work();
    } finally {
      this.busy--;
      this.refresh();
    }
  }

  /** Says why nothing moves, until the same `owner` clears it. */
  setActivity(owner: unknown, activity: string | undefined): void {
    if (activity) this.activities.set(owner, activity);
    else this.activities.delete(owner);
    this.refresh();
  }

  /** Sends the status, if it has changed. */
  refresh(): void {
    const status = this.status();
    const serialised = JSON.stringify(status);
    if (serialised === this.lastStatus) return;
    this.lastStatus = serialised;
    this.emit({ type: 'status', status });
  }

  /** Shows another conversation, or this one after a rewind. */
  show(conversation: Conversation, items: Item[]): void {
    if (conversation !== this.conversation) this.conversation.close();
    this.conversation = conversation;
    this.transcript.reset(items);
    this.lastStatus = '';
    this.emit(this.snapshot());
  }

  /** Goes on with a saved conversation. If it cannot be opened, the present one stays. */
  resume(path: string): void {
    const { conversation, items, warning } = Conversation.resume(path, this.warn);
    this.show(conversation, items);
    if (warning) this.warn(warning);
  }

  /** Shows the agent file's warnings, and connects to its MCP servers and those of mcp.json. */
  startAgentFile(): void {
    const { settings, mcp } = this.services;
    for (const warning of settings.agent?.warnings ?? []) this.warn(warning);
    mcp.start(settings.agent?.mcpServers ?? {});
  }

  snapshot(): Event {
    const request = this.requests.current;
    const { items } = this.transcript;
    return {
      type: 'snapshot',
      version: PROTOCOL_VERSION,
      items,
      status: this.status(),
      todos: this.shownTodos(),
      ...(request && { request }),
    };
  }

  status(): Status {
    const { settings, dirs, jobs } = this.services;
    const { usage, history, id } = this.conversation;
    const context = { used: history.counted || history.tokens, window: contextWindow(settings.current) };
    const editor = this.workspace.editor?.label;
    const [activity] = this.activities.values();
    return {
      state: this.requests.current ? 'waiting' : this.busy ? 'working' : 'idle',
      conversation: id,
      ...dirs,
      mode: settings.current.mode,
      model: plainLine(settings.current.model),
      usage: { ...usage },
      context,
      meters: metersOf(usage, context),
      canBackground: jobs.canBackground,
      ...(settings.agent && { agent: plainLine(settings.agent.name) }),
      ...(editor && { editor: plainLine(editor) }),
      ...(activity && { activity }),
    };
  }

  private shownTodos(): Todo[] {
    return this.conversation.todos.map(({ text, status }) => ({ text: plainLine(text), status }));
  }
}
