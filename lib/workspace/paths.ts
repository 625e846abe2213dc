import { type Stats, statSync } from 'node:fs';
import { hasCode, KiwiError, messageOf } from '../base/errors.ts';

/** Undefined when nothing is there. Pass `lstatSync` to look at a symlink itself. */
export function statOf(path: string, look: typeof statSync = statSync): Stats | undefined {
  try {
    return look(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return undefined;
    throw fileError('reach', path, error);
  }
}

/** Node's "EACCES: permission denied, open '/a'" as "Cannot read /a: permission denied." */
export function fileError(verb: string, path: string, error: unknown): KiwiError {
  if (error instanceof KiwiError) return error;
  const cause = /^E[A-Z]+: ([^,]+)/.exec(messageOf(error))?.[1] ?? messageOf(error);
  return new KiwiError(`Cannot ${verb} ${path}: ${cause}.`);
}

/** A second write within one tick of the file system's clock leaves the timestamps as they are. */
export const CLOCK_TICK_MS = 100;

/** Differs when the file has been written or replaced, as far as its timestamps can tell. */
export function signatureOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : '';
}
