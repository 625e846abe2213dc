import { spawn } from 'node:child_process';
import { KiwiError, messageOf } from '../../errors.ts';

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
export function readRecords(
  { file, args, cwd, input, signal }: Program,
  separator: string,
  take: (records: Buffer) => boolean,
): Promise<{ status: number; complaint: string }> {
  return new Promise((resolve, reject) => {
    // Enough to find the user's global git ignore file, and no key.
    const { HOME, XDG_CONFIG_HOME } = process.env;
    const child = spawn(file, args, { cwd, signal, env: { HOME, XDG_CONFIG_HOME } });
    let pending: Buffer[] = [];
    let complaint = '';
    child.on('error', (error) =>
      reject(new KiwiError(signal.aborted ? 'Interrupted.' : `Cannot run ${file}: ${messageOf(error)}`)),
    );
    child.on('close', (status) => resolve({ status: status ?? 2, complaint: complaint.trim() }));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      if (complaint.length < MAX_COMPLAINT) complaint += text;
    });
    // The program may stop reading early; its status says why.
    child.stdin.on('error', () => {}).end(input);

    const stop = (): void => {
      child.stdout.destroy();
      child.kill();
    };
    child.stdout.on('data', (chunk: Buffer) => {
      const end = chunk.lastIndexOf(separator) + 1;
      if (end === 0) return void pending.push(chunk);
      const records = Buffer.concat([...pending, chunk.subarray(0, end)]);
      pending = [chunk.subarray(end)];
      try {
        if (take(records)) return;
        resolve({ status: 0, complaint: '' });
      } catch (error) {
        reject(error);
      }
      stop();
    });
  });
}
