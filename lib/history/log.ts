import {
  closeSync,
  existsSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  writeSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { messageOf } from '../base/errors.ts';
import type { LogRecord } from './format.ts';
import { lockLog } from './lock.ts';

/** The file of one conversation. What cannot be written, as on a full disk, is kept and written later. */
export class ConversationLog {
  readonly id: string;
  private open?: { descriptor: number; unlock(): void };
  private unwritten = Buffer.alloc(0);
  private failing = false;
  private closed = false;
  /** Until its next turn a reopened log keeps its time, by which `--continue` finds the latest. */
  private lastUsed?: Date;

  constructor(
    readonly path: string,
    private readonly onWarning: (warning: string) => void,
  ) {
    this.id = basename(path, '.jsonl');
  }

  /** Takes over an existing file and returns its text. Throws if another Kiwi has it. */
  claim(): string {
    this.lastUsed = fstatSync(this.descriptor()).mtime;
    const text = this.text();
    // A crash may have torn the last line, and the next record must not be glued to it.
    if (text && !text.endsWith('\n')) this.unwritten = Buffer.from('\n');
    return text;
  }

  text(): string {
    if (!this.closed) this.recover();
    const written = existsSync(this.path) ? readFileSync(this.path) : Buffer.alloc(0);
    return Buffer.concat([written, this.unwritten]).toString();
  }

  append(record: LogRecord): void {
    if (this.closed) return;
    if (record.type === 'turn') this.lastUsed = undefined;
    this.unwritten = Buffer.concat([this.unwritten, Buffer.from(`${JSON.stringify(record)}\n`)]);
    this.flush();
  }

  close(): void {
    if (this.closed) return;
    this.flush();
    this.closed = true;
    if (this.open) closeSync(this.open.descriptor);
    this.open?.unlock();
  }

  private flush(): void {
    try {
      this.recover();
      while (this.unwritten.length)
        this.unwritten = this.unwritten.subarray(writeSync(this.descriptor(), this.unwritten));
      if (this.lastUsed) futimesSync(this.descriptor(), new Date(), this.lastUsed);
      this.failing = false;
    } catch (error) {
      if (this.failing) return;
      this.failing = true;
      this.onWarning(
        `The conversation cannot be saved to ${this.path}: ${messageOf(error)}\nKiwi keeps it in memory, and saves it once that is mended.`,
      );
    }
  }

  /** If the file was deleted, perhaps with its folder, the open descriptor still has all of it to write again. */
  private recover(): void {
    const stats = this.open && fstatSync(this.open.descriptor);
    if (!this.open || stats?.nlink !== 0) return;
    const written = Buffer.alloc(stats.size);
    readSync(this.open.descriptor, written, 0, stats.size, 0);
    this.unwritten = Buffer.concat([written, this.unwritten]);
    closeSync(this.open.descriptor);
    this.open.unlock();
    this.open = undefined;
  }

  private descriptor(): number {
    if (!this.open) {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      const unlock = lockLog(this.path);
      try {
        this.open = { descriptor: openSync(this.path, 'a+', 0o600), unlock };
      } finally {
        if (!this.open) unlock();
      }
    }
    return this.open.descriptor;
  }
}
