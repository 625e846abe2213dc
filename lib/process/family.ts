import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { textOrNothing } from '../base/files.ts';
import { MARK, signalGroup, signalProcess } from './watcher.ts';

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 1000;

/** What is needed to end a child's descendants, also long after it has exited. */
export interface Family {
  group: number | undefined;
  mark: string;
}

/** SIGTERM, then SIGKILL for what is left a second later. Resolves once they have gone, or cannot be ended. */
export async function endFamilies(families: Family[]): Promise<void> {
  if (!families.length) return;
  const signalGroups = (signal: NodeJS.Signals | 0): boolean =>
    families.filter(({ group }) => group && signalGroup(group, signal)).length > 0;

  let members = membersOf(families);
  signalGroups('SIGTERM');
  // Some programs take a second SIGTERM as an order to skip their clean-up.
  for (const { pid, inGroup } of members ?? []) if (!inGroup) signalProcess(pid, 'SIGTERM');

  const killAt = Date.now() + GRACE_MS;
  while ((members ? members.length : signalGroups(0)) && Date.now() < killAt + GRACE_MS) {
    if (Date.now() >= killAt) {
      signalGroups('SIGKILL');
      for (const { pid } of members ?? []) signalProcess(pid, 'SIGKILL');
    }
    await delay(15);
    members = membersOf(families);
  }
  signalGroups('SIGKILL');
}

/** The living processes of these families. Undefined where there is no /proc to tell. */
function membersOf(families: Family[]): { pid: number; inGroup: boolean }[] | undefined {
  if (process.platform !== 'linux') return undefined;
  const groups = new Set(families.map(({ group }) => group));
  const marks = new Set<unknown>(families.map(({ mark }) => mark));
  const markPattern = new RegExp(`${MARK}=(\\d+)`);
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.flatMap((pid) => {
    const stat = readProc(pid, 'stat');
    const [state, , group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    // A zombie holds nothing, once its other threads have gone too.
    if (!state || (state === 'Z' && Number(rest[14]) <= 1)) return [];
    const inGroup = groups.has(Number(group)) && signalGroup(Number(group), 0);
    return inGroup || marks.has(markPattern.exec(readProc(pid, 'environ'))?.[1]) ? [{ pid, inGroup }] : [];
  });
}

/** Empty if the process has gone, or is another user's. */
const readProc = (pid: number, file: string): string => textOrNothing(`/proc/${pid}/${file}`);
