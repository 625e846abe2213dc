import { spawn } from 'node:child_process';
import { KiwiError, messageOf } from '../../base/errors.ts';

export interface Program {
  file: string;
  args: string[];
  cwd: string;
  input?: string;
  signal: AbortSignal;
}

const MAX_COMPLAINT = 4000;

/**
 * Runs a search program, and hands its output to `take` in pieces that end with `separator`. When `take`
 * returns false the program is stopped, and `status` is 0.
 */
export async function readRecords(
  { file, args, cwd, input, signal }: Program,
  separator: string,
  take: (records: Buffer) => boolean | Promise<boolean>,
): Promise<{ status: number; complaint: string }> {
  // Enough to find the user's global git ignore file, and no key.
  const { HOME, XDG_CONFIG_HOME } = process.env;
  const child = spawn(file, args, { cwd, signal, env: { HOME, XDG_CONFIG_HOME } });
  const ended = new Promise<number | Error>((resolve) => {
    child.on('error', resolve).on('close', (status) => resolve(status ?? 2));
  });
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    if (complaint.length < MAX_COMPLAINT) complaint += text;
  });
  // The program may stop reading early; its status says why.
  child.stdin.on('error', () => {}).end(input);

  try {
    let pending: Buffer[] = [];
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      const end = chunk.lastIndexOf(separator) + 1;
      if (end > 0) {
        const records = Buffer.concat([...pending, chunk.subarray(0, end)]);
        if (!(await take(records))) return { status: 0, complaint: '' };
        pending = [];
      }
      pending.push(chunk.subarray(end));
    }
    const status = await ended;
    if (typeof status === 'number') return { status, complaint: complaint.trim() };
    throw new KiwiError(signal.aborted ? 'Interrupted.' : `Cannot run ${file}: ${messageOf(status)}`);
  } finally {
    child.kill();
  }
}
