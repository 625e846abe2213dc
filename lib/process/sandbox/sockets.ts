import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { socketPath } from '../../base/folders.ts';
import { isInside } from '../../base/project-dirs.ts';
import { exists, isFolder, realPath } from '../../base/real-path.ts';

/**
 * A socket on a read-only file system can still be connected to. These are the folders where Neovim, tmux and Kiwi
 * put theirs, unless they hold something that commands need, and every other socket that is open now.
 */
export function socketPaths(project: string): string[] {
  const { XDG_RUNTIME_DIR, TMUX_TMPDIR, USER, LOGNAME } = process.env;
  const uid = process.getuid?.();
  const needed = [project, homedir(), tmpdir()].map(realPath);
  const folders = [
    XDG_RUNTIME_DIR || `/run/user/${uid}`,
    join(TMUX_TMPDIR || '/tmp', `tmux-${uid}`),
    join(tmpdir(), `nvim.${USER ?? LOGNAME ?? uid}`),
    socketPath(),
  ]
    .map(realPath)
    .filter((folder) => isFolder(folder) && !needed.some((path) => isInside(folder, path)));
  return [...folders, ...openSockets().filter((path) => !isInside('/dev', path))];
}

function openSockets(): string[] {
  const table = existsSync('/proc/net/unix') ? readFileSync('/proc/net/unix', 'utf8') : '';
  const paths = [...new Set(table.match(/(?<= )\/.*/g))].map(realPath);
  return paths.filter((path) => exists(path) && statSync(path, { throwIfNoEntry: false })?.isSocket());
}
