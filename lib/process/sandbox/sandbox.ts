// The second wall, behind the gate: bubblewrap.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { configPath, dataPath, statePath } from '../../base/folders.ts';
import { isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists, realPath } from '../../base/real-path.ts';
import { capture } from '../capture.ts';
import { pathOutside } from '../environment.ts';
import type { AutoSandbox } from './auto.ts';
import type { Confinement } from './limits.ts';
import { BASE, type Mount, mountArguments, mounts } from './mounts.ts';
import { socketPaths } from './sockets.ts';
import type { Stay } from './stay.ts';

export interface Confined {
  argv: string[];
  env: NodeJS.ProcessEnv;
  /** In `auto` mode. */
  stay?: Stay;
  /** The sockets that the sandbox covers. With them, `argv` prints ENTERED once it is inside. */
  sockets?: string[];
}

export const ENTERED = '\x1f';
const ANNOUNCE = ['/bin/sh', '-c', `printf '\\037'; exec "$@"`, 'kiwi'];

/** Why commands cannot be confined on this machine, or undefined if they can. */
export async function sandboxFault({ project }: ProjectDirs): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'bubblewrap runs only on Linux.';
  try {
    const env = { PATH: pathOutside(project) };
    const { code, stderr } = await capture('bwrap', [...BASE, '--unshare-net', 'true'], { env });
    return code === 0 ? undefined : `bubblewrap does not work here (${stderr || `exit ${code}`}).`;
  } catch (error) {
    return messageOf(error).replace('bwrap', 'bubblewrap (bwrap)');
  }
}

function withRemedy(cause: string): string {
  const remedies: [RegExp, string][] = [
    [/only on Linux/, 'Answer A to keep a rule for a command, or run Kiwi in a Linux VM.'],
    [/home folder/, 'Start Kiwi in a project.'],
    [/nsenter was not found/, 'It is in the package util-linux.'],
    [/not found|Unknown option/, 'Install the package bubblewrap, 0.5 or later, and start Kiwi again.'],
    [
      /^bwrap|^nsenter/,
      'Allow unprivileged user namespaces; on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0',
    ],
  ];
  return `Cause: ${cause.replace(/\.$/, '')}. ${remedies.find(([sign]) => sign.test(cause))?.[1] ?? ''}`.trimEnd();
}

export class Sandbox {
  #works = false;
  #tempFolder: string | undefined;
  /** Any but the last has lost its keeper. */
  readonly #autos: AutoSandbox[] = [];
  #starting: Promise<string | undefined> | undefined;
  #ready: AutoSandbox | undefined;
  #closed = false;

  constructor(private readonly dirs: ProjectDirs) {}

  /** Whether `prepare` has shown that `auto` mode can confine commands. */
  get confines(): boolean {
    return this.#ready !== undefined;
  }

  /** Starts the sandbox of `auto` mode. If it cannot work, the first caller alone hears why, with the remedy. */
  async prepare(): Promise<string | undefined> {
    if (this.#ready && !this.#ready.alive) [this.#ready, this.#starting] = [undefined, undefined];
    const isFirst = !this.#starting;
    this.#starting ??= this.#start().catch((error) => withRemedy(messageOf(error)));
    const fault = await this.#starting;
    return isFirst ? fault : undefined;
  }

  /** What to start in place of `argv`. */
  async confine(
    confinement: Confinement,
    argv: string[],
    cwd: string,
    env: NodeJS.ProcessEnv,
  ): Promise<Confined> {
    const { auto, readOnly, workspace } = confinement;
    const plain = !auto && ((!readOnly && !workspace) || !(await this.#isAvailable(workspace)));
    if (plain) return { argv, env };
    const sockets = socketPaths(this.dirs.project);
    // fnm keeps the link to its Node in the runtime folder, which is hidden with the sockets in it.
    const path = (env.PATH ?? '')
      .split(delimiter)
      .map((folder) => (sockets.some((each) => isInside(each, folder)) ? realPath(folder) : folder));
    const inner = ['--setenv', 'PATH', path.join(delimiter), '--chdir', cwd, '--', ...ANNOUNCE, ...argv];
    // What starts the sandbox runs outside it, so it must not be a program that a command left in a venv.
    const outer = { ...env, PATH: pathOutside(this.dirs.project) };
    if (!auto) return { argv: [...this.#simplePrefix(readOnly, sockets), ...inner], env: outer, sockets };
    if (!this.#ready?.alive) throw new KiwiError('Not run: the sandbox has stopped. Try again.');
    const entry = await this.#ready.enter(auto(), sockets, argv, outer);
    return { ...entry, argv: [...entry.prefix, ...inner], sockets };
  }

  close(): void {
    this.#closed = true;
    for (const auto of this.#autos) auto.close();
    for (const folder of [this.#tempFolder, ...this.#autos.map((auto) => auto.folder)]) {
      try {
        if (folder) rmSync(folder, { recursive: true, force: true });
      } catch {
        // A command may have left a read-only folder there, and the system clears its temp folder itself.
      }
    }
  }

  async #start(): Promise<undefined> {
    if (process.platform !== 'linux') throw new KiwiError('the sandbox runs only on Linux');
    const { AutoSandbox } = await import('./auto.ts');
    if (this.#closed) return;
    const auto = new AutoSandbox(this.dirs);
    this.#autos.push(auto);
    await auto.start().catch((error) => {
      auto.close();
      throw error;
    });
    this.#ready = auto;
    if (this.#closed) this.close();
  }

  async #isAvailable(required: boolean): Promise<boolean> {
    const fault = this.#works ? undefined : await sandboxFault(this.dirs);
    if (fault && required)
      throw new KiwiError(
        `Not run: the setting sandbox is "workspace", and ${fault} Only the user can mend that.`,
      );
    this.#works = !fault;
    return this.#works;
  }

  #simplePrefix(readOnly: boolean, sockets: string[]): string[] {
    const view = mountArguments([...(readOnly ? [] : this.#writable()), ...mounts('hide', sockets)]);
    const temp = readOnly ? '/dev/shm' : (this.#tempFolder ?? '');
    return ['bwrap', ...BASE, ...view, ...(readOnly ? ['--unshare-net'] : []), '--setenv', 'TMPDIR', temp];
  }

  #writable(): Mount[] {
    this.#tempFolder ??= realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-sandbox-')));
    return [
      ...mounts('write', [realPath(this.dirs.project), this.#tempFolder]),
      // Where the project is the home folder, a command could otherwise rewrite the rules that bind it.
      ...mounts('readOnly', [configPath(), dataPath(), statePath()].map(realPath).filter(exists)),
    ];
  }
}
