// Where Kiwi keeps the worktrees that it makes: outside the repository, so that no search or watcher meets them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../base/files.ts';
import { dataPath, projectKey } from '../base/folders.ts';
import { mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { realPath } from '../base/real-path.ts';

export interface Worktree {
  /** Also the name of its branch. */
  name: string;
  path: string;
}

/** Beside Kiwi's own data folder, in which the gate and the sandbox let nothing be changed. */
const folderOf = (dirs: ProjectDirs): string =>
  realPath(dataPath('..', 'kiwi-worktrees', projectKey(mainCheckout(dirs))));

/** A branch's name may hold slashes, and `+` is refused in a worktree's name. */
export const worktreeAt = (dirs: ProjectDirs, name: string): Worktree => ({
  name,
  path: join(folderOf(dirs), name.replaceAll('/', '+')),
});

export function listWorktrees(dirs: ProjectDirs): Worktree[] {
  const folder = folderOf(dirs);
  return namesIn(folder)
    .map((name) => ({ name: name.replaceAll('+', '/'), path: join(folder, name) }))
    .filter(({ path }) => existsSync(join(path, '.git')));
}
