import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { redactKeys, secretValues } from '../config/credentials.ts';
import { type Child, startChild } from './child.ts';
import type { Family } from './family.ts';
import { Output } from './output.ts';
import { type Confined, ENTERED } from './sandbox/sandbox.ts';
import type { Stay } from './sandbox/stay.ts';

const TOKEN = randomBytes(8).toString('hex');
const END = `\x1e${TOKEN}`;
const END_WITH_STATUS = new RegExp(`${END}(\\d{3})`);

/**
 * `cat` gives the command a real pipe: Node's are sockets, on which `> /dev/stderr` fails. The status follows the
 * output down that pipe, so all that the command wrote has arrived by then, even if a child holds the pipe open.
 * The traps let the last words of a command that is being ended get through.
 */
const WRAPPER = `trap : TERM
{ trap : TERM; "$@"; printf '\\036${TOKEN}%03d' $?; } </dev/null 2>&1 | { trap '' TERM; exec cat; }`;

/** How long a child that outlives the shell, as in `> >(tee log)`, has to finish its output. */
const DRAIN_MS = 100;

/** One running program, with its stdout and stderr as a single text that holds no key. */
export class Command {
  readonly output = new Output();
  readonly startedAt = Date.now();
  /** With the exit status, once the program has exited; its children may live on. Rejects if it never started. */
  readonly ended: Promise<number>;
  /** False if it ended before it was inside its sandbox. */
  readonly entered: Promise<boolean>;
  /** Adds its notes to the output. */
  readonly stay: Stay | undefined;
  /** Hears the output as it comes. */
  onOutput: ((text: string) => void) | undefined;
  readonly #child: Child;
  readonly #secrets = secretValues();
  /** The end of the last chunk, where it may be the start of a key or of the status. */
  #held = '';
  #status: number | undefined;
  #discarding = false;
  #onEntry: (() => void) | undefined;

  constructor({ argv, env, stay, sockets }: Confined, cwd: string) {
    this.#child = startChild('/bin/sh', ['-c', WRAPPER, 'kiwi', ...argv], { cwd, env });
    this.stay = stay;
    if (stay) stay.say = (line) => this.#say(line);
    this.ended = this.#follow().then((status) => {
      stay?.end(status !== 0, this.output.latest);
      return status;
    });
    this.entered = new Promise((resolve) => {
      if (!sockets) return resolve(true);
      this.#onEntry = () => resolve(true);
      this.ended.catch(() => {}).then(() => resolve(false));
    });
  }

  get family(): Family {
    return this.#child.family;
  }

  /** Ends it and all that it started. */
  async stop(): Promise<void> {
    await this.#child.end();
    await this.ended;
  }

  /** From here on, output is read and dropped: closing the pipe would kill a child that writes to it. */
  discardOutput(): void {
    this.#discarding = true;
  }

  async #follow(): Promise<number> {
    const { process: child, exited } = this.#child;
    child.stdin.end();
    let drain: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      child.stderr.setEncoding('utf8').on('data', (text: string) => this.#emit(text));
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        if (!this.#discarding) this.#receive(this.#withoutEntry(text));
        if (this.#status !== undefined) drain ??= setTimeout(resolve, DRAIN_MS);
      });
      child.stdout.on('close', resolve);
      child.on('error', () => resolve());
    });
    clearTimeout(drain);
    this.#emit(this.#held);
    this.#held = '';
    if (this.#status === undefined) {
      const { code, signal, error } = await exited;
      if (error) throw error;
      return code || 128 + constants.signals[signal ?? 'SIGKILL'];
    }
    // A child that lives on must not keep Kiwi from exiting.
    for (const handle of [child, child.stdout as Socket, child.stderr as Socket]) handle.unref();
    return this.#status;
  }

  #withoutEntry(chunk: string): string {
    if (!this.#onEntry || !chunk.includes(ENTERED)) return chunk;
    this.#onEntry();
    this.#onEntry = undefined;
    return chunk.replace(ENTERED, '');
  }

  #receive(chunk: string): void {
    const withoutStatus = (this.#held + chunk).replace(END_WITH_STATUS, (_, status: string) => {
      this.#status = Number(status);
      return '';
    });
    const text = redactKeys(withoutStatus, this.#secrets);
    const cut = text.length - this.#unfinishedLength(text);
    this.#held = text.slice(cut);
    this.#emit(text.slice(0, cut));
  }

  #unfinishedLength(text: string): number {
    const end = text.slice(-END.length - 2);
    const status = end.includes('\x1e') ? end.length - end.lastIndexOf('\x1e') : 0;
    return Math.max(status, ...this.#secrets.map((secret) => overlap(text, secret)));
  }

  #say(line: string): void {
    if (!this.#discarding) this.#emit(`${/[^\n]$/.test(this.output.latest) ? '\n' : ''}${line}\n`);
  }

  #emit(text: string): void {
    if (!text) return;
    this.output.add(text);
    this.onOutput?.(text);
  }
}

/** The length of the longest end of `text` that `word` starts with. */
function overlap(text: string, word: string): number {
  let length = Math.min(text.length, word.length - 1);
  while (length > 0 && !text.endsWith(word.slice(0, length))) length--;
  return length;
}
