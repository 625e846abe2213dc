// Making, reading and removing the git worktrees in which conversations work side by side.
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { KiwiError, messageOf, UsageError } from '../base/errors.ts';
import { mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { openRepository, type Repository } from '../process/git.ts';
import { treeOf } from '../process/git-index.ts';
import { listWorktrees, type Worktree, worktreeAt } from './folders.ts';

const NAME = /^\w[\w.-]*(\/\w[\w.-]*)*$/;

/** The trees that a merge compares with: what the worktree started from, and what was last brought over. */
export const treeRef = ({ name }: Worktree, which: 'base' | 'merged'): string =>
  `refs/kiwi/${which}/${name.replaceAll('/', '+')}`;

export const repositoryAt = (path: string, signal?: AbortSignal): Promise<Repository> =>
  openRepository({ cwd: path, project: path }, signal);

export function findWorktree(dirs: ProjectDirs, name: string): Worktree {
  const all = listWorktrees(dirs);
  const found = all.find((worktree) => worktree.name === name);
  if (found) return found;
  const known = all.length
    ? `There are: ${all.map((each) => each.name).join(', ')}.`
    : '`kiwi --worktree NAME` makes one.';
  throw new KiwiError(`This project has no worktree "${oneLine(name, 60)}". ${known}`);
}

/** The same folder as `dirs.cwd`, in the worktree. */
function dirsIn({ path }: Worktree, dirs: ProjectDirs): ProjectDirs {
  const cwd = join(path, relative(dirs.project, dirs.cwd));
  return { project: path, cwd: existsSync(cwd) ? cwd : path };
}

/**
 * Makes a worktree on a new branch, from HEAD. With `asItIs`, uncommitted changes are copied there too, for
 * a model that has already seen or made them.
 */
export async function addWorktree(dirs: ProjectDirs, name: string, asItIs = false): Promise<ProjectDirs> {
  if (!NAME.test(name) || name.length > 100)
    throw new UsageError(`"${oneLine(name, 60)}" cannot name a worktree. Use letters, digits and - _ . /`);
  const repository = await openRepository(dirs).catch((error: unknown) => {
    throw new UsageError(`A worktree needs git and a repository. ${messageOf(error)}`);
  });
  const head = await repository.head();
  if (!head)
    throw new UsageError('A worktree starts from a commit, and this repository has none. Commit first.');
  if ((await repository.git(['branch', '--list', '--', name])).trim())
    throw new UsageError(`The branch "${name}" is taken. Give the worktree another name.`);
  const worktree = worktreeAt(dirs, name);
  const base = asItIs ? await treeOf(repository) : `${head}^{tree}`;
  mkdirSync(dirname(worktree.path), { recursive: true, mode: 0o700 });
  await repository.git(['worktree', 'add', '--quiet', '-b', name, '--', worktree.path, head]);
  await repository.git(['update-ref', treeRef(worktree, 'base'), base]);
  await repository.git(['update-ref', '-d', treeRef(worktree, 'merged')]);
  if (asItIs) {
    const { git } = await repositoryAt(worktree.path);
    await git(['read-tree', '--reset', '-u', base]);
    await git(['reset', '--quiet']);
  }
  return dirsIn(worktree, dirs);
}

/** For `--worktree`: one that Kiwi made earlier is used again. */
export async function enterWorktree(dirs: ProjectDirs, name: string): Promise<ProjectDirs> {
  const known = listWorktrees(dirs).find((worktree) => worktree.name === name);
  return known ? dirsIn(known, dirs) : addWorktree(dirs, name);
}

/** Returns whether its branch went too, which it does only if it holds no commit of its own. */
export async function removeWorktree(dirs: ProjectDirs, worktree: Worktree): Promise<boolean> {
  const { git } = await repositoryAt(mainCheckout(dirs));
  await git(['worktree', 'remove', '--force', '--', worktree.path]);
  for (const which of ['base', 'merged'] as const) await git(['update-ref', '-d', treeRef(worktree, which)]);
  return git(['branch', '--delete', '--', worktree.name]).then(
    () => true,
    () => false,
  );
}
