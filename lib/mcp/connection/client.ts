// Loaded, with the SDK, when the first server connects.
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { unlessAborted } from '../../base/abort.ts';
import { KiwiError, messageOf } from '../../base/errors.ts';
import type { ProjectDirs } from '../../base/project-dirs.ts';
import type { ServerConfig } from '../entry.ts';
import type { Dialect, Elicited, Fault, Handlers, Json, ListName, Progress } from './dialect.ts';
import { type LocalProcess, startLocal } from './local.ts';
import type { Fetch } from './remote.ts';

const MAX_LISTED = 5000;
const MAX_PAGES = 1000;
const PING_TIMEOUT_MS = 5000;

export interface ClientListener {
  onLog(text: string): void;
  onListChanged(from: McpClient, list: ListName): void;
  /** The server went away by itself. */
  onLost(from: McpClient, reason: string): void;
  elicit(params: Json, signal: AbortSignal): Promise<Elicited>;
}

export interface RequestOptions {
  signal?: AbortSignal;
  /** Of silence: progress restarts it, and it stops while the user is answering the server. */
  timeoutMs: number;
  onProgress?(progress: Progress): void;
}

/** Its message is a clause about the server. */
export class RequestFailed extends KiwiError {
  constructor(
    message: string,
    readonly fault: Fault,
  ) {
    super(message);
  }
}

function explain(error: unknown, { status = 0 }: Fault): string {
  if (status === 401 || status === 403) return `it answered HTTP ${status}; check the token in its "headers"`;
  if (status === 404 || status === 405)
    return `it answered HTTP ${status}; check its "url" and "type" (http or sse)`;
  const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
  return `${status >= 400 ? `HTTP ${status}: ` : ''}${messageOf(error)}${cause}`;
}

/** One connection to one server. */
export class McpClient {
  private readonly dialect: Dialect;
  private process: LocalProcess | undefined;
  private ended: string | undefined;
  private pinging = false;
  private readonly closed = new AbortController();
  /** The clock of each request that waits. */
  private readonly clocks = new Set<NodeJS.Timeout>();
  private openQuestions = 0;
  /** Aborted when a request is given up, so that its questions leave the screen with it. */
  private questions = new AbortController();

  constructor(
    speak: (handlers: Handlers) => Dialect,
    private readonly dirs: ProjectDirs,
    private readonly listener: ClientListener,
  ) {
    this.dialect = speak({
      roots: () => ({ roots: [{ uri: pathToFileURL(dirs.project).href, name: basename(dirs.project) }] }),
      elicit: (params, signal) => this.elicit(params, signal),
      onListChanged: (list) => listener.onListChanged(this, list),
      onStreamError: (isFinal) => (isFinal ? this.lose('its connection broke') : void this.checkAlive()),
    });
  }

  get instructions(): string {
    return this.dialect.instructions() ?? '';
  }

  offers(list: ListName): boolean {
    return this.dialect.offers(list);
  }

  connect(config: ServerConfig, fetch: Fetch, timeoutMs: number): Promise<void> {
    if (config.type === 'stdio')
      this.process = startLocal(config, this.dirs, {
        onLog: (text) => this.listener.onLog(text),
        onExit: (reason) => this.lose(reason),
      });
    const over = config.type === 'stdio' ? (this.process as LocalProcess).transport : { ...config, fetch };
    return this.timed({ timeoutMs }, () => this.dialect.connect(over));
  }

  request(method: string, params: Json, options: RequestOptions): Promise<Json> {
    return this.timed(options, (signal, clock) => {
      const onprogress = (progress: Progress): void => {
        clock.refresh();
        options.onProgress?.(progress);
      };
      return this.dialect.request(method, params, { signal, ...(options.onProgress && { onprogress }) });
    });
  }

  /** Every page of a list. `key` is where a page holds its entries. */
  async list(method: string, key: string, timeoutMs: number): Promise<unknown[]> {
    const entries: unknown[] = [];
    const cursors = new Set<unknown>();
    let cursor: unknown;
    do {
      cursors.add(cursor);
      const page = await this.request(method, cursor ? { cursor } : {}, { timeoutMs });
      const listed = page[key];
      if (!Array.isArray(listed)) throw new KiwiError(`its answer holds no list of ${key}`);
      for (const entry of listed) entries.push(entry);
      if (entries.length > MAX_LISTED || cursors.size > MAX_PAGES)
        throw new KiwiError(`its list of ${key} goes on past ${MAX_LISTED} ${key} or ${MAX_PAGES} pages`);
      cursor = page.nextCursor;
    } while (cursor && !cursors.has(cursor));
    return entries;
  }

  async close(): Promise<void> {
    const wasOpen = !this.ended;
    this.ended ??= 'it was stopped';
    this.closed.abort();
    await this.dialect.close(wasOpen);
    await this.process?.stop();
  }

  private async timed<Result>(
    { signal, timeoutMs }: RequestOptions,
    work: (signal: AbortSignal, clock: NodeJS.Timeout) => Promise<Result>,
  ): Promise<Result> {
    signal?.throwIfAborted();
    // The SDK never lets go of a signal, and would cancel finished calls at the turn's interrupt.
    const own = new AbortController();
    const interrupt = (): void => own.abort('The user interrupted the call');
    const late = `it did not answer within ${timeoutMs / 1000} s ("timeout" in its entry, in milliseconds, allows longer)`;
    const clock = setTimeout(() => (this.openQuestions ? clock.refresh() : own.abort(late)), timeoutMs);
    signal?.addEventListener('abort', interrupt);
    this.clocks.add(clock);
    try {
      // Opening an event stream has no deadline of its own, and does not notice being closed.
      return await unlessAborted(work(own.signal, clock), AbortSignal.any([own.signal, this.closed.signal]));
    } catch (error) {
      if (own.signal.aborted) {
        this.questions.abort();
        this.questions = new AbortController();
      }
      const fault = this.dialect.faultOf(error);
      throw new RequestFailed(this.ended ?? own.signal.reason ?? explain(error, fault), fault);
    } finally {
      clearTimeout(clock);
      this.clocks.delete(clock);
      signal?.removeEventListener('abort', interrupt);
    }
  }

  private async elicit(params: Json, withdrawn: AbortSignal): Promise<Elicited> {
    const signal = AbortSignal.any([withdrawn, this.questions.signal, this.closed.signal]);
    this.openQuestions++;
    try {
      return await this.listener.elicit(params, signal);
    } catch (error) {
      if (signal.aborted) return { action: 'cancel' };
      throw error;
    } finally {
      this.openQuestions--;
      for (const clock of this.clocks) clock.refresh();
    }
  }

  private lose(reason: string): void {
    if (this.ended) return;
    this.ended = reason;
    this.listener.onLost(this, reason);
    void this.close();
  }

  /** The SDK leaves a call waiting when the stream that would carry its answer breaks. */
  private async checkAlive(): Promise<void> {
    if (this.pinging || this.ended) return;
    this.pinging = true;
    const signal = AbortSignal.timeout(PING_TIMEOUT_MS);
    await this.dialect.request('ping', {}, { signal }).catch((failure) => {
      const fault = this.dialect.faultOf(failure);
      // A server that refuses, or is merely slow, is still there.
      if (fault.code === undefined && fault.status !== 401 && fault.status !== 403)
        this.lose(`its connection broke (${explain(failure, fault)})`);
    });
    this.pinging = false;
  }
}
