import { existsSync, lstatSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { entriesIn } from './files.ts';

/** As many links as Linux follows in one path. */
const MAX_LINKS = 40;
/** From this many paths in one folder, listing it is cheaper than asking about each. */
const BUSY_VISITS = 4;

/** Of a link itself, unless `stat` follows it. */
export function inspect(path: string, stat = lstatSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    // Too long, a loop, or not permitted: nothing can be reached through it either.
    return undefined;
  }
}

export const exists = (path: string): boolean => inspect(path) !== undefined;
export const isFolder = (path: string): boolean => inspect(path, statSync)?.isDirectory() ?? false;
export const isLink = (path: string): boolean => inspect(path)?.isSymbolicLink() ?? false;

/**
 * Where an absolute path leads. Unlike realpath, it follows dangling links and goes on through folders that
 * do not exist yet, as a write would. `link/..` is the parent of the link's target.
 */
export function realPath(path: string): string {
  try {
    // Asking first is cheaper than an exception, and every judged call resolves some files that are missing.
    if (existsSync(path)) return realpathSync.native(path);
    const [folder, name] = [dirname(path), basename(path)];
    if (/[^.]/.test(name) && existsSync(folder) && !exists(path))
      return join(realpathSync.native(folder), name);
  } catch {
    // It changed meanwhile, or a folder on the way cannot be read.
  }
  return followLinks(path);
}

/** The real folder, and the name in it: a symlink itself rather than its target. */
export function entryPath(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

function followLinks(path: string): string {
  const pending = path.split('/').reverse();
  const missing: string[] = [];
  let real = '/';
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (missing.pop() === undefined) real = dirname(real);
      continue;
    }
    const next = join(real, name);
    const stats = missing.length ? undefined : inspect(next);
    if (!stats) missing.push(name);
    else if (!stats.isSymbolicLink() || ++links > MAX_LINKS) real = next;
    else {
      const target = readlinkSync(next);
      if (isAbsolute(target)) real = '/';
      pending.push(...target.split('/').reverse());
    }
  }
  // Where the file system ignores case, only realpath knows how the part that exists is spelled.
  return join(missing.length && links <= MAX_LINKS ? realPath(real) : real, missing.join('/'));
}

/** The entries of a folder that are sure to be no links. */
function plainEntries(folder: string): Set<string> {
  const plain = entriesIn(folder).filter((entry) => entry.isFile() || entry.isDirectory());
  return new Set(plain.map(({ name }) => name));
}

/** `realPath` for many tidy paths in a row: each folder is resolved once, and a busy one is listed once. */
export function pathResolver(): (path: string) => string {
  const folders = new Map<string, { real: string; visits: number; plain?: Set<string> }>();
  function resolveLinks(path: string): string {
    const [folder, name] = [dirname(path), basename(path)];
    if (folder === path) return path;
    const known = folders.get(folder) ?? { real: resolveLinks(folder), visits: 0 };
    folders.set(folder, known);
    if (++known.visits === BUSY_VISITS) known.plain = plainEntries(folder);
    if (!known.plain?.has(name) && isLink(path)) return realPath(path);
    return known.real === folder ? path : join(known.real, name);
  }
  return resolveLinks;
}

/** A path, and where it leads if that is somewhere else. */
export function withRealPath(path: string): string[] {
  return [...new Set([path, realPath(path)])];
}
