// What a file pattern means, however a model or a person wrote it.
import { basename, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, type ProjectDirs } from '../../base/project-dirs.ts';
import { statOf } from '../paths.ts';

export interface Glob {
  /** The folder that it starts from. */
  base: string;
  pattern: string;
}

/** `*.ts,*.tsx`, `*.ts|*.tsx` and `*.ts *.tsx` are lists. A space between words is part of a name. */
function partsOf(pattern: string): string[] {
  const parts = pattern.split(/\s*[,|;](?![^{(]*[})])\s*/).flatMap((part) => {
    const words = part.trim().split(/\s+(?![^{]*})/);
    return words.every((word) => word.includes('*')) ? words : [part];
  });
  return parts.length > 1 ? parts.filter(Boolean) : [pattern];
}

/** A pattern starts from the root of the search, unless its first folder is only in the starting folder or the project. */
function globOf(typed: string, root: string, dirs: ProjectDirs): Glob {
  const pattern = typed
    .replace(/(?<=.)\/$/, '/**')
    .replace(/\{[^{}]*\}/g, (list) => list.replace(/, +/g, ',').replace(/^\{([\w.]+)\}$/, '$1'));
  if (/^~?\//.test(pattern)) {
    const inRoot = relative(root, absolutePath(dirs, pattern));
    // A leading slash may also tie the pattern to the root, as in an ignore file.
    return { base: root, pattern: inRoot.startsWith('../') ? `.${pattern}` : `./${inRoot}` };
  }
  const [, first] = /^(?:\.\/)?([^*?[{!/]+)\//.exec(pattern) ?? [];
  const base = first && [root, dirs.cwd, dirs.project].find((folder) => statOf(join(folder, first)));
  return { base: base || root, pattern };
}

export function globsOf(pattern: string, root: string, dirs: ProjectDirs): Glob[] {
  const parts = partsOf(pattern);
  // A name may really hold a comma.
  const whole = parts.length > 1 && !pattern.includes('!') ? [pattern] : [];
  return [...parts, ...whole].map((part) => globOf(part, root, dirs));
}

function matcherOf({ base, pattern }: Glob): (path: string) => boolean {
  try {
    // Parentheses without alternatives are part of a name, as in app/(shop)/page.tsx.
    const matches = picomatch(pattern.replace(/(?<![\\@!?*+])\(([^()|]*)\)/g, '\\($1\\)'), { dot: true });
    const prefix = join(base, '/');
    if (!pattern.includes('/')) return (path) => matches(basename(path));
    // Looking for a folder that a plain pattern names spares most paths the much slower regular expression.
    const named = /^[\w./*?-]+$/.test(pattern) ? (/\/\w[\w.-]*\//.exec(pattern)?.[0] ?? '') : '';
    return (path) => path.includes(named) && path.startsWith(prefix) && matches(path.slice(prefix.length));
  } catch {
    throw new KiwiError(`"${pattern}" is not a valid glob. Use one like "src/**/*.ts".`);
  }
}

/** A path must fit one of the globs, and each of those that start with `!`. */
export function globMatcher(globs: Glob[]): (path: string) => boolean {
  const some = globs.filter(({ pattern }) => !pattern.startsWith('!')).map(matcherOf);
  const every = globs.filter(({ pattern }) => pattern.startsWith('!')).map(matcherOf);
  return (path) => (!some.length || some.some((fits) => fits(path))) && every.every((fits) => fits(path));
}
