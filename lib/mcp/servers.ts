import { isDeepStrictEqual } from 'node:util';
import { KiwiError } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import type { LeftOut } from '../config/left-out.ts';
import type { Trust } from '../config/trust.ts';
import type { Respondent } from './elicitation.ts';
import type { ListedTool } from './listing.ts';
import { McpServer, type ServerSource } from './server.ts';
import { type AgentServers, ServerFiles } from './sources.ts';

// However many servers and tools there are, these keep their cost to the context under 4 KB.
const INDEX_BYTES = 600;
const NEWS_BYTES = 2400;
const NAMES_BYTES = 400;

/** As many of the names as fit. */
function someOf(names: string[], bytes: number): string {
  let used = 0;
  const shown = names.filter((name) => {
    used += Buffer.byteLength(name) + 2;
    return used <= bytes;
  });
  const rest = names.length - shown.length;
  return [...shown, ...(rest ? [`${rest} more`] : [])].join(', ');
}

export interface McpListener {
  /** For both the user and the model. */
  onNews(news: string): void;
  onWarning(warning: string): void;
  /** Without it, a server's questions are cancelled. */
  respondent?(): Respondent;
}

export class McpServers {
  private servers = new Map<string, McpServer>();
  private readonly files: ServerFiles;
  private agent: AgentServers | undefined;
  private started = false;
  private newsLeft = NEWS_BYTES;
  private stopping: Promise<unknown> = Promise.resolve();

  /** With `shared`, these are a subagent's own servers, and it has the shared ones besides. */
  constructor(
    private readonly dirs: ProjectDirs,
    private readonly trust: Trust,
    private readonly listener: McpListener,
    private readonly shared?: McpServers,
  ) {
    this.files = shared?.files ?? new ServerFiles(dirs, trust, listener.onWarning);
    if (!shared) trust.onChange(() => this.started && this.reload());
  }

  get all(): McpServer[] {
    const inherited = this.agent?.includeMcpJson === false ? [] : (this.shared?.all ?? []);
    return [...inherited.filter(({ name }) => !this.servers.has(name)), ...this.servers.values()];
  }

  /** Why files that list servers could not be read. */
  get fileProblems(): string[] {
    return [...this.files.problems.values()];
  }

  /** The entries that are not used at all. */
  get passedOver(): LeftOut[] {
    return this.files.leftOut;
  }

  /** All that was found and does not reach the model. */
  get leftOut(): LeftOut[] {
    return [
      ...this.files.leftOut,
      ...this.all.flatMap(({ name, source: { file }, state, status, withheld, notes }) =>
        [
          ...(state === 'off' || state === 'failed' ? [status] : []),
          ...(withheld.size ? [`its entry switches off ${[...withheld.keys()].join(', ')}`] : []),
          ...notes,
        ].map((why) => ({ file, why: `MCP server ${name}: ${why}` })),
      ),
    ];
  }

  /** Connects in the background to the files' servers and the agent's. Called again when that changes. Never throws. */
  start(agent?: AgentServers): void {
    this.agent = agent;
    this.started = true;
    this.reload();
  }

  /** The servers of a subagent: these, and its own, which run until the result is closed. */
  forSubagent(agent: AgentServers): McpServers {
    const own = new McpServers(this.dirs, this.trust, { ...this.listener, onNews() {} }, this);
    own.start(agent);
    return own;
  }

  /** Follows the files as they stand. A server whose entry is the same keeps its connection. */
  reload(): void {
    const isRunning = (source: ServerSource, servers: McpServer[]): McpServer | undefined =>
      servers.find((server) => isDeepStrictEqual(server.source, source));
    const running = [...this.servers.values()];
    const sources = this.shared
      ? this.files.ofSubagent(this.agent, this.shared.all)
      : this.files.read(this.agent);
    const kept = sources.map((source) => isRunning(source, running));
    this.stopAll(running.filter((server) => !kept.includes(server)));
    this.newsLeft = NEWS_BYTES;
    this.servers = new Map(sources.map((source, at) => [source.name, kept[at] ?? this.connect(source)]));
  }

  /** With its entry as its file has it now. */
  restart(name: string): McpServer {
    const running = this.servers.get(name);
    this.reload();
    const server = this.get(name);
    if (server === running) {
      server.tools = [];
      server.start();
    }
    return server;
  }

  /** A KiwiError names the servers that there are. */
  get(name: string): McpServer {
    const server = this.find(name);
    if (server) return server;
    const names =
      someOf(
        this.all.map((other) => other.name),
        INDEX_BYTES,
      ) || 'none';
    throw new KiwiError(`There is no MCP server "${oneLine(name)}". The servers are: ${names}.`);
  }

  find(name: string): McpServer | undefined {
    return this.all.find((server) => server.name === name);
  }

  /**
   * Resolves when each of these servers has connected, failed, or been connecting for `patienceMs`. So one that
   * hangs is not waited for again and again. Names may hold wildcards.
   */
  async ready(servers: string[], patienceMs: number): Promise<void> {
    const anyServer = servers.some((name) => /[*?]/.test(name));
    const awaited = this.all.filter(({ name }) => anyServer || servers.includes(name));
    await Promise.all(awaited.map((server) => server.settledWithin(patienceMs)));
  }

  /** A bounded list of the configured servers, for the instructions. Empty if there are none. */
  index(): string {
    const names = this.all.filter(({ state }) => state !== 'off').map(({ name }) => name);
    return names.length ? `MCP servers, whose tools tool_search finds: ${someOf(names, INDEX_BYTES)}.` : '';
  }

  async close(): Promise<void> {
    this.started = false;
    this.stopAll([...this.servers.values()]);
    this.servers = new Map();
    await this.stopping;
  }

  private stopAll(servers: McpServer[]): void {
    this.stopping = Promise.all([this.stopping, ...servers.map((server) => server.stop())]);
  }

  private connect(source: ServerSource): McpServer {
    const server = new McpServer(source, this.dirs, {
      ...this.listener,
      onTools: (changed, before) => (before ? this.announceChange(changed, before) : this.announce(changed)),
    });
    // The server that it replaces may hold a port or a lock.
    server.start(this.stopping);
    return server;
  }

  private announce({ name, tools }: McpServer): void {
    const share = Math.min(NAMES_BYTES, NEWS_BYTES / this.servers.size - 100);
    const names = tools.map((tool) => tool.name);
    const list = names.length && share > 60 ? `: ${someOf(names, share)}` : '';
    const news = `MCP server ${name} is ready, with ${count(tools.length, 'tool')}${list}.`;
    // The allowance is for the wrapping that each piece of news gets.
    this.newsLeft -= Buffer.byteLength(news) + 40;
    if (this.newsLeft >= 0) this.listener.onNews(news);
  }

  private announceChange({ name, tools }: McpServer, before: ListedTool[]): void {
    const only = (label: string, these: ListedTool[], others: ListedTool[]): string[] => {
      const known = new Set(others.map((tool) => tool.name));
      const names = these.map((tool) => tool.name).filter((tool) => !known.has(tool));
      return names.length ? [`${label} ${someOf(names, NAMES_BYTES / 2)}`] : [];
    };
    const changes = [...only('added', tools, before), ...only('removed', before, tools)];
    if (changes.length) this.listener.onNews(`MCP server ${name} ${changes.join(' and ')}.`);
  }
}
