import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { statOf } from '../../workspace/paths.ts';

/** Text that is handed to the system, which cannot take a zero character. */
export const systemText = z
  .string()
  .check(z.refine((text) => !text.includes('\0'), 'must not hold a zero character'));

export const filePath = systemText.check(z.refine((path) => path !== '', 'must not be empty'));

/** How a typed path is shown in titles and results. */
export function labelOf(dirs: ProjectDirs, typed = '.'): string {
  return displayPath(dirs, absolutePath(dirs, typed));
}

export function notFound(dirs: ProjectDirs, path: string): KiwiError {
  return new KiwiError(`${displayPath(dirs, path)} does not exist. Use glob to find the right path.`);
}

export function checkFolder(dirs: ProjectDirs, path: string): void {
  const stats = statOf(path);
  if (!stats) throw notFound(dirs, path);
  if (!stats.isDirectory()) throw new KiwiError(`${displayPath(dirs, path)} is a file, not a folder.`);
}
