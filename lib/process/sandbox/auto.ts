// The sandbox of `auto` mode. Its commands share one network, one /tmp and one set of caches.
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import { KiwiError } from '../../base/errors.ts';
import { coversHost, type Endpoint } from '../../base/http/hosts.ts';
import { isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { capture } from '../capture.ts';
import { pathOutside } from '../environment.ts';
import { type Cache, cacheEnvironment, prepareCaches } from './caches.ts';
import { Keeper } from './keeper.ts';
import type { Limits } from './limits.ts';
import { BASE } from './mounts.ts';
import { listeningPorts } from './ports.ts';
import { createProxy, type Gatekeeper, proxyEnvironment, relay } from './proxy.ts';
import { Stay } from './stay.ts';
import { View } from './view.ts';

const CREDENTIALS =
  /^(AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|SECURITY_TOKEN|BEARER_TOKEN\w*|CONTAINER_\w+)|(AZURE|ARM)_\w*(SECRET|PASSWORD|KEY|TOKEN)|GOOGLE_(OAUTH_ACCESS_TOKEN|CREDENTIALS)|CLOUDSDK_AUTH_ACCESS_TOKEN|(GH|GITHUB|GITLAB|VAULT|HCLOUD|DIGITALOCEAN_ACCESS|CLOUDFLARE_API|FLY_API)_TOKEN|SSH_AUTH_SOCK)$/;

/** The keeper is root in its namespace, so a command gets one below it, where it is the user again. */
const AS_USER = ['--unshare-user', '--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];

export class AutoSandbox implements Gatekeeper {
  readonly #caches: Cache[];
  readonly #keeper: Keeper;
  #view: View | undefined;
  #proxyPort = 0;
  /** Oldest first: those that run, and the last to have started, whose children may live on. */
  #stays: Stay[] = [];

  constructor(private readonly dirs: ProjectDirs) {
    if (isInside(realPath(dirs.project), realPath(homedir())))
      throw new KiwiError('the project holds your whole home folder');
    this.#caches = prepareCaches(dirs);
    this.#keeper = new Keeper(this.#caches, pathOutside(dirs.project), (port) =>
      this.#current?.note(
        `Port ${port} is in use outside, so the user's browser cannot reach this server. Pick another.`,
      ),
    );
  }

  get alive(): boolean {
    return this.#keeper.alive;
  }

  /** To be removed when Kiwi exits. */
  get folder(): string | undefined {
    return this.#view?.folder;
  }

  /** Rejects with why commands cannot be confined here. */
  async start(): Promise<void> {
    await this.#keeper.started;
    const proxy = createProxy(this);
    this.#proxyPort = (await this.#keeper.openDoor(0, (socket) => proxy.emit('connection', socket))) ?? 0;
    const [program = '', ...args] = [
      ...this.#entrance,
      '--perms',
      '0000',
      '--tmpfs',
      '/tmp',
      '/bin/sh',
      '-c',
      ':',
    ];
    const { code, stderr } = await capture(program, args, {
      cwd: '/',
      env: { PATH: pathOutside(this.dirs.project) },
    });
    if (code !== 0) throw new KiwiError(stderr || `bubblewrap ended with exit code ${code}`);
    this.#view = new View(this.dirs);
  }

  /** `sockets` are to be hidden, and `words` are the command's own. */
  async enter(
    limits: Limits,
    sockets: string[],
    words: string[],
    env: NodeJS.ProcessEnv,
  ): Promise<{ prefix: string[]; env: NodeJS.ProcessEnv; stay: Stay }> {
    if (!this.#view) throw new KiwiError('Not run: the sandbox has not started.');
    await this.#mirrorLoopback(limits.allowedHosts);
    const prefix = [...this.#entrance, ...this.#view.arguments(limits, this.#caches, sockets, words)];
    const stay = new Stay(limits, this.dirs);
    this.#stays = [...this.#stays.filter(({ isOver }) => !isOver), stay];
    const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !CREDENTIALS.test(name)));
    return {
      prefix,
      stay,
      env: {
        ...kept,
        ...proxyEnvironment(this.#proxyPort, env),
        ...cacheEnvironment(this.dirs),
        TMPDIR: '/tmp',
        XDG_RUNTIME_DIR: '/tmp',
      },
    };
  }

  async permit(endpoint: Endpoint, client: Socket): Promise<void> {
    const stay = this.#current;
    if (!stay) throw new KiwiError('No command is running.');
    const gone = new AbortController();
    const abort = (): void => gone.abort();
    client.once('close', abort);
    await stay.permit(endpoint, gone.signal).finally(() => client.off('close', abort));
  }

  isNamed({ host, port }: Endpoint): boolean {
    return this.#current?.limits.allowedHosts.includes(`${host}:${port}`) ?? false;
  }

  close(): void {
    this.#keeper.close();
  }

  get #entrance(): string[] {
    return [...this.#keeper.entrance, 'bwrap', ...BASE, ...AS_USER];
  }

  /** A connection does not say whose it is. It is taken for the newest running command's. */
  get #current(): Stay | undefined {
    return this.#stays.findLast(({ isOver }) => !isOver) ?? this.#stays.at(-1);
  }

  /** Programs never use a proxy for localhost, so each allowed server of this machine gets its port inside too. */
  async #mirrorLoopback(allowedHosts: readonly string[]): Promise<void> {
    const covers = (rule: string, port: number): boolean => coversHost(rule, { host: 'localhost', port });
    const rules = allowedHosts.filter((rule) => covers(rule, Number(rule.split(':').at(-1))));
    const wanted = (rules.length ? listeningPorts() : []).filter(
      (port) => rules.some((rule) => covers(rule, port)) && !this.#keeper.published.has(port),
    );
    const open = this.#keeper.doors;
    for (const port of open)
      if (port !== this.#proxyPort && !wanted.includes(port)) this.#keeper.closeDoor(port);
    const missing = wanted.filter((port) => !open.includes(port));
    await Promise.all(
      missing.map((port) => this.#keeper.openDoor(port, (socket) => void relay(port, socket, this))),
    );
  }
}
