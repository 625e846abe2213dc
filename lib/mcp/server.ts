import { unlessAborted, within } from '../base/abort.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine, tail } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import { redactKeys } from '../config/credentials.ts';
import { isRecord } from '../config/json-file.ts';
import type { ClientListener, McpClient, RequestOptions } from './connection/client.ts';
import type { Fault, Json, ListName } from './connection/dialect.ts';
import type { Respondent } from './elicitation.ts';
import { isDisabled, parseEntry, switchedOffBy, unknownKeys } from './entry.ts';
import {
  type ListedPrompt,
  type ListedResource,
  type ListedTool,
  readListing,
  readPrompts,
  readResources,
} from './listing.ts';
import type { Authorizer } from './login/authorizer.ts';
import { Variables } from './variables.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 120_000;
const LIST_DEBOUNCE_MS = 200;
const LOG_LENGTH = 8000;
/** The error by which a server sends the user to a web page before it will act. */
const VISIT_FIRST = -32042;
const METHOD_NOT_FOUND = -32601;

type CallOptions = Pick<RequestOptions, 'onProgress'> & { signal: AbortSignal };

export interface ServerListener {
  /** It connected, or its tools are no longer `before`. */
  onTools(server: McpServer, before: ListedTool[] | undefined): void;
  onWarning(warning: string): void;
  respondent?(): Respondent;
}

export interface ServerSource {
  name: string;
  entry: unknown;
  /** The file that holds the entry. */
  file: string;
  /** The other entries of this name, whose switched-off tools stay off. */
  overridden: unknown[];
}

/** One configured server, through all its connections. */
export class McpServer {
  /** A `lost` server was ready once; it keeps its tools, and the next call starts it again. */
  state: 'connecting' | 'ready' | 'lost' | 'failed' | 'off' = 'off';
  tools: ListedTool[] = [];
  /** The tools that its entry switches off, each with the key that does so. */
  withheld = new Map<string, string>();
  prompts: ListedPrompt[] = [];
  /** Resolves when `prompts` is up to date. Tools do not wait for that. */
  promptsListed: Promise<void> = Promise.resolve();
  /** What it wants the model to know. */
  instructions = '';
  /** Absent unless it is remote, and may ask for a login. */
  authorizer: Authorizer | undefined;
  readonly name: string;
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
  private listedResources: Promise<ListedResource[]> | undefined;
  private readonly variables = new Variables();

  constructor(
    readonly source: ServerSource,
    private readonly dirs: ProjectDirs,
    private readonly listener: ServerListener,
  ) {
    this.name = source.name;
  }

  get needsLogin(): boolean {
    return this.state === 'failed' && Boolean(this.authorizer?.challenge);
  }

  get hasResources(): boolean {
    return this.state === 'ready' && Boolean(this.client?.offers('resources'));
  }

  /** In a few words, for the user. */
  get status(): string {
    if (this.state === 'ready') return `ready, with ${count(this.tools.length, 'tool')}`;
    if (this.state === 'connecting') return 'connecting';
    if (this.state === 'off') return 'switched off';
    if (this.needsLogin) return this.problem;
    return `${this.state === 'lost' ? 'stopped' : 'did not start'}: ${this.problem}`;
  }

  /** The end of what it wrote to stderr. */
  get log(): string {
    return this.clean(this.output).trim();
  }

  /** Connects in the background, once any earlier connection has ended and `after` has resolved. */
  start(after?: Promise<unknown>): void {
    const stopped = Promise.all([this.stop(), after]);
    if (isDisabled(this.source.entry)) return;
    const { generation } = this;
    this.state = 'connecting';
    this.startedAt = performance.now();
    this.output = '';
    this.listedResources = undefined;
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
    return within(Math.max(0, this.startedAt + patienceMs - performance.now()), this.settled);
  }

  /** Waits until it has connected. A KiwiError says why it is down. */
  async whenReady(signal: AbortSignal): Promise<McpClient> {
    if (this.state === 'lost') this.start();
    while (this.state === 'connecting') await unlessAborted(this.settled, signal);
    if (this.state === 'ready' && this.client) return this.client;
    if (this.needsLogin) throw new KiwiError(`The MCP server ${this.name} ${this.problem}.`);
    const why = this.state === 'off' ? 'is switched off' : `is not running: ${this.problem}`;
    throw new KiwiError(`The MCP server ${this.name} ${why}. The user can mend it with /mcp.`);
  }

  call(tool: string, input: object, options: CallOptions): Promise<Json> {
    return this.request(`The call to ${tool}`, 'tools/call', { name: tool, arguments: input }, options);
  }

  /** `what` begins the sentence of a failure. */
  async request(what: string, method: string, params: Json, options: CallOptions): Promise<Json> {
    const { RequestFailed } = await import('./connection/client.ts');
    for (let attempt = 1; ; attempt++) {
      const client = await this.whenReady(options.signal);
      try {
        return await client.request(method, params, {
          ...options,
          timeoutMs: this.timeoutMs ?? CALL_TIMEOUT_MS,
        });
      } catch (error) {
        options.signal.throwIfAborted();
        const { expired, status, code, data } = error instanceof RequestFailed ? error.fault : ({} as Fault);
        // A server that has forgotten the session did not act on the request, which is safe to send again.
        if (expired && attempt === 1) {
          if (client === this.client) this.start();
          continue;
        }
        let why = this.clean(messageOf(error));
        if (this.state === 'lost') why = `${this.problem}. The next call starts it again`;
        else if (status && this.authorizer?.challenge) why = `it ${this.loginAdvice()}`;
        else if (code === VISIT_FIRST) why += await this.visitFirst(data, options.signal);
        throw new KiwiError(`${what} on the MCP server ${this.name} failed: ${why}.`);
      }
    }
  }

  /** Fetched when first wanted, as some servers list a whole database. */
  resources(): Promise<ListedResource[]> {
    this.listedResources ??= Promise.all([
      this.listQuietly('resources', 'resources/list', 'resources'),
      this.listQuietly('resources', 'resources/templates/list', 'resourceTemplates'),
    ]).then((lists) => readResources(lists.flat()));
    return this.listedResources;
  }

  private loginAdvice(): string {
    return `needs a login, with /mcp login ${this.name}`;
  }

  private async elicit(params: Json, signal: AbortSignal): ReturnType<ClientListener['elicit']> {
    const { elicit } = await import('./elicitation.ts');
    const user = this.listener.respondent?.();
    return user ? elicit(this.name, params, user, signal) : { action: 'cancel' };
  }

  private async visitFirst(data: unknown, signal: AbortSignal): Promise<string> {
    for (const page of isRecord(data) && Array.isArray(data.elicitations) ? data.elicitations : [])
      if ((await this.elicit({ ...page, mode: 'url' }, signal)).action !== 'accept')
        return '. The user did not open the page that it asks for';
    return '. The user is opening the page that it asks for; call again once they have finished there';
  }

  private async connect(generation: number): Promise<void> {
    const { dirs, variables } = this;
    const config = parseEntry(this.name, this.source.entry, { dirs, variables });
    const unknown = unknownKeys(this.source.entry);
    if (unknown.length) this.note(`ignores ${unknown.map((key) => `"${key}"`).join(', ')} in its entry`);
    const { Authorizer, connectEither } = await import('./connection/connect.ts');
    if (generation !== this.generation) return;
    this.timeoutMs = config.timeout;
    this.authorizer =
      'oauth' in config && config.oauth ? new Authorizer(config.url, config.oauth, variables) : undefined;
    const client = await connectEither(config, {
      dirs,
      fetch: this.authorizer?.fetch,
      timeoutMs: config.timeout ?? CONNECT_TIMEOUT_MS,
      listener: {
        onLog: (text) => {
          this.output = tail(this.output + text, LOG_LENGTH);
        },
        onListChanged: (from, list) => this.relist(from, list),
        onLost: (from, reason) => this.lose(from, reason),
        elicit: (params, signal) => this.elicit(params, signal),
      },
      adopt: (created) => {
        if (generation !== this.generation) throw new KiwiError('it was stopped');
        this.client = created;
      },
    });
    this.instructions = this.clean(client.instructions).trim();
    this.relist(client, 'prompts');
    await this.list(client);
  }

  private async list(client: McpClient): Promise<void> {
    const timeoutMs = this.timeoutMs ?? CONNECT_TIMEOUT_MS;
    const { tools, dropped } = readListing(
      client.offers('tools') ? await client.list('tools/list', 'tools', timeoutMs) : [],
    );
    if (client !== this.client) return;
    const before = this.tools.length || this.state === 'ready' ? this.tools : undefined;
    const { entry, overridden } = this.source;
    this.withheld = new Map();
    for (const { name } of tools) {
      const key = [entry, ...overridden].map((each) => switchedOffBy(each, name)).find(Boolean);
      if (key) this.withheld.set(name, key);
    }
    this.tools = tools.filter(({ name }) => !this.withheld.has(name));
    this.state = 'ready';
    if (dropped.length) this.note(`leaves out ${dropped.join(', ')}`);
    this.listener.onTools(this, before);
  }

  /** A list that the server's tools can do without. */
  private async listQuietly(list: ListName, method: string, key: string): Promise<unknown[]> {
    const { client } = this;
    if (!client?.offers(list)) return [];
    return client.list(method, key, this.timeoutMs ?? CONNECT_TIMEOUT_MS).catch((error) => {
      const isAbsent = error.fault?.code === METHOD_NOT_FOUND;
      if (client === this.client && !isAbsent) this.note(`has none of its ${list}, as ${messageOf(error)}`);
      return [];
    });
  }

  private relist(client: McpClient, list: ListName): void {
    if (client !== this.client) return;
    if (list === 'tools') this.listSoon(client);
    else if (list === 'resources') this.listedResources = undefined;
    else
      this.promptsListed = this.listQuietly('prompts', 'prompts/list', 'prompts').then((listed) => {
        if (client === this.client) this.prompts = readPrompts(listed);
      });
  }

  private listSoon(client: McpClient): void {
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
    this.prompts = [];
    this.problem = this.needsLogin ? this.loginAdvice() : this.withLastWords(messageOf(error));
    this.listener.onWarning(
      `MCP server ${this.clean(this.name)} ${this.status}.${this.needsLogin ? '' : ' See /mcp.'}`,
    );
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
