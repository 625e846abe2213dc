// Kiwi's end of keeper-main.ts.
import { type ChildProcess, spawn } from 'node:child_process';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { hasCode, KiwiError } from '../../base/errors.ts';
import { packageRoot } from '../../package.ts';
import { type Cache, WORK } from './caches.ts';
import type { FromKeeper, ToKeeper } from './keeper-main.ts';

/** It is root in a user namespace of its own, which lets it mount the caches there, and gives it nothing outside. */
const NAMESPACES =
  '--dev-bind / / --unshare-user --uid 0 --gid 0 --cap-add ALL --unshare-net --chdir /'.split(' ');

export class Keeper {
  /** Rejects with why it could not start. */
  readonly started: Promise<void>;
  /** The ports of servers in the sandbox that this machine's programs can reach. */
  readonly published = new Set<number>();
  alive = true;
  readonly #child: ChildProcess;
  #pid = 0;
  #listening: number[] = [];
  readonly #doors = new Map<number, Server>();
  readonly #awaited = new Map<number, (server?: Server) => void>();

  /** `onTaken` hears of a server in the sandbox whose port is in use outside. */
  constructor(
    caches: Cache[],
    path: string,
    private readonly onTaken: (port: number) => void,
  ) {
    const program = [process.execPath, join(packageRoot, 'dist', 'sandbox-keeper.cjs')];
    const child = spawn('bwrap', [...NAMESPACES, ...program, WORK, ...caches.map(({ store }) => store)], {
      cwd: '/',
      env: { PATH: path },
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.#child = child;
    this.started = new Promise((resolve, reject) => {
      let said = '';
      child.stderr?.on('data', (chunk) => {
        said += chunk;
      });
      const lose = (why: string): void => {
        this.close();
        reject(new KiwiError(why));
      };
      child.on('error', (error) =>
        lose(hasCode(error, 'ENOENT') ? 'bubblewrap (bwrap) was not found' : error.message),
      );
      child.on('close', (code) => lose(said.trim() || `bubblewrap ended with exit code ${code}`));
      child.on('message', (message: FromKeeper, handle) => {
        if ('door' in message) this.#awaited.get(message.door)?.(handle as Server | undefined);
        else if ('listening' in message) this.#publish(message.listening);
        else {
          this.#pid = message.pid;
          resolve();
        }
      });
    });
  }

  /** The words that put a command in its namespaces. */
  get entrance(): string[] {
    return [
      'nsenter',
      '--target',
      String(this.#pid),
      '--user',
      '--mount',
      '--net',
      '--preserve-credentials',
      '--',
    ];
  }

  get doors(): number[] {
    return [...this.#doors.keys()];
  }

  /** Listens inside the sandbox, on any port if `port` is 0. Undefined if the port is taken there. */
  async openDoor(port: number, onConnection: (socket: Socket) => void): Promise<number | undefined> {
    if (this.#awaited.has(port) || !this.alive) return undefined;
    const server = await new Promise<Server | undefined>((resolve) => {
      this.#awaited.set(port, resolve);
      this.#send({ door: port });
    });
    this.#awaited.delete(port);
    if (!server) return undefined;
    const opened = (server.address() as AddressInfo).port;
    this.#doors.set(opened, server.on('connection', onConnection).unref());
    return opened;
  }

  closeDoor(port: number): void {
    this.#doors.get(port)?.close();
    this.#doors.delete(port);
  }

  close(): void {
    this.alive = false;
    for (const port of this.doors) this.closeDoor(port);
    for (const resolve of this.#awaited.values()) resolve();
    if (this.#child.connected) this.#child.disconnect();
  }

  #send(message: ToKeeper, server?: Server): void {
    this.#child.send(message, server, () => server?.close());
  }

  #publish(listening: number[]): void {
    const servers = listening.filter((port) => !this.#doors.has(port) && !this.#awaited.has(port));
    for (const port of this.published) if (!servers.includes(port)) this.published.delete(port);
    for (const port of servers.filter((each) => !this.#listening.includes(each))) {
      const server = createServer().on('error', () => this.onTaken(port));
      server.listen(port, '127.0.0.1', () => {
        if (!this.#listening.includes(port)) return void server.close();
        this.published.add(port);
        this.#send({ publish: port }, server);
      });
    }
    this.#listening = servers;
  }
}
