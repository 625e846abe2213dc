import { KiwiError, messageOf } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { readEntries } from './config.ts';
import type { ListedTool } from './listing.ts';
import { McpServer } from './server.ts';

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

export class McpServers {
  /** Why mcp.json could not be read. */
  fileProblem: string | undefined;
  private servers = new Map<string, McpServer>();
  private agentServers: Record<string, unknown> = {};
  private newsLeft = NEWS_BYTES;
  private stopping: Promise<unknown> = Promise.resolve();

  /** `onNews` is for both the user and the model; `onWarning` for the user. */
  constructor(
    private readonly dirs: ProjectDirs,
    private readonly listener: { onNews(news: string): void; onWarning(warning: string): void },
  ) {}

  get all(): McpServer[] {
    return [...this.servers.values()];
  }

  /** Connects in the background to mcp.json's servers and these. Called again when the agent changes. Never throws. */
  start(agentServers: Record<string, unknown>): void {
    this.agentServers = agentServers;
    this.reload();
  }

  /** Follows mcp.json as it stands. A server whose entry is the same keeps its connection. */
  reload(): void {
    const entries = new Map([...this.fileEntries(), ...Object.entries(this.agentServers)]);
    const kept = this.all.filter(
      ({ name, entry }) => JSON.stringify(entries.get(name)) === JSON.stringify(entry),
    );
    this.stopAll(this.all.filter((server) => !kept.includes(server)));
    this.servers = new Map();
    this.newsLeft = NEWS_BYTES;
    for (const [name, entry] of entries)
      this.servers.set(name, kept.find((server) => server.name === name) ?? this.connect(name, entry));
  }

  /** With its entry as mcp.json has it now. */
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
    const server = this.servers.get(name);
    if (server) return server;
    const names = someOf([...this.servers.keys()], INDEX_BYTES) || 'none';
    throw new KiwiError(`There is no MCP server "${oneLine(name)}". The servers are: ${names}.`);
  }

  isFromAgent(name: string): boolean {
    return Object.hasOwn(this.agentServers, name);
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
    this.stopAll(this.all);
    this.servers = new Map();
    await this.stopping;
  }

  private stopAll(servers: McpServer[]): void {
    this.stopping = Promise.all([this.stopping, ...servers.map((server) => server.stop())]);
  }

  private fileEntries(): Map<string, unknown> {
    try {
      this.fileProblem = undefined;
      return readEntries();
    } catch (error) {
      this.fileProblem = messageOf(error);
      this.listener.onWarning(this.fileProblem);
      // A slip while editing the file should not end the servers that are running.
      return new Map(this.all.map(({ name, entry }) => [name, entry]));
    }
  }

  private connect(name: string, entry: unknown): McpServer {
    const server = new McpServer(name, entry, this.dirs, {
      onTools: (changed, before) => (before ? this.announceChange(changed, before) : this.announce(changed)),
      onWarning: (warning) => this.listener.onWarning(warning),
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
