// The only module that knows the MCP SDK. It is loaded when the first server connects.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ErrorCode,
  McpError,
  ResultSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { KiwiError, messageOf } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { version } from '../package.ts';
import type { LocalServer, RemoteServer, ServerConfig } from './config.ts';
import { type LocalProcess, startLocal } from './local.ts';
import { remoteFetch } from './remote.ts';

const MAX_TOOLS = 5000;
const MAX_PAGES = 1000;
const PING_TIMEOUT_MS = 5000;
const GOODBYE_TIMEOUT_MS = 300;

export interface ClientListener {
  onLog(text: string): void;
  onToolsChanged(): void;
  /** The server went away by itself. */
  onLost(reason: string): void;
}

export interface CallOptions {
  signal: AbortSignal;
  timeoutMs: number;
  onProgress(progress: { progress: number; total?: number; message?: string }): void;
}

/** The server has forgotten this session and did not act on the request, which is safe to send again. */
export class SessionExpired extends KiwiError {}

function explain(error: unknown, timeoutMs: number): string {
  if (error instanceof McpError && error.code === ErrorCode.RequestTimeout)
    return `it did not answer within ${timeoutMs / 1000} s ("timeout" in its entry, in milliseconds, allows longer)`;
  const status = error instanceof StreamableHTTPError || error instanceof SseError ? (error.code ?? 0) : 0;
  if (status === 401 || status === 403) return `it answered HTTP ${status}; check the token in its "headers"`;
  if (status === 404 || status === 405)
    return `it answered HTTP ${status}; check its "url" and "type" (http or sse)`;
  const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
  return `${status >= 400 ? `HTTP ${status}: ` : ''}${messageOf(error)}${cause}`;
}

/** One connection to one server. Its KiwiErrors are clauses about the server. */
export class McpClient {
  private readonly client = new Client({ name: 'kiwi', version });
  private process: LocalProcess | undefined;
  private ended: string | undefined;
  private pinging = false;
  private abandon: (() => void) | undefined;

  constructor(private readonly listener: ClientListener) {
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => listener.onToolsChanged());
  }

  async connect(config: ServerConfig, dirs: ProjectDirs, timeoutMs: number): Promise<void> {
    const transport = config.type === 'stdio' ? this.local(config, dirs) : this.remote(config);
    // Opening an event stream has no deadline of its own, and does not notice being closed.
    let timer: NodeJS.Timeout | undefined;
    const givenUp = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => reject(new McpError(ErrorCode.RequestTimeout, '')), timeoutMs);
      this.abandon = reject;
    });
    const connected = Promise.race([this.client.connect(transport, { timeout: timeoutMs }), givenUp]);
    await this.explained(connected, timeoutMs).finally(() => clearTimeout(timer));
    if (config.type !== 'stdio') this.client.onerror = (error) => void this.checkAlive(error);
  }

  /** Unchecked, as the SDK would refuse a whole page over one odd tool. */
  async listTools(timeoutMs: number): Promise<unknown[]> {
    if (!this.client.getServerCapabilities()?.tools) return [];
    const tools: unknown[] = [];
    const cursors = new Set<unknown>();
    let cursor: unknown;
    do {
      cursors.add(cursor);
      const request = { method: 'tools/list', params: cursor ? { cursor } : {} };
      const page = await this.explained(
        this.client.request(request, ResultSchema, { timeout: timeoutMs }),
        timeoutMs,
      );
      if (!Array.isArray(page.tools)) throw new KiwiError('its answer holds no list of tools');
      for (const tool of page.tools) tools.push(tool);
      if (tools.length > MAX_TOOLS || cursors.size > MAX_PAGES)
        throw new KiwiError(`its list of tools goes on past ${MAX_TOOLS} tools or ${MAX_PAGES} pages`);
      cursor = page.nextCursor;
    } while (cursor && !cursors.has(cursor));
    return tools;
  }

  async call(
    name: string,
    input: object,
    { signal, timeoutMs, onProgress }: CallOptions,
  ): Promise<Record<string, unknown>> {
    // The SDK never lets go of a signal, and would cancel finished calls at the turn's interrupt.
    const call = new AbortController();
    const abort = (): void => call.abort('The user interrupted the call');
    signal.throwIfAborted();
    signal.addEventListener('abort', abort);
    const result = this.client.request(
      { method: 'tools/call', params: { name, arguments: input } },
      ResultSchema,
      {
        signal: call.signal,
        timeout: timeoutMs,
        onprogress: onProgress,
        resetTimeoutOnProgress: true,
      },
    );
    return this.explained(result, timeoutMs).finally(() => signal.removeEventListener('abort', abort));
  }

  async close(): Promise<void> {
    const { transport } = this.client;
    const wasOpen = !this.ended;
    this.ended ??= 'it was stopped';
    this.abandon?.();
    if (wasOpen && transport instanceof StreamableHTTPClientTransport) {
      const giveUp = setTimeout(() => void transport.close(), GOODBYE_TIMEOUT_MS);
      // A server that misses the goodbye only keeps the session until its own deadline.
      await transport.terminateSession().catch(() => {});
      clearTimeout(giveUp);
    }
    await Promise.all([this.client.close(), this.process?.stop()]);
  }

  private async explained<Result>(work: Promise<Result>, timeoutMs: number): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      const expired =
        error instanceof StreamableHTTPError && error.code === 404 && this.client.transport?.sessionId;
      throw new (expired ? SessionExpired : KiwiError)(this.ended ?? explain(error, timeoutMs));
    }
  }

  private lose(reason: string): void {
    if (this.ended) return;
    this.ended = reason;
    this.listener.onLost(reason);
    void this.close();
  }

  /** The SDK leaves a call waiting when the stream that would carry its answer breaks. */
  private async checkAlive(error: Error): Promise<void> {
    // The event stream would reopen by itself, but as a session that was never initialised.
    if (error instanceof SseError) return this.lose('its connection broke');
    if (this.pinging || this.ended) return;
    this.pinging = true;
    await this.client.ping({ timeout: PING_TIMEOUT_MS }).catch((failure) => {
      if (!(failure instanceof McpError))
        this.lose(`its connection broke (${explain(failure, PING_TIMEOUT_MS)})`);
    });
    this.pinging = false;
  }

  private remote({ type, url, headers }: RemoteServer): Transport {
    const Remote = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    return new Remote(new URL(url), { requestInit: { headers }, fetch: remoteFetch });
  }

  /** The SDK's own stdio transport leaves the server running when Kiwi is killed. */
  private local(config: LocalServer, dirs: ProjectDirs): Transport {
    const buffer = new ReadBuffer();
    const deliver = (): void => {
      for (;;) {
        try {
          const message = buffer.readMessage();
          if (!message) return;
          transport.onmessage?.(message);
        } catch (error) {
          this.listener.onLog(`A line on stdout is not MCP: ${oneLine(messageOf(error), 200)}\n`);
        }
      }
    };
    const child = startLocal(config, dirs, {
      onLog: (text) => this.listener.onLog(text),
      onExit: (reason) => this.lose(reason),
      onOutput: (chunk) => {
        try {
          buffer.append(chunk);
        } catch {
          this.lose('it sent a message of over 10 MB');
        }
        deliver();
      },
    });
    this.process = child;
    const transport: Transport = {
      start: async () => {},
      send: async (message) => child.write(serializeMessage(message)),
      close: async () => transport.onclose?.(),
    };
    return transport;
  }
}
