import { once } from 'node:events';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { messageOf } from '../../base/errors.ts';
import { absolutePath, type ProjectDirs } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import { childEnvironment, type Exit, startChild } from '../../process/child.ts';
import type { LocalServer } from '../entry.ts';

/** A server gets these and its own `env`, so that a token meant for one program does not reach them all. */
const INHERITED = /^(HOME|LOGNAME|PATH|SHELL|TERM|USER|LANG|LC_\w+|TMPDIR|TZ|(HTTPS?|NO)_PROXY)$/i;
const DRAIN_MS = 200;

export interface LocalProcess {
  transport: Transport;
  stop(): Promise<void>;
}

interface Listener {
  onLog(text: string): void;
  /** With a clause about the server. */
  onExit(reason: string): void;
}

function describe({ code, signal, error }: Exit): string {
  if (error) return error.message.replace(/\.$/, '');
  return signal ? `it was ended by ${signal}` : `it exited with status ${code}`;
}

function readMessages(transport: Transport, listener: Listener): (chunk: Buffer) => void {
  const buffer = new ReadBuffer();
  return (chunk) => {
    try {
      buffer.append(chunk);
    } catch {
      listener.onExit('it sent a message of over 10 MB');
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch (error) {
        listener.onLog(`A line on stdout is not MCP: ${oneLine(messageOf(error), 200)}\n`);
      }
    }
  };
}

/** The SDK's own stdio transport leaves the server running when Kiwi is killed. */
export function startLocal(
  { command, args, env, cwd }: LocalServer,
  dirs: ProjectDirs,
  listener: Listener,
): LocalProcess {
  const inherited = Object.entries(childEnvironment()).filter(([name]) => INHERITED.test(name));
  const fromHome = (word: string): string => (/^~(\/|$)/.test(word) ? absolutePath(dirs, word) : word);
  const child = startChild(fromHome(command), args.map(fromHome), {
    cwd: absolutePath(dirs, cwd ?? '.'),
    env: { ...Object.fromEntries(inherited), CLAUDE_PROJECT_DIR: dirs.project, ...env },
  });
  const { stdin, stdout, stderr } = child.process;
  const transport: Transport = {
    start: async () => {},
    send: async (message) => void stdin.write(serializeMessage(message)),
    close: async () => transport.onclose?.(),
  };
  stdout.on('data', readMessages(transport, listener));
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
    transport,
    async stop() {
      stdin.end();
      await child.end();
      stdout.destroy();
      stderr.destroy();
    },
  };
}
