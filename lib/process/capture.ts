import { KiwiError } from '../base/errors.ts';
import { type ChildOptions, startChild } from './child.ts';

const MAX_BYTES = 32 * 1024 * 1024;
const TIMEOUT_SECONDS = 60;

export interface Captured {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Runs a program whose output Kiwi itself reads. A KiwiError says that it is missing, too slow or too talkative. */
export async function capture(
  program: string,
  args: string[],
  options: ChildOptions & { input?: string | Buffer; signal?: AbortSignal } = {},
): Promise<Captured> {
  const { signal } = options;
  signal?.throwIfAborted();
  const child = startChild(program, args, options);
  let failure: unknown;
  const giveUp = (reason: unknown): void => {
    if (failure) return;
    failure = reason;
    void child.end();
  };
  const collect = async (stream: AsyncIterable<Buffer>): Promise<Buffer> => {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of stream) {
      size += chunk.length;
      if (size <= MAX_BYTES) chunks.push(chunk);
      else giveUp(new KiwiError(`${program} printed more than 32 MB. Ask for less, such as one path.`));
    }
    return Buffer.concat(chunks);
  };
  const onAbort = (): void => giveUp(signal?.reason);
  const tooSlow = (): void => giveUp(new KiwiError(`${program} did not finish in ${TIMEOUT_SECONDS} s.`));
  const timer = setTimeout(tooSlow, TIMEOUT_SECONDS * 1000);
  signal?.addEventListener('abort', onAbort);
  try {
    child.process.stdin.end(options.input);
    const outputs = Promise.all([collect(child.process.stdout), collect(child.process.stderr)]);
    const [{ code, error }, [stdout, stderr]] = await Promise.all([child.exited, outputs]);
    if (error || failure) throw error ?? failure;
    return { code, stdout, stderr: stderr.toString().trim() };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  }
}
