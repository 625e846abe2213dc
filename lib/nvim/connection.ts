import { once } from 'node:events';
import { createConnection } from 'node:net';
import { PassThrough, type Readable, type Writable } from 'node:stream';
// The package's client wraps this in an API that Kiwi does not use, and lets notifications overtake requests.
import { Transport } from 'neovim/lib/utils/transport.js';
import { hasCode, KiwiError, messageOf, UsageError } from '../base/errors.ts';
import { EditorCalls } from './calls.ts';
import { NvimGone } from './gone.ts';
import { type NvimWorkspace, nvimWorkspace } from './workspace.ts';

export interface ConnectionListener {
  /** Neovim is at a prompt or in the middle of a key sequence and a call waits for it, or no longer. */
  onBlocked?(blocked: boolean): void;
}

interface ApiInfo {
  version: { major: number; minor: number; patch: number };
}

const BLOCKED_CHECK_MS = 250;
const GREETING_TIMEOUT_MS = 10_000;

/** One Neovim, which needs no plugin installed. */
export class NvimConnection {
  static overStreams(reader: Readable, writer: Writable, listener: ConnectionListener = {}): NvimConnection {
    return new NvimConnection(reader, writer, listener);
  }

  /** A KiwiError names a missing socket or a Neovim that is too old. */
  static async toSocket(path: string, listener: ConnectionListener = {}): Promise<NvimConnection> {
    const socket = createConnection({ path });
    try {
      await once(socket, 'connect');
    } catch (error) {
      const cause = hasCode(error, 'ENOENT', 'ECONNREFUSED') ? 'none listens there' : messageOf(error);
      throw new UsageError(
        `Cannot reach Neovim at ${path}: ${cause}. In Neovim, \`:echo v:servername\` prints its socket.`,
      );
    }
    const connection = new NvimConnection(socket, socket, listener);
    void connection.closed.then(() => socket.destroy());
    const timer = setTimeout(() => connection.close(), GREETING_TIMEOUT_MS);
    try {
      await connection.channel();
      return connection;
    } catch (error) {
      connection.close();
      throw error instanceof NvimGone
        ? new UsageError(`What listens at ${path} does not answer as Neovim.`)
        : error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Resolves when Neovim has gone. */
  readonly closed: Promise<void>;
  #isClosed = false;
  #markClosed = (): void => {};
  readonly #transport = new Transport();
  readonly #writer: Writable;
  readonly #listener: ConnectionListener;
  readonly #handlers = new Map<string, (...args: unknown[]) => void>();
  /** How to fail each request that has no answer yet; the transport would leave them hanging. */
  readonly #pending = new Set<(error: Error) => void>();
  #blocked = false;
  #channel?: Promise<number>;
  #workspace?: Promise<NvimWorkspace>;

  private constructor(reader: Readable, writer: Writable, listener: ConnectionListener) {
    this.#writer = writer;
    this.#listener = listener;
    this.closed = new Promise((resolve) => {
      this.#markClosed = resolve;
    });
    // The transport leaves a broken stream's error unhandled, so it reads one that only ever ends.
    const input = reader.pipe(new PassThrough());
    for (const event of ['error', 'close']) reader.on(event, () => input.end());
    writer.on('error', () => input.end());
    input.on('error', () => this.close());
    this.#transport.on('detach', () => setImmediate(() => this.close()));
    this.#transport.on('notification', (method: string, args: unknown[]) =>
      this.#handlers.get(method)?.(...args),
    );
    this.#transport.attach(writer, input, undefined);
  }

  /** This connection's channel, for `vim.rpcnotify`. A KiwiError names a Neovim that is too old. */
  channel(): Promise<number> {
    this.#channel ??= this.request<[number, ApiInfo]>('nvim_get_api_info').then(([channel, { version }]) => {
      if (version.major > 0 || version.minor >= 11) return channel;
      throw new KiwiError(
        `Kiwi needs Neovim 0.11 or later, and this is 0.${version.minor}.${version.patch}. Upgrade it, or use --no-nvim.`,
      );
    });
    return this.#channel;
  }

  /** Calls a function of Neovim's API. Rejects with a KiwiError when Neovim goes. */
  request<T>(method: string, ...args: unknown[]): Promise<T> {
    if (this.#isClosed) return Promise.reject(new NvimGone());
    return new Promise((resolve, reject) => {
      this.#transport.request(method, args, (error: [number, string] | null, result: T) => {
        this.#pending.delete(reject);
        if (error) reject(new KiwiError(`Neovim reported: ${error[1]}`));
        else resolve(result);
      });
      this.#pending.add(reject);
    });
  }

  /** Runs a chunk of Lua and returns its value. Rejects with a KiwiError when Neovim goes. */
  async lua<T>(code: string, ...args: unknown[]): Promise<T> {
    let waiting = true;
    const check = (): void => {
      this.request<{ blocking: boolean }>('nvim_get_mode').then(
        ({ blocking }) => waiting && this.setBlocked(blocking),
        () => {},
      );
    };
    const timer = setInterval(check, BLOCKED_CHECK_MS).unref();
    try {
      return await this.request<T>('nvim_exec_lua', code, args);
    } finally {
      waiting = false;
      clearInterval(timer);
      this.setBlocked(false);
    }
  }

  /** Runs a chunk of Lua without waiting. Posts and calls run in the order in which they were made. */
  post(code: string, ...args: unknown[]): void {
    if (!this.#isClosed) this.#transport.notify('nvim_exec_lua', [code, args]);
  }

  /** For `vim.rpcnotify(channel, method, ...)`. None is lost between connecting and this call in the same tick. */
  onNotification(method: string, handle: (...args: unknown[]) => void): void {
    this.#handlers.set(method, handle);
  }

  /** Its buffers and servers. Once Neovim has gone, calls go on from disk. */
  workspace(): Promise<NvimWorkspace> {
    this.#workspace ??= this.channel().then((channel) => nvimWorkspace(new EditorCalls(this, channel)));
    return this.#workspace;
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#writer.end();
    for (const reject of this.#pending) reject(new NvimGone());
    this.#pending.clear();
    this.#markClosed();
  }

  /** Tells the listener whether a call waits for the user. */
  setBlocked(blocked: boolean): void {
    if (blocked === this.#blocked) return;
    this.#blocked = blocked;
    this.#listener.onBlocked?.(blocked);
  }
}
