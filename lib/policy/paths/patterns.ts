import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import picomatch from 'picomatch';
import { displayPath, isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists, realPath, withRealPath } from '../../base/real-path.ts';
import { fold, ignoresSpelling } from './spelling.ts';

/** Gives the pattern that covers an absolute path, if one does. */
export type PathMatcher = (path: string) => string | undefined;

type Purpose = 'allow' | 'deny';

export const escapeGlob = (text: string): string => text.replace(/[\\*?[\]{}]/g, '\\$&');

/** Where a pattern starts, and the rest of it. In doubt, a deny rule takes the wider reading. */
function anchor(pattern: string, dirs: ProjectDirs, purpose: Purpose): { starts: string[]; rest: string } {
  const home = /^(~|\$HOME|\$\{HOME\})(\/|$)/.exec(pattern);
  if (home) return { starts: [homedir()], rest: pattern.slice(home[0].length) };
  if (isAbsolute(pattern)) {
    // In a .gitignore, /build is the project's own.
    const inProject = purpose === 'deny' && !exists(`/${pattern.split('/')[1]}`);
    return { starts: inProject ? ['/', dirs.project] : ['/'], rest: pattern.slice(1) };
  }
  const rest = /\/.|^\.\.?\/?$/.test(pattern) ? pattern : `**/${pattern}`;
  if (purpose === 'allow') return { starts: [dirs.project], rest };
  return { starts: rest.startsWith('**/') ? ['/'] : [dirs.project, dirs.cwd], rest };
}

/** The folders that a pattern starts in, and the glob below them. That is empty if it covers all of each. */
export function splitPattern(
  pattern: string,
  dirs: ProjectDirs,
  purpose: Purpose,
): { bases: string[]; glob: string } {
  const { starts, rest } = anchor(pattern.trim().replace(/^!/, ''), dirs, purpose);
  const names = rest.split('/').filter(Boolean);
  const firstWild = names.findIndex((name) => /[*?[{]/.test(name.replace(/\\./g, '')));
  const fixed = names.splice(0, firstWild < 0 ? names.length : firstWild).join('/');
  const folders = starts.flatMap((start) => {
    const folder = resolve(start, fixed.replace(/\\(.)/g, '$1'));
    // A link that came with the repository must not carry an allow rule to its target.
    if (purpose === 'deny' || !isInside(dirs.project, folder)) return withRealPath(folder);
    return [folder, realPath(dirs.project) + folder.slice(dirs.project.length)];
  });
  // picomatch would read these as a regular expression's, but in a path they are plain characters.
  const glob = names.join('/').replace(/\\.|[()|"]/g, (text) => (text.length > 1 ? text : `\\${text}`));
  return { bases: [...new Set(folders)], glob: glob === '**' ? '' : glob };
}

function coverage(folders: string[], glob: string): (path: string) => boolean {
  const bases = folders.map((folder) => folder.replace(/\/$/, ''));
  if (!glob) return (path) => bases.some((base) => isInside(base, path));
  // Most paths lack a word that the glob spells out, and then it need not even be compiled.
  const words = /[{[\\]/.test(glob) ? [] : (glob.match(/\w+/g) ?? []);
  let below: RegExp[] | undefined;
  const matches = (rest: string): boolean => {
    if (!words.every((word) => rest.includes(word))) return false;
    below ??= [glob, `${glob}/**`].map((each) =>
      picomatch.makeRe(each, { dot: true, nonegate: true, flags: 's' }),
    );
    return below.some((expression) => expression.test(rest));
  };
  return (path) => bases.some((base) => isInside(base, path) && matches(path.slice(base.length + 1)));
}

function compile(pattern: string, dirs: ProjectDirs, purpose: Purpose): (path: string) => boolean {
  const { bases, glob } = splitPattern(pattern, dirs, purpose);
  const covers = coverage(bases, glob);
  // Only what restricts is widened: a denial, or an exception to an allowance.
  if ((purpose === 'deny') === pattern.startsWith('!')) return covers;
  const coversFolded = coverage(bases.map(fold), fold(glob));
  const composed = (text: string): string => text.normalize('NFC');
  const coversComposed = coverage(bases.map(composed), composed(glob));
  // Nobody can see which Unicode form a name has, so that is ignored on every disk.
  return (path) =>
    covers(path) || (coversFolded(fold(path)) && (coversComposed(composed(path)) || ignoresSpelling(path)));
}

/** For gitignore-like patterns: a folder covers all below it, the last match decides, and `!` takes one back. */
export function pathMatcher(patterns: readonly string[], dirs: ProjectDirs, purpose: Purpose): PathMatcher {
  const compiled = patterns
    .filter((pattern) => pattern.replace(/^!/, '').trim())
    .map((pattern) => ({ pattern, covers: compile(pattern, dirs, purpose) }));
  return (path) => {
    const pattern = compiled.findLast(({ covers }) => covers(path))?.pattern;
    return pattern?.startsWith('!') ? undefined : pattern;
  };
}

/** The pattern that means this path and all below it. */
export function patternFor(path: string, dirs: ProjectDirs): string {
  const project = withRealPath(dirs.project).find((folder) => isInside(folder, path));
  return escapeGlob(project ? `./${path.slice(project.length + 1)}` : displayPath(dirs, path));
}
