// An outside agent's process, and what to say when it fails.
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { KiwiError } from '../base/errors.ts';
import { oneLine, tail } from '../base/text/clip.ts';
import { jsonIn } from '../base/text/json.ts';
import { fenced, inlineCode } from '../base/text/markdown.ts';
import type { AcpCommand, Habits } from '../config/outside-agents.ts';
import { type Child, startChild } from '../process/child.ts';
import { agentEnvironment } from '../process/environment.ts';

const STDERR_KEPT = 800;
/** Its last words may still be in the pipe when it is seen to have exited. */
const DRAIN_MS = 200;

function messageIn(line: string): AnyMessage | undefined {
  const message = jsonIn(line);
  return message?.jsonrpc === '2.0' ? message : undefined;
}

export class AgentProcess {
  readonly stream: Stream;
  /** Why it has gone. Never rejects. */
  readonly gone: Promise<KiwiError>;
  heardAt = Date.now();
  private readonly child: Child;
  private stderr = '';

  constructor(
    { command, args = [], env }: AcpCommand,
    private readonly habits: Habits,
    cwd: string,
    private readonly warn: (warning: string) => void,
  ) {
    this.child = startChild(command, args, { cwd, env: { ...agentEnvironment(), ...habits.env, ...env } });
    const { stdin, stdout, stderr } = this.child.process;
    stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = tail(this.stderr + text, STDERR_KEPT);
    });
    this.stream = {
      readable: Readable.toWeb(Readable.from(this.messages(stdout))) as Stream['readable'],
      writable: new WritableStream({ write: (message) => void stdin.write(`${JSON.stringify(message)}\n`) }),
    };
    this.gone = this.child.exited.then(async ({ code, signal, error }) => {
      await new Promise((resolve) => setTimeout(resolve, DRAIN_MS));
      return error ?? this.failure(`ended ${signal ? `on ${signal}` : `with exit code ${code}`}`);
    });
  }

  /** `what` completes "Codex …". */
  failure(what: string): KiwiError {
    const said = this.stderr.trim() && ` Its last output:\n${fenced(this.stderr.trim())}`;
    return new KiwiError(`${this.habits.title} ${what}. The next prompt starts it again.${said}`);
  }

  end(): Promise<void> {
    this.child.process.stdin.end();
    return this.child.end();
  }

  /** The SDK's own reader would answer junk with errors, and tell nobody. */
  private async *messages(stdout: Readable): AsyncGenerator<AnyMessage> {
    let hasWarned = false;
    for await (const line of createInterface({ input: stdout, crlfDelay: Infinity })) {
      const message = messageIn(line);
      this.heardAt = Date.now();
      if (message) yield message;
      else if (line.trim() && !hasWarned) {
        hasWarned = true;
        this.warn(
          `${this.habits.title} printed what is no part of the protocol. Kiwi skips such lines: ${inlineCode(oneLine(line, 200))}`,
        );
      }
    }
  }
}
