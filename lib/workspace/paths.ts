import { lstatSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { hasCode, KiwiError, messageOf } from '../base/errors.ts';

const MAX_LINKS = 40;

/** Where `path` leads through every symlink, whether or not anything is there yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) return path;
    const entry = entryPath(path);
    if (links >= MAX_LINKS || !isLink(entry)) return entry;
    return realPath(resolve(dirname(entry), readlinkSync(entry)), links + 1);
  }
}

/** The real folder, and the name in it: a symlink itself rather than its target. */
export function entryPath(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

export function isLink(path: string): boolean {
  return statOf(path, lstatSync)?.isSymbolicLink() ?? false;
}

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

/** Differs when the file has been written or replaced, as far as its timestamps can tell. */
export function signatureOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : '';
}
