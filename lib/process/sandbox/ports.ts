import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';

const LISTEN = '0A';

/** The TCP ports that are listened on in this process's network. */
export function listeningPorts(): number[] {
  const rows = ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(existsSync)
    .flatMap((table) => readFileSync(table, 'latin1').split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((columns) => columns[3] === LISTEN);
  return [...new Set(rows.map(([, local = '']) => Number.parseInt(local.slice(-4), 16)))];
}

/** For `net.connect`. A server on this machine may listen on either of its two addresses. */
export const LOOPBACK = {
  host: 'localhost',
  autoSelectFamily: true,
  lookup: (
    _host: string,
    _options: unknown,
    done: (error: null, all: { address: string; family: number }[]) => void,
  ) =>
    process.nextTick(done, null, [
      { address: '127.0.0.1', family: 4 },
      { address: '::1', family: 6 },
    ]),
};

/** Joins two connections. One side may finish sending while the other goes on. */
export function splice(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    from
      .on('error', () => to.destroy())
      .on('close', () => to.end())
      .pipe(to);
  }
}
