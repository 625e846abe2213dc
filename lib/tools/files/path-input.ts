import * as z from 'zod/mini';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';

/** Text that is handed to the system, which cannot take a zero character. */
export const systemText = z
  .string()
  .check(z.refine((text) => !text.includes('\0'), 'must not hold a zero character'));

export const filePath = systemText.check(z.refine((path) => path !== '', 'must not be empty'));

/** How a typed path is shown in titles and results. */
export function labelOf(dirs: ProjectDirs, typed = '.'): string {
  return displayPath(dirs, absolutePath(dirs, typed));
}
