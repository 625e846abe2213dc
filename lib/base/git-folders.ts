// Where git keeps a checkout's data, read from its files so that no process is needed.
import { basename, dirname, join, resolve } from 'node:path';
import { textOrNothing } from './files.ts';
import { isFolder, realPath } from './real-path.ts';

export interface GitFolders {
  /** This checkout's HEAD and index. */
  own: string;
  /** Objects, refs, config and hooks. It differs from `own` in a linked worktree. */
  common: string;
  /** The main checkout, or the repository itself if that is bare. */
  main: string;
}

/** The path that one of git's own files holds, which may be relative to that file. */
function pointer(file: string, pattern = /^(.+)$/m): string | undefined {
  const target = pattern.exec(textOrNothing(file))?.[1];
  return target && realPath(resolve(realPath(dirname(file)), target));
}

/** A submodule's git folder is kept by its parent, and names its checkout. */
const namedCheckout = (folder: string): string | undefined =>
  pointer(join(folder, 'config'), /^\s*worktree = (.+)$/m);

/**
 * Undefined unless `project` is a checkout. A `.git` file counts only if the folder that it names points back at
 * it: one that came in an archive could otherwise claim the rules and trust of any project.
 */
export function gitFolders(project: string): GitFolders | undefined {
  const entry = join(project, '.git');
  if (isFolder(entry)) return { own: entry, common: entry, main: project };
  const own = pointer(entry, /^gitdir: (.+)$/m);
  if (!own) return undefined;
  if (namedCheckout(own) === realPath(project)) return { own, common: own, main: project };
  if (
    basename(dirname(own)) !== 'worktrees' ||
    pointer(join(own, 'gitdir')) !== join(realPath(project), '.git')
  )
    return undefined;
  const common = dirname(dirname(own));
  return {
    own,
    common,
    main: basename(common) === '.git' ? dirname(common) : (namedCheckout(common) ?? common),
  };
}

/** The branch that is checked out. Undefined for a detached HEAD, and outside a repository. */
export function branchOf(project: string): string | undefined {
  const own = gitFolders(project)?.own;
  return own && /^ref: refs\/heads\/(.+)$/m.exec(textOrNothing(join(own, 'HEAD')))?.[1];
}
