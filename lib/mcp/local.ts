import { once } from 'node:events';
import { absolutePath, type ProjectDirs } from '../base/project-dirs.ts';
import { childEnvironment, type Exit, startChild } from '../process/child.ts';
import type { LocalServer } from './config.ts';

/** A server gets these and its own `env`, so that a token meant for one program does not reach them all. */
const INHERITED = /^(HOME|LOGNAME|PATH|SHELL|TERM|USER|LANG|LC_\w+|TMPDIR|TZ|(HTTPS?|NO)_PROXY)$/i;
const DRAIN_MS = 200;

export interface LocalProcess {
  write(text: string): void;
  stop(): Promise<void>;
}

interface Listener {
  onOutput(chunk: Buffer): void;
  onLog(text: string): void;
  /** With a clause about the server. */
  onExit(reason: string): void;
}

function describe({ code, signal, error }: Exit): string {
  if (error) return error.message.replace(/\.$/, '');
  return signal ? `it was ended by ${signal}` : `it exited with status ${code}`;
}

export function startLocal(
  { command, args, env, cwd }: LocalServer,
  dirs: ProjectDirs,
  listener: Listener,
): LocalProcess {
  const inherited = Object.entries(childEnvironment()).filter(([name]) => INHERITED.test(name));
  const fromHome = (word: string): string => (/^~(\/|$)/.test(word) ? absolutePath(dirs, word) : word);
  const child = startChild(fromHome(command), args.map(fromHome), {
    cwd: absolutePath(dirs, cwd ?? '.'),
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const { stdin, stdout, stderr } = child.process;
  stdout.on('data', listener.onOutput);
  stderr.setEncoding('utf8').on('data', listener.onLog);
  void child.exited.then(async (exit) => {
    // Its last answer and its last words may still be in the pipes, which a child of its own can hold open.
    if (!stdout.closed || !stderr.closed)
      await once(child.process, 'close', { signal: AbortSignal.timeout(DRAIN_MS) }).catch(() => {});
    const hint =
      exit.error && /\s/.test(command) ? '. "command" is the program alone, and "args" the rest' : '';
    listener.onExit(describe(exit) + hint);
  });
  return {
    write: (text) => void stdin.write(text),
    async stop() {
      stdin.end();
      await child.end();
      stdout.destroy();
      stderr.destroy();
    },
  };
}
