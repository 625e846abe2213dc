// The way to start a program so that it holds no key, cannot open the user's terminal, and ends with Kiwi.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { hasCode, KiwiError } from '../base/errors.ts';
import { KEY_NAMES, secretValues } from '../config/credentials.ts';
import { endFamilies, type Family } from './family.ts';
import { MARK, signalGroup, watchGroup } from './watcher.ts';

export interface ChildOptions {
  cwd?: string;
  /** The whole environment. By default `childEnvironment()`. */
  env?: NodeJS.ProcessEnv;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why it never started. */
  error?: KiwiError;
}

export interface Child {
  /** With three pipes. Read both outputs, or it blocks. */
  process: ChildProcessWithoutNullStreams;
  family: Family;
  /** Never rejects. */
  exited: Promise<Exit>;
  /** Ends it and its descendants: SIGTERM, then SIGKILL for what is left a second later. */
  end(): Promise<void>;
}

/** Kiwi's own environment without the model and search keys, whatever variable holds one. */
export function childEnvironment(): NodeJS.ProcessEnv {
  const secrets = new Set<unknown>(secretValues());
  const names = new Set<string>(KEY_NAMES);
  const entries = Object.entries(process.env);
  return Object.fromEntries(entries.filter(([name, value]) => !names.has(name) && !secrets.has(value)));
}

let started = 0;

/** Starts a program in a session of its own. However Kiwi ends, it and its descendants end too. */
export function startChild(program: string, args: string[], options: ChildOptions = {}): Child {
  const mark = String(++started);
  const env = { ...(options.env ?? childEnvironment()), [MARK]: mark };
  const child = spawn(program, args, { cwd: options.cwd, env, detached: true });
  const family = { group: child.pid, mark };
  if (child.pid) watchGroup(child.pid);
  const exited = new Promise<Exit>((resolve) => {
    child.on('error', (error) =>
      resolve({ code: null, signal: null, error: notStarted(program, options, error) }),
    );
    child.on('exit', (code, signal) => {
      if (child.pid) forgetOnceEmpty(child.pid);
      resolve({ code, signal });
    });
  });
  // Node makes no pipes when it has run out of file descriptors.
  if (!child.stdin) throw new KiwiError(`${program} could not start: too many files are open.`);
  // A child that has exited makes writes fail, and `exited` tells of that.
  child.stdin.on('error', () => {});
  return { process: child, family, exited, end: () => endFamilies([family]) };
}

function notStarted(program: string, { cwd }: ChildOptions, error: Error): KiwiError {
  if (cwd && !existsSync(cwd)) return new KiwiError(`${program} could not start: the folder ${cwd} is gone.`);
  if (hasCode(error, 'ENOENT'))
    return new KiwiError(`${program} was not found. Install it, or put it on PATH.`);
  return new KiwiError(`${program} could not start: ${error.message}`);
}

function forgetOnceEmpty(group: number): void {
  if (signalGroup(group, 0)) setTimeout(forgetOnceEmpty, 1000, group).unref();
}
