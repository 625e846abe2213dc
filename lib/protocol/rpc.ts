import type { Socket } from 'node:net';
import { Packr, UnpackrStream } from 'msgpackr';
import { KiwiError, messageOf } from '../base/errors.ts';

const REQUEST = 0;
const RESPONSE = 1;
const NOTIFICATION = 2;

// Without these, msgpackr writes extensions of its own.
const packr = new Packr({ useRecords: false, encodeUndefinedAsNil: true });

export type Methods = Record<string, (argument: unknown) => unknown>;

/** One end of a msgpack-RPC connection. It hangs up on a peer that sends anything else. */
export class Rpc {
  readonly closed: Promise<void>;
  private readonly pending = new Map<number, Caller>();
  private lastId = 0;

  constructor(
    private readonly socket: Socket,
    private readonly methods: Methods = {},
    /** Hears why a notification failed. Without it, that counts as garbage. */
    private readonly onFailure?: (error: unknown) => void,
  ) {
    const hangUp = (): void => void socket.destroy();
    socket.on('error', hangUp);
    socket
      .pipe(new UnpackrStream({ useRecords: false, mapsAsObjects: true, int64AsType: 'number' }))
      .on('error', hangUp)
      .on('data', (message: unknown) => void this.dispatch(message).catch(hangUp));
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    void this.closed.then(() => {
      for (const { reject } of this.pending.values()) reject(hungUp());
    });
  }

  request<T>(method: string, ...args: unknown[]): Promise<T> {
    if (!this.socket.writable) return Promise.reject(hungUp());
    const id = ++this.lastId;
    this.write([REQUEST, id, method, args]);
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve: (value) => resolve(value as T), reject });
    });
  }

  notify(method: string, ...args: unknown[]): void {
    this.write([NOTIFICATION, method, args]);
  }

  close(): void {
    this.socket.destroy();
  }

  private write(message: unknown[]): void {
    if (this.socket.writable) this.socket.write(packr.pack(message));
  }

  private async dispatch(message: unknown): Promise<void> {
    if (this.socket.destroyed) return;
    const [kind, ...rest] = Array.isArray(message) ? message : [];
    if (kind === NOTIFICATION) {
      await this.call(rest[0], rest[1]).catch(this.onFailure);
    } else if (kind === REQUEST && typeof rest[0] === 'number') {
      try {
        this.write([RESPONSE, rest[0], null, await this.call(rest[1], rest[2])]);
      } catch (error) {
        this.write([RESPONSE, rest[0], messageOf(error), null]);
      }
    } else if (kind === RESPONSE) {
      const [id, error, result] = rest;
      if (error === null) this.pending.get(id)?.resolve(result);
      else this.pending.get(id)?.reject(new KiwiError(String(error)));
      this.pending.delete(id);
    } else {
      throw new Error('Not msgpack-RPC.');
    }
  }

  private async call(method: unknown, args: unknown): Promise<unknown> {
    if (typeof method !== 'string' || !Object.hasOwn(this.methods, method) || !Array.isArray(args))
      throw new KiwiError('Kiwi ignored a message that it does not know. Restart the frontend that sent it.');
    return this.methods[method]?.(args[0]);
  }
}

interface Caller {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

const hungUp = (): KiwiError => new KiwiError('The other side closed the connection.');
