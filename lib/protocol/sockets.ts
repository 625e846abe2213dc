import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';

const MAX_PATH_BYTES = 103;

/** The system cuts a longer socket path without a word, so such a socket is named from inside its folder. */
function byShortName<T>(path: string, use: (name: string) => T): T {
  if (Buffer.byteLength(path) <= MAX_PATH_BYTES) return use(path);
  const before = process.cwd();
  process.chdir(dirname(path));
  try {
    return use(`./${basename(path)}`);
  } finally {
    process.chdir(before);
  }
}

export async function dial(path: string): Promise<Socket> {
  const socket = byShortName(path, (name) => connect({ path: name }));
  await once(socket, 'connect');
  return socket;
}

/** Listens where only this user can connect. The function that it returns hangs up on everyone. */
export async function listenPrivately(path: string, accept: (socket: Socket) => void): Promise<() => void> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  chmodSync(dirname(path), 0o700);
  rmSync(path, { force: true });
  const peers = new Set<Socket>();
  const server = createServer((socket) => {
    peers.add(socket.once('close', () => peers.delete(socket)));
    accept(socket);
  });
  byShortName(path, (name) => server.listen({ path: name }));
  await once(server, 'listening');
  chmodSync(path, 0o600);
  // A connection that could not be accepted is that peer's failure.
  server.on('error', () => {});
  return () => {
    server.close();
    rmSync(path, { force: true });
    for (const socket of peers) socket.destroy();
  };
}

export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}
