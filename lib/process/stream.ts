import { tail } from '../base/text/clip.ts';
import { plainOutput } from './output.ts';

const INTERVAL_MS = 80;
const MAX_LENGTH = 4000;

/** Passes output on at a rate that a frontend can draw. Of a flood, it passes the latest lines. */
export function pacedStream(write: (text: string) => void): { add(text: string): void; close(): void } {
  let waiting = '';
  let skipped = false;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    timer = undefined;
    const text = skipped ? `\n[...]\n${waiting.slice(waiting.indexOf('\n') + 1)}` : waiting;
    [waiting, skipped] = ['', false];
    // What was sent cannot be redrawn, so each state of a progress line that is sent gets a line.
    if (text) write(plainOutput(text) + (/\r[^\n]*$/.test(text.slice(-200)) ? '\n' : ''));
  }

  return {
    add(text: string): void {
      skipped ||= waiting.length + text.length > MAX_LENGTH;
      waiting = tail(waiting + tail(text, MAX_LENGTH), MAX_LENGTH);
      timer ??= setTimeout(flush, INTERVAL_MS);
    },
    close(): void {
      clearTimeout(timer);
      flush();
    },
  };
}
