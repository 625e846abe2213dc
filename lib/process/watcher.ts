// Kiwi cannot clean up after `kill -9`, so a small shell does it: it waits for Kiwi's end of a pipe to close.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';

/**
 * The name of a variable in every child's environment. On Linux it finds descendants that left their process
 * group. It differs for each Kiwi, so that the children of a nested one carry both.
 */
export const MARK = `KIWI_CHILD_${randomBytes(6).toString('hex')}`;

// Each line that it reads is the whole list of process groups.
const SCRIPT = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
signal() {
  found=1
  for group in $groups; do kill -s "$1" -- "-$group" && found=0; done
  for file in $(grep -lszF "${MARK}=" /proc/[0-9]*/environ); do
    pid=\${file#/proc/}
    kill -s "$1" "\${pid%/environ}" && found=0
  done
  return $found
}
signal TERM && sleep 1 && signal KILL`;

const groups = new Set<number>();
let pipe: Socket | undefined;

function startWatcher(): Socket {
  const watcher = spawn('/bin/sh', ['-c', SCRIPT, 'kiwi-watcher'], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const socket = watcher.stdin as Socket;
  // The next change starts another.
  const lose = (): void => {
    if (pipe === socket) pipe = undefined;
  };
  watcher.on('error', lose).on('exit', lose).unref();
  return socket.on('error', lose).unref();
}

function tellWatcher(): void {
  pipe ??= startWatcher();
  pipe.write(`${[...groups].join(' ')}\n`);
}

export function watchGroup(group: number): void {
  groups.add(group);
  tellWatcher();
}

/** Whether the group had a process to signal. An empty one is forgotten for good, as its number can be reused. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  if (!groups.has(group)) return false;
  if (signalProcess(-group, signal)) return true;
  groups.delete(group);
  tellWatcher();
  return false;
}

/** False if it has gone, or runs as another user. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
