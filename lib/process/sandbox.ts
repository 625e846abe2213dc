// The second wall, behind the gate: bubblewrap.
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { KiwiError, messageOf } from '../base/errors.ts';
import { configPath, dataPath, socketPath, statePath } from '../base/folders.ts';
import { isInside, type ProjectDirs } from '../base/project-dirs.ts';
import { capture } from './capture.ts';

/** `readOnly` is for `plan` and `explore`, where bubblewrap works; `workspace` refuses to run without it. */
export interface Confinement {
  readOnly: boolean;
  workspace: boolean;
}

// Without a process namespace of its own, a command could reach the real files through /proc/PID/root.
const BASE = '--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --cap-drop ALL'.split(' ');

/** Why commands cannot be confined on this machine, or undefined if they can. */
export async function sandboxFault(): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'bubblewrap runs only on Linux.';
  try {
    const { code, stderr } = await capture('bwrap', [...BASE, '--unshare-net', 'true']);
    return code === 0 ? undefined : `bubblewrap does not work here (${stderr || `exit ${code}`}).`;
  } catch (error) {
    return messageOf(error).replace('bwrap', 'bubblewrap (bwrap)');
  }
}

export class Sandbox {
  readonly #place: ProjectDirs;
  #works = false;
  #tempFolder: string | undefined;
  readonly #covered = new Set<string>();

  constructor(dirs: ProjectDirs) {
    this.#place = dirs;
  }

  /** The words to put before a command. */
  async prefix({ readOnly, workspace }: Confinement, cwd: string): Promise<string[]> {
    if (!readOnly && !workspace) return [];
    const fault = this.#works ? undefined : await sandboxFault();
    if (fault && workspace)
      throw new KiwiError(
        `Not run: the setting sandbox is "workspace", and ${fault} Only the user can mend that.`,
      );
    if (fault) return [];
    this.#works = true;
    const access = readOnly ? ['--unshare-net', '--setenv', 'TMPDIR', '/dev/shm'] : this.#writable();
    const unreachable = withoutSockets([this.#place.project, homedir(), tmpdir()].flatMap(resolved));
    for (const word of unreachable) this.#covered.add(word);
    return ['bwrap', ...BASE, ...access, ...unreachable, '--chdir', cwd, '--'];
  }

  /** Whether bubblewrap gave up before the command began, because a socket closed as it was about to be covered. */
  lostSocket(output: string): boolean {
    const path = /^bwrap: Can't [^/\n]*(\/.*): [^:\n]*\n$/.exec(output)?.[1];
    return path !== undefined && !existsSync(path) && this.#covered.delete(path);
  }

  close(): void {
    try {
      if (this.#tempFolder) rmSync(this.#tempFolder, { recursive: true, force: true });
    } catch {
      // A command may have left a read-only folder there, and the system clears its temp folder itself.
    }
  }

  #writable(): string[] {
    this.#tempFolder ??= realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-sandbox-')));
    const folders = [realpathSync(this.#place.project), this.#tempFolder];
    // Where the project is the home folder, a command could otherwise rewrite the rules that bind it.
    const kiwiFolders = [configPath(), dataPath(), statePath()].flatMap(resolved);
    return [
      ...folders.flatMap((folder) => ['--bind', folder, folder]),
      ...kiwiFolders.flatMap((folder) => ['--ro-bind', folder, folder]),
      ...['--setenv', 'TMPDIR', this.#tempFolder],
    ];
  }
}

/**
 * A socket on a read-only file system can still be connected to. The folders where Neovim, tmux and Kiwi put theirs
 * are emptied, unless they hold something `needed`, and every other socket that is open now is covered.
 */
function withoutSockets(needed: string[]): string[] {
  const { XDG_RUNTIME_DIR, TMUX_TMPDIR, USER, LOGNAME } = process.env;
  const uid = process.getuid?.();
  const candidates = [
    XDG_RUNTIME_DIR || `/run/user/${uid}`,
    join(TMUX_TMPDIR || '/tmp', `tmux-${uid}`),
    join(tmpdir(), `nvim.${USER ?? LOGNAME ?? uid}`),
    socketPath(),
  ];
  const hideable = candidates
    .flatMap(resolved)
    .filter((folder) => !needed.some((path) => isInside(folder, path)));
  const folders = hideable.filter(
    (folder, at) => !hideable.slice(0, at).some((outer) => isInside(outer, folder)),
  );
  const sockets = openSockets().filter(
    (path) => !['/dev', ...folders].some((folder) => isInside(folder, path)),
  );
  return [
    ...folders.flatMap((folder) => ['--tmpfs', folder, '--remount-ro', folder]),
    ...sockets.flatMap((path) => ['--ro-bind', '/dev/null', path]),
  ];
}

function openSockets(): string[] {
  const table = existsSync('/proc/net/unix') ? readFileSync('/proc/net/unix', 'utf8') : '';
  const paths = new Set(table.match(/(?<= )\/.*/g));
  return [...paths].flatMap(resolved).filter((path) => statSync(path, { throwIfNoEntry: false })?.isSocket());
}

/** The real path, or nothing for one that is missing or out of this user's reach. */
function resolved(path: string): string[] {
  try {
    return [realpathSync(path)];
  } catch {
    return [];
  }
}
