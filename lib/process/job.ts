import { messageOf } from '../base/errors.ts';
import { logFault } from '../base/logs.ts';
import { oneLine } from '../base/text/clip.ts';
import type { Command } from './command.ts';

/** A command in the background. */
export class Job {
  readonly id: number;
  readonly label: string;
  readonly command: Command;
  readonly #ended: Promise<void>;
  #ending: string | undefined;
  #stopped = false;
  #timedOut: string | undefined;
  #waiters = 0;

  /** `onEnd` hears of an end that no call was waiting for. */
  constructor(id: number, label: string, command: Command, onEnd: (news: string) => void) {
    this.id = id;
    this.label = label;
    this.command = command;
    this.#ended = command.ended
      .then(
        (status) => this.#timedOut ?? `exited with code ${status}`,
        (error) => `failed: ${messageOf(error)}`,
      )
      .then((ending) => {
        this.#ending = this.#stopped ? 'stopped' : ending;
        if (!this.#stopped && !this.#waiters) onEnd(`Background job ${id} (${oneLine(label)}) ${ending}.`);
      });
  }

  get running(): boolean {
    return this.#ending === undefined;
  }

  /** "running", "stopped" or "exited with code 1". */
  get state(): string {
    return this.#ending ?? 'running';
  }

  /** Until it ends, the time is up, or `signal` aborts. */
  async wait(seconds: number, signal: AbortSignal): Promise<void> {
    this.#waiters++;
    await firstOf(this.#ended, seconds, signal);
    this.#waiters--;
  }

  endAfter(seconds: number): void {
    const timer = setTimeout(() => {
      this.#timedOut = `timed out after ${seconds} s`;
      this.command.stop().catch(logFault);
    }, seconds * 1000).unref();
    void this.#ended.then(() => clearTimeout(timer));
  }

  /** Also ends what a finished job left running. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await this.command.stop();
    await this.#ended;
  }
}

/** The promise's value, or why the wait for it ended. */
export function firstOf<T>(
  promise: Promise<T>,
  seconds: number,
  signal: AbortSignal,
): Promise<T | 'timeout' | 'interrupted'> {
  let cleanUp = (): void => {};
  return new Promise<T | 'timeout' | 'interrupted'>((resolve, reject) => {
    const onAbort = (): void => resolve('interrupted');
    const timer = setTimeout(resolve, seconds * 1000, 'timeout');
    cleanUp = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
    };
    signal.addEventListener('abort', onAbort);
    if (signal.aborted) onAbort();
    promise.then(resolve, reject);
  }).finally(() => cleanUp());
}
