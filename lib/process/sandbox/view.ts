// The file system as a command sees it in `auto` mode.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { gitFolders } from '../../base/git-folders.ts';
import { isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists, realPath } from '../../base/real-path.ts';
import type { Cache } from './caches.ts';
import type { Limits } from './limits.ts';
import { type Mount, mountArguments, mounts } from './mounts.ts';

/** Each is a mount, and bubblewrap takes a few thousand arguments. */
const MAX_MOUNTS = 1000;
/** A name in /tmp that a command line has, other than as the target of its output. */
const NAMED_IN_TMP = /(?<![\w.~-]|>\s*["']?|tee\s+(?:-a\s+)?)\/tmp\/[^\s/'"`;&|<>()]+/g;

const present = (paths: string[]): string[] => [...new Set(paths.map(realPath))].filter(exists);

function foldersAbove(paths: string[], project: string): string[] {
  const folders = new Set<string>();
  for (const path of paths)
    for (
      let folder = dirname(path);
      folder !== project && isInside(project, folder);
      folder = dirname(folder)
    )
      folders.add(folder);
  return [...folders];
}

export class View {
  /** Holds the sandbox's /tmp, and files that stand in for others. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-sandbox-')));
  readonly #temp = join(this.folder, 'tmp');
  readonly #closedFile = join(this.folder, 'closed');
  readonly #borrowed = new Set<string>();

  constructor(private readonly dirs: ProjectDirs) {
    mkdirSync(this.#temp);
    writeFileSync(this.#closedFile, '', { mode: 0 });
  }

  arguments(limits: Limits, caches: Cache[], sockets: string[], words: string[]): string[] {
    const project = realPath(this.dirs.project);
    const git = gitFolders(project);
    const hidden = present(limits.hidden);
    const readOnly = present(limits.readOnly);
    const pinned = foldersAbove([...hidden, ...readOnly], project);
    if (hidden.length + readOnly.length + pinned.length > MAX_MOUNTS)
      throw new KiwiError(
        `Not run: deniedPaths covers more than the ${MAX_MOUNTS} places that the sandbox can guard. The user can deny their folders instead.`,
      );
    const all: Mount[] = [
      { path: '/tmp', access: 'write', from: this.#temp },
      ...mounts(
        'read',
        present([...this.#borrow(words), ...limits.readable]).filter((path) => !isInside(project, path)),
      ),
      ...caches.map(({ path, store }): Mount => ({ path, access: 'write', from: join(store, 'merged') })),
      // A folder that is renamed would carry what is guarded in it to a path that no rule names.
      { path: project, access: 'write', pinned },
      ...mounts('write', present(git ? [git.common, git.own] : [])),
      ...mounts('readOnly', readOnly),
      ...(git ? this.#excluding(hidden, project, git.common) : []),
      ...mounts('hide', [...hidden, ...sockets]),
    ];
    return mountArguments(all, this.#closedFile);
  }

  /** What of the real /tmp shows through, read-only: programs and a home that live there, and what commands name. */
  #borrow(words: string[]): string[] {
    const programs = [process.execPath, ...(process.env.PATH ?? '').split(delimiter)].filter(isAbsolute);
    const wanted = [
      homedir(),
      this.dirs.project,
      ...programs,
      ...(words.join(' ').match(NAMED_IN_TMP) ?? []),
    ];
    for (const path of wanted) {
      const name = /^\/tmp\/(?!\.\.?(?:\/|$))([^/]+)/.exec(path)?.[1];
      if (name && exists(`/tmp/${name}`) && !exists(join(this.#temp, name)))
        this.#borrowed.add(`/tmp/${name}`);
    }
    return [...this.#borrowed].filter((path) => realPath(path) === path);
  }

  /** git would trip over a hidden file that it does not track, so inside the sandbox it ignores them. */
  #excluding(hidden: string[], project: string, common: string): Mount[] {
    const path = realPath(join(common, 'info', 'exclude'));
    const names = hidden.filter((each) => isInside(project, each)).map((each) => relative(project, each));
    if (!names.length || !exists(path) || !isInside(realPath(common), path)) return [];
    const from = join(this.folder, 'exclude');
    const patterns = names.map((name) => `/${name.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}\n`);
    writeFileSync(from, `${readFileSync(path, 'utf8')}\n${patterns.join('')}`);
    return [{ path, access: 'readOnly', from }];
  }
}
