import { unlessAborted } from '../base/abort.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine, tail } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import { redactKeys } from '../config/credentials.ts';
import { isRecord } from '../config/json-file.ts';
import type { CallOptions, McpClient } from './client.ts';
import { parseEntry, unknownKeys } from './config.ts';
import { type ListedTool, readListing } from './listing.ts';
import { Variables } from './variables.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 120_000;
const LIST_DEBOUNCE_MS = 200;
const LOG_LENGTH = 8000;

export interface ServerListener {
  /** It connected, or its tools are no longer `before`. */
  onTools(server: McpServer, before: ListedTool[] | undefined): void;
  onWarning(warning: string): void;
}

/** One configured server, through all its connections. */
export class McpServer {
  /** A `lost` server was ready once; it keeps its tools, and the next call starts it again. */
  state: 'connecting' | 'ready' | 'lost' | 'failed' | 'off' = 'off';
  tools: ListedTool[] = [];
  /** Why it is `failed` or `lost`, as a clause. */
  problem = '';
  /** What Kiwi passed over in its entry and its list of tools. */
  notes: string[] = [];
  /** Resolves when it is no longer connecting. */
  settled: Promise<void> = Promise.resolve();

  private client: McpClient | undefined;
  /** Counts starts and stops, so that a connection which was given up changes nothing later. */
  private generation = 0;
  private startedAt = 0;
  private timeoutMs: number | undefined;
  private output = '';
  private listTimer: NodeJS.Timeout | undefined;
  private readonly variables = new Variables();

  constructor(
    readonly name: string,
    readonly entry: unknown,
    private readonly dirs: ProjectDirs,
    private readonly listener: ServerListener,
  ) {}

  /** In a few words, for the user. */
  get status(): string {
    if (this.state === 'ready') return `ready, with ${count(this.tools.length, 'tool')}`;
    if (this.state === 'connecting') return 'connecting';
    if (this.state === 'off') return 'switched off';
    return `${this.state === 'lost' ? 'stopped' : 'did not start'}: ${this.problem}`;
  }

  /** The end of what it wrote to stderr. */
  get log(): string {
    return this.clean(this.output).trim();
  }

  /** Connects in the background, once any earlier connection has ended and `after` has resolved. */
  start(after?: Promise<unknown>): void {
    const stopped = Promise.all([this.stop(), after]);
    if (isRecord(this.entry) && this.entry.disabled === true) return;
    const { generation } = this;
    this.state = 'connecting';
    this.startedAt = performance.now();
    this.output = '';
    this.settled = stopped
      .then(() => this.connect(generation))
      .catch((error) => {
        if (generation === this.generation) this.fail(error);
      });
  }

  async stop(): Promise<void> {
    const { client } = this;
    this.generation++;
    this.client = undefined;
    this.state = 'off';
    clearTimeout(this.listTimer);
    this.listTimer = undefined;
    await client?.close();
  }

  /** Waits for `settled`, but no later than `patienceMs` after it was started. */
  settledWithin(patienceMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(0, this.startedAt + patienceMs - performance.now()));
      void this.settled.then(() => resolve(clearTimeout(timer)));
    });
  }

  /** Waits until it has connected. A KiwiError says why it is down. */
  async whenReady(signal: AbortSignal): Promise<McpClient> {
    if (this.state === 'lost') this.start();
    while (this.state === 'connecting') await unlessAborted(this.settled, signal);
    if (this.state === 'ready' && this.client) return this.client;
    const why = this.state === 'off' ? 'is switched off' : `is not running: ${this.problem}`;
    throw new KiwiError(`The MCP server ${this.name} ${why}. The user can mend it with /mcp.`);
  }

  async call(
    tool: string,
    input: object,
    options: Omit<CallOptions, 'timeoutMs'>,
  ): Promise<Record<string, unknown>> {
    const { SessionExpired } = await import('./client.ts');
    for (let attempt = 1; ; attempt++) {
      const client = await this.whenReady(options.signal);
      try {
        return await client.call(tool, input, { ...options, timeoutMs: this.timeoutMs ?? CALL_TIMEOUT_MS });
      } catch (error) {
        options.signal.throwIfAborted();
        if (!(error instanceof SessionExpired) || attempt > 1) {
          const why =
            this.state === 'lost'
              ? `${this.problem}. The next call starts it again`
              : this.clean(messageOf(error));
          throw new KiwiError(`The call to ${tool} on the MCP server ${this.name} failed: ${why}.`);
        }
        if (client === this.client) this.start();
      }
    }
  }

  private async connect(generation: number): Promise<void> {
    const config = parseEntry(this.name, this.entry, this.variables);
    const unknown = unknownKeys(this.entry);
    if (unknown.length) this.note(`ignores ${unknown.map((key) => `"${key}"`).join(', ')} in its entry`);
    const { McpClient } = await import('./client.ts');
    if (generation !== this.generation) return;
    const client: McpClient = new McpClient({
      onLog: (text) => {
        this.output = tail(this.output + text, LOG_LENGTH);
      },
      onToolsChanged: () => this.listSoon(client),
      onLost: (reason) => this.lose(client, reason),
    });
    this.client = client;
    this.timeoutMs = config.timeout;
    await client.connect(config, this.dirs, config.timeout ?? CONNECT_TIMEOUT_MS);
    await this.list(client);
  }

  private async list(client: McpClient): Promise<void> {
    const { tools, dropped } = readListing(await client.listTools(this.timeoutMs ?? CONNECT_TIMEOUT_MS));
    if (client !== this.client) return;
    const before = this.tools.length || this.state === 'ready' ? this.tools : undefined;
    this.tools = tools;
    this.state = 'ready';
    if (dropped.length) this.note(`leaves out ${dropped.join(', ')}`);
    this.listener.onTools(this, before);
  }

  private listSoon(client: McpClient): void {
    if (client !== this.client) return;
    this.listTimer ??= setTimeout(async () => {
      await this.settled;
      this.listTimer = undefined;
      await this.list(client).catch((error) => {
        if (client === this.client) this.note(`keeps its earlier tools, as ${messageOf(error)}`);
      });
    }, LIST_DEBOUNCE_MS);
  }

  private note(what: string): void {
    const note = oneLine(this.clean(`Kiwi ${what}`), 600);
    if (this.notes.includes(note)) return;
    this.notes = [...this.notes.slice(-4), note];
    this.listener.onWarning(`MCP server ${this.name}: ${note}.`);
  }

  private lose(client: McpClient, reason: string): void {
    if (client !== this.client || this.state !== 'ready') return;
    this.client = undefined;
    this.state = 'lost';
    this.problem = this.withLastWords(reason);
    this.listener.onWarning(
      `MCP server ${this.name} stopped: ${this.problem}. The next call starts it again.`,
    );
  }

  private fail(error: unknown): void {
    void this.stop();
    this.state = 'failed';
    this.tools = [];
    this.problem = this.withLastWords(messageOf(error));
    this.listener.onWarning(`MCP server ${this.clean(this.name)} did not start: ${this.problem}. See /mcp.`);
  }

  private withLastWords(reason: string): string {
    const lines = this.log.split('\n');
    // A crash ends with a stack trace, and says what happened above it.
    const line = lines.findLast((text) => /error\b/i.test(text) && !/^\s+at /.test(text)) ?? lines.at(-1);
    return oneLine(this.clean(reason), 400) + (line ? ` (it said: ${oneLine(line, 200)})` : '');
  }

  private clean(text: string): string {
    return stripControls(redactKeys(this.variables.hide(text)));
  }
}
