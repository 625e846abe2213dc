// One hook's process.
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { redactKeys } from '../../config/credentials.ts';
import type { Hook } from '../../config/hooks.ts';
import { childEnvironment, startChild } from '../../process/child.ts';

export type Ran = { code: number | null; stdout: string; stderr: string } | { failure: string };

export interface HookRun {
  payload: object;
  cwd: string;
  variables: Record<string, string>;
  signal: AbortSignal;
}

/** Node's pipes are sockets, on which scripts cannot open /dev/stdin or /dev/stderr. `cat` gives them real ones. */
const WRAPPER = 'exec < <(exec cat 2>/dev/null) 2> >(exec cat >&2 2>/dev/null); exec "$@"';
const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
/** How long output may take after the exit. A child that the hook left running may hold it open for ever. */
const DRAIN_MS = { succeeded: 100, failed: 2000 };

function collect(stream: Readable): { text(): string; closed: Promise<unknown> } {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_OUTPUT_BYTES) chunks.push(chunk);
  });
  return {
    text: () => redactKeys(new TextDecoder().decode(Buffer.concat(chunks))).trim(),
    closed: new Promise((resolve) => stream.on('close', resolve)),
  };
}

function argvOf({ command, args }: Hook, variables: Record<string, string>): string[] {
  if (!args) return ['bash', '-c', command];
  return [command, ...args].map((word) =>
    word.replace(/\$\{(\w+)\}/g, (whole, name) => variables[name] ?? whole),
  );
}

/** Rejects only when `signal` aborts, and has then ended the hook and all that it started. */
export async function runHook(hook: Hook, { payload, cwd, variables, signal }: HookRun): Promise<Ran> {
  signal.throwIfAborted();
  const env = { ...childEnvironment(), ...variables };
  // With a socket for its input, bash would take itself for a remote shell and read .bashrc.
  const child = startChild('bash', ['--norc', '-c', WRAPPER, 'kiwi', ...argvOf(hook, variables)], {
    cwd,
    env,
  });
  const [stdout, stderr] = [collect(child.process.stdout), collect(child.process.stderr)];
  child.process.stdin.end(`${JSON.stringify(payload)}\n`);

  let ending: Promise<void> | undefined;
  const end = (): void => {
    ending ??= child.end();
  };
  const timer = setTimeout(end, hook.timeout * 1000);
  signal.addEventListener('abort', end);
  const { code, error } = await child.exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', end);
  if (error) return { failure: `could not run: ${error.message}` };
  if (ending) {
    await ending;
    signal.throwIfAborted();
    return { failure: `did not finish in ${hook.timeout} s, and was ended` };
  }
  await Promise.race([
    Promise.all([stdout.closed, stderr.closed]),
    // The immediate lets output that has arrived be read first, however late the timer fires.
    delay(code === 0 ? DRAIN_MS.succeeded : DRAIN_MS.failed, undefined, { ref: false }).then(
      () => new Promise(setImmediate),
    ),
  ]);
  return { code, stdout: stdout.text(), stderr: stderr.text() };
}
