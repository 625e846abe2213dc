import { appendFileSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { newSpillPath } from '../base/spill.ts';
import { head, tail } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';

// With a few lines about the command, these fit in one tool result.
const HEAD_LENGTH = 10_000;
const TAIL_LENGTH = 18_000;
const MAX_SPILL_BYTES = 50_000_000;

/** As a terminal would leave it: no escape sequences, and of a redrawn line only its last state. */
export function plainOutput(raw: string): string {
  const lastState = (line: string): string => line.split('\r').findLast(Boolean) ?? '';
  return stripControls(raw.includes('\r') ? raw.split('\n').map(lastState).join('\n') : raw);
}

/** A command's output, in bounded memory: what was not read yet, and past a limit only its two ends and a file. */
export class Output {
  #unread = '';
  #unreadLength = 0;
  #latest = '';
  #spill: Spill | undefined;

  add(text: string): void {
    this.#unreadLength += text.length;
    this.#latest = tail(text.length > TAIL_LENGTH ? text : this.#latest + text, TAIL_LENGTH);
    if (!this.#spill && this.#overflows) {
      this.#spill = new Spill();
      this.#spill.add(this.#unread);
    }
    this.#spill?.add(text);
    if (!this.#overflows || this.#unread.length < HEAD_LENGTH) this.#unread += text;
  }

  /** The end of the output, read or not. */
  get latest(): string {
    return plainOutput(this.#latest);
  }

  /** What is new since the last call. */
  take(): string {
    const left = this.#unreadLength - HEAD_LENGTH - TAIL_LENGTH;
    const parts = this.#overflows
      ? [
          head(this.#unread, HEAD_LENGTH),
          `[... ${left} characters left out. ${this.#spill?.whereabouts}]`,
          this.#latest,
        ]
      : [this.#unread];
    this.#unread = '';
    this.#unreadLength = 0;
    return parts.map(plainOutput).join('\n');
  }

  get #overflows(): boolean {
    return this.#unreadLength > HEAD_LENGTH + TAIL_LENGTH;
  }
}

class Spill {
  #path: string | undefined;
  #room = MAX_SPILL_BYTES;
  #failure: string | undefined;

  add(text: string): void {
    if (this.#room <= 0 || this.#failure) return;
    const bytes = Buffer.from(plainOutput(text));
    // The cut falls between characters, so that the file stays UTF-8.
    let end = this.#room;
    while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
    try {
      this.#path ??= newSpillPath('command');
      appendFileSync(this.#path, bytes.subarray(0, end), { mode: 0o600 });
      // What stripping took out counts too, or a flood of control characters would be cleaned for ever.
      this.#room -= Math.max(bytes.length, text.length);
    } catch (error) {
      this.#failure = messageOf(error);
    }
  }

  get whereabouts(): string {
    if (this.#failure) return `They could not be saved: ${this.#failure}`;
    return `${this.#room > 0 ? 'The whole output is' : 'The first 50 MB are'} in ${this.#path}`;
  }
}
