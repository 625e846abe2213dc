// What the denial of reading covers on disk today, for commands that read more than they name.
import { isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists, realPath } from '../../base/real-path.ts';
import { Finder, type Found } from './finder.ts';
import { pathMatcher, splitPattern } from './patterns.ts';
import { fold } from './spelling.ts';

/** How far a pattern with a wildcard is searched for outside the project. */
const MAX_FOLDERS_ELSEWHERE = 2000;

export class DeniedPaths {
  readonly patternFor: (path: string) => string | undefined;
  readonly #starts: { base: string; wild: boolean }[];
  readonly #finder = new Finder((path) => Boolean(this.patternFor(path)), /^\.git$/);
  readonly #project: string;

  constructor(patterns: readonly string[], dirs: ProjectDirs) {
    this.patternFor = pathMatcher(patterns, dirs, 'deny');
    this.#project = realPath(dirs.project);
    this.#starts = patterns
      .filter((pattern) => !pattern.startsWith('!'))
      .flatMap((pattern) => [...new Set([pattern, pattern.normalize('NFC'), pattern.normalize('NFD')])])
      .map((pattern) => splitPattern(pattern, dirs, 'deny'))
      .flatMap(({ bases, glob }) => bases.map((base) => ({ base: realPath(base), wild: glob !== '' })));
  }

  /** The denied files and folders below a real path. */
  below(folder: string): Found {
    const roots = new Set<string>();
    const paths: string[] = [];
    for (const { base, wild } of this.#starts) {
      if (isInside(fold(folder), fold(base))) {
        if (wild) roots.add(base);
        else if (exists(base) && this.patternFor(base)) paths.push(base);
      } else if (wild && isInside(fold(base), fold(folder))) roots.add(folder);
    }
    const searches = [...roots].map((root) =>
      this.#finder.find(root, isInside(this.#project, root) ? undefined : MAX_FOLDERS_ELSEWHERE),
    );
    return {
      paths: [...new Set([...paths, ...searches.flatMap((search) => search.paths)])],
      complete: searches.every(({ complete }) => complete),
    };
  }

  /** Those in the project, and those in the folders that patterns name. */
  all(): string[] {
    const folders = new Set([
      this.#project,
      ...this.#starts.map(({ base }) => base).filter((base) => base !== '/'),
    ]);
    return [...new Set([...folders].flatMap((folder) => this.below(folder).paths))];
  }
}

const MAX_KEPT = 8;
const kept = new Map<string, DeniedPaths>();

/** Kept while the rules stay the same, since a first search is the slow one. */
export function deniedPaths(patterns: readonly string[], dirs: ProjectDirs): DeniedPaths {
  const bases = patterns.map((pattern) => splitPattern(pattern, dirs, 'deny').bases);
  const key = JSON.stringify([patterns, dirs, bases]);
  const denied = kept.get(key) ?? new DeniedPaths(patterns, dirs);
  if (kept.size > MAX_KEPT) kept.clear();
  kept.set(key, denied);
  return denied;
}
