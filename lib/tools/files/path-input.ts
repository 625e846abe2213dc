import * as z from 'zod/mini';
import { KiwiError } from '../../errors.ts';
import { absolutePath, displayPath, type Place } from '../../place.ts';
import { statOf } from '../../workspace/paths.ts';

/** Text that is handed to the system, which cannot take a zero character. */
export const systemText = z
  .string()
  .check(z.refine((text) => !text.includes('\0'), 'must not hold a zero character'));

export const filePath = systemText.check(z.refine((path) => path !== '', 'must not be empty'));

/** How a typed path is shown in titles and results. */
export function labelOf(place: Place, typed = '.'): string {
  return displayPath(place, absolutePath(place, typed));
}

export function notFound(place: Place, path: string): KiwiError {
  return new KiwiError(`${displayPath(place, path)} does not exist. Use glob to find the right path.`);
}

export function checkFolder(place: Place, path: string): void {
  const stats = statOf(path);
  if (!stats) throw notFound(place, path);
  if (!stats.isDirectory()) throw new KiwiError(`${displayPath(place, path)} is a file, not a folder.`);
}
