import { join } from 'node:path';
import { unlessAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { packageRoot } from '../package.ts';
import { NvimGone } from './gone.ts';

/** What the calls need of a connection. */
interface Rpc {
  readonly closed: Promise<void>;
  lua<T>(code: string, ...args: unknown[]): Promise<T>;
  post(code: string, ...args: unknown[]): void;
  setBlocked(blocked: boolean): void;
  onNotification(method: string, handle: (...args: unknown[]) => void): void;
}

/** How long a call may wait for language servers, and what ends the wait early. */
export interface Patience {
  timeoutMs: number;
  signal: AbortSignal;
}

const LUA_FOLDER = join(packageRoot, 'lua/kiwi/editor');

/** Loads the modules on first use, and again after a plugin reloader has cleared `package.loaded`. */
const CALL = `
  local folder, channel = ...
  local key = "kiwi.editor:" .. channel
  if not package.loaded[key] then assert(loadfile(folder .. "/boot.lua"))(folder, channel) end
  return package.loaded[key](select(3, ...))`;

/** Calls the functions in lua/kiwi/editor/ as "module.function". They run in the order of the calls. */
export class EditorCalls {
  readonly channel: number;
  readonly #rpc: Rpc;
  readonly #awaited = new Map<unknown, { resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #starting = new Map<unknown, () => void>();
  #lastId = 0;

  constructor(rpc: Rpc, channel: number) {
    this.#rpc = rpc;
    this.channel = channel;
    rpc.onNotification('kiwi_editor_done', (id, ok, value) => {
      if (ok) this.#awaited.get(id)?.resolve(value);
      else this.#awaited.get(id)?.reject(new KiwiError(`Neovim reported: ${value}`));
    });
    rpc.onNotification('kiwi_editor_started', (id) => this.#starting.get(id)?.());
    void rpc.closed.then(() => {
      for (const { reject } of this.#awaited.values()) reject(new NvimGone());
    });
    // Not awaited, so that a Neovim at a prompt holds up nothing until a buffer is needed.
    this.post('wire.watch');
    this.post('sync.watch');
  }

  /** For a lease or a request. */
  nextId(): number {
    return ++this.#lastId;
  }

  /** Lua's nil arrives as null. */
  call<T>(name: string, ...args: unknown[]): Promise<T> {
    return this.#send(this.nextId(), name, args);
  }

  post(name: string, ...args: unknown[]): void {
    this.#rpc.post(CALL, LUA_FOLDER, this.channel, this.nextId(), name, args);
  }

  /** Runs a function that waits, as a coroutine. It gives up by itself when the time is up. */
  async job<T>({ timeoutMs, signal }: Patience, name: string, ...args: unknown[]): Promise<T> {
    signal.throwIfAborted();
    const id = this.nextId();
    try {
      return await unlessAborted(this.#send<T>(id, name, args, Math.max(0, timeoutMs)), signal);
    } finally {
      if (signal.aborted) this.post('async.cancel', id);
    }
  }

  /** Calls `heard` when Lua says that the request `id` has started. Returns a function that stops listening. */
  onStart(id: number, heard: () => void): () => void {
    this.#starting.set(id, heard);
    return () => this.#starting.delete(id);
  }

  async #send<T>(id: number, ...request: unknown[]): Promise<T> {
    let heldBack = false;
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#awaited.set(id, { resolve, reject });
        this.#rpc.lua<boolean>(CALL, LUA_FOLDER, this.channel, id, ...request).then((held) => {
          heldBack = held;
          if (held) this.#rpc.setBlocked(true);
        }, reject);
      });
    } finally {
      this.#awaited.delete(id);
      if (heldBack) this.#rpc.setBlocked(false);
    }
  }
}
