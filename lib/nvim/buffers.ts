import { type BufferText, type Snapshot, textOf } from './buffer-text.ts';
import type { EditorCalls } from './calls.ts';

export interface LoadedBuffer extends BufferText {
  snapshot: Snapshot;
}

const REMEMBERED_BUFFERS = 32;

/** Reads buffers. A text is remembered only to spare sending it again: Neovim is always asked for the version. */
export class Buffers {
  readonly #remembered = new Map<string, LoadedBuffer>();

  constructor(private readonly calls: EditorCalls) {}

  /** Undefined if the file is not loaded. */
  async read(path: string): Promise<LoadedBuffer | undefined> {
    const known = this.#remembered.get(path);
    const snapshot = await this.calls.call<Snapshot | null>(
      'snapshot.read',
      path,
      known?.snapshot.version ?? '',
    );
    return snapshot ? this.receive(path, snapshot, known) : undefined;
  }

  /** Loads the file until the lease is released. */
  async load(lease: number, path: string): Promise<LoadedBuffer> {
    const known = this.#remembered.get(path);
    const snapshot = await this.calls.call<Snapshot>(
      'apply.prepare',
      lease,
      path,
      known?.snapshot.version ?? '',
    );
    return this.receive(path, snapshot, known);
  }

  /** `known` is the text to use if the snapshot came without one. */
  async receive(path: string, { body, ...snapshot }: Snapshot, known?: BufferText): Promise<LoadedBuffer> {
    const reuse = body === undefined && !snapshot.too_large && known;
    const buffer = { ...(reuse || (await textOf(path, { ...snapshot, body }))), snapshot };
    this.#remembered.delete(path);
    this.#remembered.set(path, buffer);
    const [oldest = ''] = this.#remembered.keys();
    if (this.#remembered.size > REMEMBERED_BUFFERS) this.#remembered.delete(oldest);
    return buffer;
  }
}

/** A clean buffer without a file stands for nothing: it is new, or its file was deleted. */
export function isAbsent({ snapshot }: LoadedBuffer): boolean {
  return !snapshot.exists && !snapshot.modified;
}
