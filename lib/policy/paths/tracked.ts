import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gitFolders } from '../../base/git-folders.ts';
import { isInside } from '../../base/project-dirs.ts';
import { exists, isFolder } from '../../base/real-path.ts';

/**
 * Those of `paths` that git may track, or that hold something it may. The gate starts no process, so this looks for
 * each name in the bytes of the index, and errs towards yes.
 */
export function mayBeTracked(paths: string[], project: string): string[] {
  const file = join(gitFolders(project)?.own ?? join(project, '.git'), 'index');
  const inside = paths.filter((path) => isInside(project, path));
  if (!inside.length || !exists(file)) return [];
  const index = readFileSync(file);
  // Version 4 shortens names, and a split index keeps them in another file.
  if (index[7] === 4 || index.includes('\0link\0')) return inside;
  return inside.filter((path) => index.includes(`${relative(project, path)}${isFolder(path) ? '/' : '\0'}`));
}
