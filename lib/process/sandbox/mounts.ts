// What a command sees of the file system, as bubblewrap's arguments.
import { isInside } from '../../base/project-dirs.ts';
import { isFolder } from '../../base/real-path.ts';

/** Without a process namespace of its own, a command could reach the real files through /proc/PID/root. */
export const BASE = '--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --cap-drop ALL'.split(
  ' ',
);

export interface Mount {
  /** A real path that exists. */
  path: string;
  /** `readOnly` and `hide` only narrow what is there to be seen. `read` and `write` bring it into view. */
  access: 'write' | 'read' | 'readOnly' | 'hide';
  /** What stands at `path` in place of the real thing. */
  from?: string;
  /** Folders below `path` that cannot be renamed. */
  pinned?: string[];
}

export const mounts = (access: Mount['access'], paths: string[]): Mount[] =>
  paths.map((path) => ({ path, access }));

/**
 * The deepest mount decides, and of two at one path the later. A hidden file is covered with `closedFile`. A hidden
 * folder is closed rather than emptied, since git would take its files for deleted. Without `closedFile`
 * things are only emptied, which older releases of bubblewrap can do too.
 */
export function mountArguments(wanted: Mount[], closedFile?: string): string[] {
  const kept: Mount[] = [];
  for (const mount of wanted.toSorted((a, b) => a.path.length - b.path.length)) {
    const outer = kept.findLast(({ path }) => isInside(path, mount.path));
    const narrows = mount.access === 'hide' || mount.access === 'readOnly';
    const outOfSight = outer?.access === 'hide' || (outer?.path === '/tmp' && outer.from);
    if (!(narrows && outOfSight)) kept.push(mount);
  }
  const closed = kept.filter(({ access, path }) => access === 'hide' && isFolder(path));
  const words = kept.flatMap((mount) => {
    const { path, access, from = path } = mount;
    const bind = [access === 'write' ? '--bind' : '--ro-bind', from, path];
    // A mount point cannot be renamed, even when a later mount covers it. Covered, it is no border to a file's move.
    const pins = mount.pinned?.flatMap((folder) => ['--bind', folder, folder]) ?? [];
    if (access !== 'hide') return pins.length ? [...bind, ...pins, ...bind] : bind;
    if (!closed.includes(mount)) return ['--ro-bind', closedFile ?? '/dev/null', path];
    if (!closedFile) return ['--tmpfs', path];
    const leadsOn = kept.some((other) => other !== mount && isInside(path, other.path));
    return ['--perms', leadsOn ? '0111' : '0000', '--tmpfs', path];
  });
  return [...words, ...closed.flatMap(({ path }) => ['--remount-ro', path])];
}
