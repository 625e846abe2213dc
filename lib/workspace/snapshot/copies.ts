import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dataPath } from '../../base/folders.ts';

const MAX_BYTES = 512 * 1024 * 1024;
const SHARE_OF_FREE_SPACE = 0.1;

export interface Copy {
  offset: number;
  size: number;
}

/**
 * Contents, one after another, in a file that has no name. Nobody else can open it, and its room is free again
 * when this process ends, however it ends: there is nothing to lock, to prune or to leave behind.
 */
export class Copies {
  private readonly file: number;
  private readonly room: number;
  private end = 0;
  private live = 0;

  constructor(room = MAX_BYTES) {
    fs.mkdirSync(dataPath(), { recursive: true, mode: 0o700 });
    const { bavail, bsize } = fs.statfsSync(dataPath());
    this.room = Math.min(room, bavail * bsize * SHARE_OF_FREE_SPACE);
    const path = dataPath(`snapshot-${randomUUID()}`);
    this.file = fs.openSync(path, 'wx+', 0o600);
    fs.unlinkSync(path);
  }

  /** Whether so much of it is outdated that it should be made anew. */
  get isWasteful(): boolean {
    return this.end - this.live > this.room / 2;
  }

  hasRoom(size: number): boolean {
    return this.live + size <= this.room && this.end + size <= this.room * 2;
  }

  /** Throws when the disk is full. */
  put(bytes: Buffer): Copy {
    const copy = { offset: this.end, size: bytes.length };
    for (let done = 0; done < copy.size; )
      done += fs.writeSync(this.file, bytes, done, copy.size - done, copy.offset + done);
    this.end += copy.size;
    this.live += copy.size;
    return copy;
  }

  get({ offset, size }: Copy): Buffer {
    const bytes = Buffer.alloc(size);
    fs.readSync(this.file, bytes, 0, size, offset);
    return bytes;
  }

  /** It can still be read. */
  outdate(copy: Copy | undefined): void {
    this.live -= copy?.size ?? 0;
  }

  close(): void {
    fs.closeSync(this.file);
  }
}
