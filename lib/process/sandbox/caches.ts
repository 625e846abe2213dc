// Package caches. A command sees the user's, and what it adds goes to a layer that only this project's sandbox sees.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { projectKey, statePath } from '../../base/folders.ts';
import { isInside, mainCheckout, type ProjectDirs } from '../../base/project-dirs.ts';
import { isFolder, realPath } from '../../base/real-path.ts';
import { isRunning } from '../../protocol/sockets.ts';
import { startChild } from '../child.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const MOVED_BY =
  'GOCACHE GOMODCACHE PIP_CACHE_DIR UV_CACHE_DIR YARN_CACHE_FOLDER CCACHE_DIR CARGO_TARGET_DIR';

export interface Cache {
  path: string;
  /** Holds `lower`, a link to `path`; `upper`, what commands added; and `merged`, where the two are mounted. */
  store: string;
}

/** Each program, and where it keeps downloads and build results. */
function knownCaches(): [program: string, path: string][] {
  const at = (variable: string, usual: string, ...below: string[]): string =>
    join(process.env[variable]?.split(delimiter)[0] || join(homedir(), usual), ...below);
  return [
    ['sh', at('XDG_CACHE_HOME', '.cache')],
    ['npm', at('npm_config_cache', '.npm')],
    ['pnpm', at('PNPM_HOME', '.local/share/pnpm', 'store')],
    ['yarn', at('YARN_GLOBAL_FOLDER', '.yarn/berry')],
    ['bun', at('BUN_INSTALL', '.bun', 'install/cache')],
    ['go', at('GOPATH', 'go', 'pkg')],
    ['cargo', at('CARGO_HOME', '.cargo', 'registry')],
    ['cargo', at('CARGO_HOME', '.cargo', 'git')],
    ['mvn', join(homedir(), '.m2/repository')],
    ['gradle', at('GRADLE_USER_HOME', '.gradle')],
    ['dotnet', at('NUGET_PACKAGES', '.nuget/packages')],
    ['dart', at('PUB_CACHE', '.pub-cache')],
    ...MOVED_BY.split(' ').map((name): [string, string] => ['sh', process.env[name] ?? '']),
  ];
}

/** A mount needs a folder to stand on, so an installed program's cache is made as its first run would make it. */
function provide(program: string, path: string): boolean {
  const installed = process.env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, program)));
  try {
    if (installed) mkdirSync(path, { recursive: true });
  } catch {
    // The program could not make it either.
  }
  return isFolder(path);
}

/** Go makes its modules' folders read-only, and the kernel its work folders. */
function removeInBackground(folders: string[]): void {
  if (folders.length)
    startChild('/bin/sh', ['-c', 'chmod -Rf u+rwx "$@"; rm -rf "$@" 2>&-', 'kiwi', ...folders]);
}

function leftovers(root: string, caches: Cache[]): string[] {
  const entries = (folder: string): string[] => readdirSync(folder).map((name) => join(folder, name));
  const unused = entries(root).filter((folder) => Date.now() - statSync(folder).mtimeMs > KEPT_MS);
  const works = caches.flatMap(({ store }) => entries(store)).filter((path) => /\/work-\d+$/.test(path));
  return [...unused, ...works.filter((path) => !isRunning(Number(path.split('-').at(-1))))];
}

/** Two Kiwis may share a layer, but each needs a work folder of its own. */
export const WORK = `work-${process.pid}`;

export function prepareCaches(dirs: ProjectDirs): Cache[] {
  const root = statePath('sandbox');
  const own = join(root, projectKey(mainCheckout(dirs)));
  const paths = knownCaches()
    .filter(([program, path]) => isAbsolute(path) && provide(program, path))
    .map(([, path]) => realPath(path))
    .filter((path) => !isInside(realPath(dirs.project), path) && !isInside(path, realPath(homedir())));
  const outermost = [...new Set(paths)].filter(
    (path) => !paths.some((other) => other !== path && isInside(other, path)),
  );
  mkdirSync(own, { recursive: true, mode: 0o700 });
  utimesSync(own, new Date(), new Date());
  const caches = outermost.map((path) => {
    const store = join(own, projectKey(path));
    for (const name of ['upper', 'merged', WORK]) mkdirSync(join(store, name), { recursive: true });
    // The link keeps the path, which may hold a comma, out of the mount's options.
    rmSync(join(store, 'lower'), { force: true });
    symlinkSync(path, join(store, 'lower'));
    return { path, store };
  });
  removeInBackground(leftovers(root, caches));
  return caches;
}

/** pnpm cannot make hard links from its store here, and would start a second store in the project unless told. */
export function cacheEnvironment({ project }: ProjectDirs): NodeJS.ProcessEnv {
  const store = knownCaches().find(([program]) => program === 'pnpm')?.[1];
  const usesPnpm = ['pnpm-lock.yaml', 'pnpm-workspace.yaml'].some((name) => existsSync(join(project, name)));
  return usesPnpm ? { npm_config_store_dir: store, pnpm_config_store_dir: store } : {};
}
