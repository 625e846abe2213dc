import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode, UsageError } from '../base/errors.ts';
import { textOrNothing } from '../base/files.ts';
import { socketPath } from '../base/folders.ts';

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
  const stat = textOrNothing(`/proc/${pid}/stat`);
  const [state, ...fields] = stat.replace(/^.*\) /s, '').split(' ');
  return state === 'Z' ? 'ended' : (fields[18] ?? '0');
}

const claimsOn = (path: string): string[] =>
  readdirSync(dirname(path)).flatMap((name) => name.split(`${basename(path)}.lock.`).slice(1));

/** The process that has the log at `path` open, if one does. */
export function holderOf(path: string): number | undefined {
  const holder = claimsOn(path).find(isRunning);
  return holder === undefined ? undefined : Number.parseInt(holder, 10);
}

function taken(path: string, pid: number): UsageError {
  const id = basename(path, '.jsonl');
  // `kiwi -p` has no socket.
  const advice = existsSync(socketPath(`${pid}.sock`))
    ? `Join it with \`kiwi attach ${id}\`, or end it with \`kiwi send --id ${id} /stop\`.`
    : `That one cannot be joined, as it is a \`kiwi -p\` run. Wait for its end, or stop it with \`kill ${pid}\`.`;
  return new UsageError(`Conversation ${id} is open in another Kiwi (process ${pid}). ${advice}`);
}

/**
 * Makes this process the only writer of the log at `path`, and returns how to let go. Each claimant leaves a
 * file of its own and then looks for others, so that of two racing at most one wins, and a dead one's claim
 * can be removed without a race.
 */
export function lockLog(path: string): () => void {
  const prefix = `${basename(path)}.lock.`;
  const own = join(dirname(path), prefix + thisProcess());
  const release = (): void => rmSync(own, { force: true });
  try {
    writeFileSync(own, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw hasCode(error, 'EEXIST') ? taken(path, process.pid) : error;
  }
  for (const holder of claimsOn(path)) {
    if (holder === thisProcess()) continue;
    if (isRunning(holder)) {
      release();
      throw taken(path, Number.parseInt(holder, 10));
    }
    rmSync(join(dirname(path), prefix + holder), { force: true });
  }
  return release;
}
