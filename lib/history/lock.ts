import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode, UsageError } from '../base/errors.ts';

/** A name for this process that `isRunning` knows. */
export const thisProcess = (): string => `${process.pid}.${startTime(process.pid)}`;

/** Where /proc exists, a reused pid does not count. */
export function isRunning(name: string): boolean {
  const pid = Number.parseInt(name, 10);
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (hasCode(error, 'ESRCH')) return false;
  }
  return name === `${pid}.${startTime(pid)}`;
}

function startTime(pid: number): string {
  try {
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? 'ended' : (fields[18] ?? '0');
  } catch {
    return '0';
  }
}

/**
 * Makes this process the only writer of the log at `path`, and returns how to let go. Each claimant leaves a
 * file of its own and then looks for others, so that of two racing at most one wins, and a dead one's claim
 * can be removed without a race.
 */
export function lockLog(path: string): () => void {
  const prefix = `${basename(path)}.lock.`;
  const own = join(dirname(path), prefix + thisProcess());
  const taken = (pid: number): UsageError =>
    new UsageError(
      `Conversation ${basename(path, '.jsonl')} is open in another Kiwi (process ${pid}). Join it with \`kiwi attach\`, or close that one.`,
    );
  const release = (): void => rmSync(own, { force: true });
  try {
    writeFileSync(own, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw hasCode(error, 'EEXIST') ? taken(process.pid) : error;
  }
  for (const name of readdirSync(dirname(path))) {
    if (!name.startsWith(prefix) || name === basename(own)) continue;
    const holder = name.slice(prefix.length);
    if (isRunning(holder)) {
      release();
      throw taken(Number.parseInt(holder, 10));
    }
    rmSync(join(dirname(path), name), { force: true });
  }
  return release;
}
