// A process of its own, inside the namespaces that all of a conversation's commands join. It keeps them alive, and
// opens the only doors in their network. A listening socket stays in the network where it was made, so it passes
// such sockets to Kiwi for the way out, and takes them from Kiwi for the way in.
import { spawnSync } from 'node:child_process';
import { chmod } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { textOrNothing } from '../../base/files.ts';
import { LOOPBACK, listeningPorts, splice } from './ports.ts';

/** `door` asks for a socket that listens inside. `publish` comes with one that listens outside. */
export type ToKeeper = { door: number } | { publish: number };
/** A `door` comes with its socket, unless the port is taken. */
export type FromKeeper = { pid: number } | { door: number } | { listening: number[] };

const POLL_MS = 200;
const published = new Map<number, Server>();
const send = (message: FromKeeper, server?: Server): unknown =>
  process.send?.(message, server, () => server?.close());

function mountCache(store: string, work: string): void {
  const mount = (...args: string[]): boolean =>
    spawnSync('mount', ['-n', ...args, 'merged'], { cwd: store }).status === 0;
  // Before Linux 5.11, and on some file systems, there is no overlay: the cache then starts empty.
  if (!mount('-t', 'overlay', '-o', `lowerdir=lower,upperdir=upper,workdir=${work},userxattr`, 'overlay'))
    mount('--bind', 'upper');
  // The kernel closes this folder to everyone, which would stop the user's `rm -r`.
  chmod(join(store, work, 'work'), 0o700, () => {});
}

let reported = '';

function report(): void {
  // The full table is slow to read, and mostly the proxy's is the only socket.
  const inUse = ['sockstat', 'sockstat6'].map(socketsInUse).reduce((a, b) => a + b);
  const listening = inUse > 1 ? listeningPorts().sort() : [];
  for (const [port, server] of published) {
    if (!listening.includes(port) && published.delete(port)) server.close();
  }
  if (listening.join() !== reported) send({ listening });
  reported = listening.join();
}

/** IPv6 has no table where it is switched off. */
function socketsInUse(table: string): number {
  return Number(/^TCP6?: inuse (\d+)/m.exec(textOrNothing(`/proc/net/${table}`))?.[1] ?? 0);
}

process.on('disconnect', () => process.exit());
process.on('message', (message: ToKeeper, handle) => {
  if ('door' in message) {
    const server = createServer().on('error', () => send(message));
    server.listen(message.door, '127.0.0.1', () => send(message, server));
  } else {
    const server = handle as Server;
    published.set(message.publish, server);
    server.on('connection', (socket) => splice(socket, connect({ ...LOOPBACK, port: message.publish })));
  }
});

const [work = '', ...stores] = process.argv.slice(2);
for (const store of stores) mountCache(store, work);
setInterval(report, POLL_MS);
send({ pid: process.pid });
