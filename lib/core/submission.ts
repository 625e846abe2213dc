// What a frontend has submitted, before it is a prompt or a command.
import { KiwiError } from '../base/errors.ts';
import type { Submit } from '../protocol/messages.ts';
import type { Prompt } from './backend.ts';

export const MAX_PROMPT_BYTES = 2 * 1024 * 1024;

export function checkSize({ text, piped = '', selection }: Submit): void {
  if (Buffer.byteLength(text + piped + (selection?.text ?? '')) > MAX_PROMPT_BYTES)
    throw new KiwiError('This prompt is over 2 MB, and was not sent. Put the text in a file, and name that.');
}

export const isShellCommand = ({ shell, text }: Submit): boolean => shell === true && text.startsWith('!');

export function promptOf({ text: typed, piped, about, selection }: Submit, text: string): Prompt {
  return { typed: typed.trim(), text: [text, piped].filter(Boolean).join('\n\n'), about, selection };
}

/** Work that prompts wait for: a command that needs the conversation to itself, the first-run set-up, or a hook. */
export class Holds {
  /** Never rejects. */
  pending: Promise<void> | undefined;

  add(work: Promise<void>): void {
    const all = Promise.allSettled([this.pending, work]).then(() => {
      if (this.pending === all) this.pending = undefined;
    });
    this.pending = all;
  }
}
