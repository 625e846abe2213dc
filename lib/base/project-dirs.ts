import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { gitFolders } from './git-folders.ts';

/** Where Kiwi works. Both paths are absolute. */
export interface ProjectDirs {
  /** The folder that Kiwi started in. Relative paths and commands start here. */
  cwd: string;
  /** The git root above it, else the same folder. */
  project: string;
}

export function findProjectDirs(cwd: string): ProjectDirs {
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return { cwd, project: folder };
    if (folder === dirname(folder)) return { cwd, project: cwd };
  }
}

/** What rules, trust and memory are kept under: the main checkout for a linked worktree, else the project. */
export function mainCheckout({ project }: ProjectDirs): string {
  return gitFolders(project)?.main ?? project;
}

/** Whether `path` is `folder` or below it, by spelling alone. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The absolute form of a path as a user or a model typed it. */
export function absolutePath(dirs: ProjectDirs, typed: string): string {
  return resolve(dirs.cwd, typed === '~' || typed.startsWith('~/') ? homedir() + typed.slice(1) : typed);
}

/** A short spelling of an absolute path, which `absolutePath` turns back into it. */
export function displayPath(dirs: ProjectDirs, path: string): string {
  if (isInside(dirs.project, path)) return relative(dirs.cwd, path).replace(/^~(?=\/|$)/, './~') || '.';
  return isInside(homedir(), path) ? `~${path.slice(homedir().length)}` : path;
}
