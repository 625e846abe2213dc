import type { Readable, Writable } from 'node:stream';
import type { Workspace } from '../workspace/workspace.ts';

export interface ConnectionListener {
  /** Neovim is at a prompt or in the middle of a key sequence and a call waits for it, or no longer. */
  onBlocked?(blocked: boolean): void;
}

/** One Neovim, which needs no plugin installed. */
export declare class NvimConnection {
  static overStreams(reader: Readable, writer: Writable, listener?: ConnectionListener): NvimConnection;
  /** A KiwiError names a missing socket or a Neovim that is too old. */
  static toSocket(path: string, listener?: ConnectionListener): Promise<NvimConnection>;
  /** Resolves when Neovim has gone. */
  readonly closed: Promise<void>;
  /** Runs a chunk of Lua and returns its value. Rejects with a KiwiError when Neovim goes. */
  lua<T>(code: string, ...args: unknown[]): Promise<T>;
  /** Runs a chunk of Lua without waiting. */
  post(code: string, ...args: unknown[]): void;
  /** For `vim.rpcnotify(channel, method, ...)`. None is lost between connecting and this call in the same tick. */
  onNotification(method: string, handle: (...args: unknown[]) => void): void;
  /** Its buffers and servers. Once Neovim has gone, calls go on from disk. */
  workspace(): Promise<Workspace>;
  close(): void;
}
