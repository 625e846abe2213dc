import { existsSync } from 'node:fs';
import { KiwiError } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { Command } from './command.ts';
import { commandEnvironment } from './environment.ts';
import { endFamilies, type Family } from './family.ts';
import { firstOf, Job } from './job.ts';
import type { Confinement } from './sandbox/limits.ts';
import { Sandbox } from './sandbox/sandbox.ts';
import { pacedStream } from './stream.ts';

export type { Confinement };

const MAX_COMMAND_BYTES = 100 * 1024;
/** A sandbox that takes longer to start is left to the command's own timeout. */
const ENTRY_SECONDS = 10;

export interface Launch {
  argv: string[];
  /** What to call it in lists and news. */
  label: string;
  confinement: Confinement;
  /** Absolute. By default the starting folder. */
  cwd?: string;
  /** On top of the environment that every command gets. */
  env?: NodeJS.ProcessEnv;
}

export interface Foreground {
  timeoutSeconds: number;
  signal: AbortSignal;
  write(text: string): void;
  /** Set where something must follow the command's end, so that `background` leaves it. */
  staysInFront?: boolean;
  /** At the timeout it becomes a background job, and is not ended. */
  outlasts?: boolean;
}

export type Result = { output: string } & (
  | { outcome: 'exited'; status: number }
  | { outcome: 'timeout' | 'interrupted' }
  | { outcome: 'background'; job: Job; afterSeconds?: number }
);

export interface JobsListener {
  onEnd(news: string): void;
  onForegroundChange(): void;
}

/** A command line for bash, which reads no start-up file: the gate judged the line, and not the user's aliases. */
export function shellLaunch(line: string, confinement: Confinement): Launch {
  return { argv: ['bash', '--noprofile', '--norc', '-c', '--', line], label: line, confinement };
}

/** Every command that this Kiwi has running. */
export class Jobs {
  readonly #dirs: ProjectDirs;
  #listener: JobsListener;
  readonly sandbox: Sandbox;
  readonly #jobs: Job[] = [];
  readonly #families: Family[] = [];
  /** For each foreground command, the function that moves it to the background. */
  readonly #movers = new Set<() => void>();
  #closed = false;

  constructor(dirs: ProjectDirs, listener: JobsListener) {
    this.#dirs = dirs;
    this.#listener = listener;
    this.sandbox = new Sandbox(dirs);
  }

  /** Passes the commands on to the next conversation. News of a job still goes to the one that started it. */
  handOver(listener: JobsListener): this {
    this.#listener = listener;
    return this;
  }

  /** Whether a foreground command is running. */
  get canBackground(): boolean {
    return this.#movers.size > 0;
  }

  /** Moves the running foreground commands to the background. */
  background(): void {
    for (const move of this.#movers) move();
  }

  /** Runs a command in the foreground. A timeout or an interrupt ends it and all that it started. */
  async run(
    launch: Launch,
    { timeoutSeconds, signal, write, staysInFront, outlasts }: Foreground,
  ): Promise<Result> {
    const command = await this.#start(launch, signal);
    const stream = pacedStream(write);
    if (command.output.latest) stream.add(command.output.latest);
    command.onOutput = stream.add;
    let move = (): void => {};
    const moved = new Promise<'background'>((resolve) => {
      move = () => resolve('background');
    });
    if (!staysInFront) this.#movers.add(move);
    this.#listener.onForegroundChange();
    try {
      const wait = () => firstOf(Promise.race([command.ended, moved]), timeoutSeconds, signal);
      let outcome = await wait();
      while (outcome === 'timeout' && command.stay?.wasHeldUp()) outcome = await wait();
      const afterSeconds = outcome === 'timeout' && outlasts ? timeoutSeconds : undefined;
      if (outcome === 'background' || afterSeconds)
        return {
          outcome: 'background',
          job: this.#adopt(launch, command),
          output: command.output.take(),
          afterSeconds,
        };
      this.#movers.delete(move);
      if (typeof outcome === 'string') await command.stop();
      command.discardOutput();
      const output = command.output.take();
      return typeof outcome === 'string'
        ? { outcome, output }
        : { outcome: 'exited', status: outcome, output };
    } finally {
      command.onOutput = undefined;
      stream.close();
      this.#movers.delete(move);
      this.#listener.onForegroundChange();
    }
  }

  async startInBackground(launch: Launch, signal: AbortSignal): Promise<Job> {
    return this.#adopt(launch, await this.#start(launch, signal));
  }

  /** The background jobs, running or not, oldest first. */
  list(): readonly Job[] {
    return this.#jobs;
  }

  find(id: number): Job {
    const job = this.#jobs[id - 1];
    if (job) return job;
    const ids = this.#jobs.map((known) => known.id).join(', ');
    throw new KiwiError(`There is no job ${id}. ${ids ? `The jobs are: ${ids}.` : 'None has been started.'}`);
  }

  /** Ends every process. */
  async close(): Promise<void> {
    this.#closed = true;
    await endFamilies(this.#families.splice(0));
    this.sandbox.close();
  }

  async #start(launch: Launch, signal: AbortSignal): Promise<Command> {
    const { argv, label, confinement, env, cwd = this.#dirs.cwd } = launch;
    if (argv.some((word) => word.includes('\0')))
      throw new KiwiError(
        'A command cannot hold a NUL character. Spell it as an escape, as in printf "\\0".',
      );
    if ([label, ...argv].some((word) => Buffer.byteLength(word) > MAX_COMMAND_BYTES))
      throw new KiwiError('The command is longer than 100 KB. Put its text in a file, and name that.');
    const confined = await this.sandbox.confine(confinement, argv, cwd, { ...commandEnvironment(), ...env });
    signal.throwIfAborted();
    if (this.#closed) throw new KiwiError('Not run: Kiwi is exiting.');
    const command = new Command(confined, cwd);
    this.#families.push(command.family);
    // bubblewrap gives up if a socket closes as it is about to be covered. Nothing has run then.
    const neverBegan = (await firstOf(command.entered, ENTRY_SECONDS, signal)) === false;
    const lostSocket = neverBegan && confined.sockets?.some((path) => !existsSync(path));
    return lostSocket ? this.#start(launch, signal) : command;
  }

  #adopt({ label }: Launch, command: Command): Job {
    const listener = this.#listener;
    if (command.stay) command.stay.inBackground = true;
    const job = new Job(this.#jobs.length + 1, label, command, (news) => {
      if (!this.#closed) listener.onEnd(news);
    });
    this.#jobs.push(job);
    return job;
  }
}
