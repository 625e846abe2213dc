// What an entry may hold right now. Indexing and searching both ask, since rules and ignore files change.
import { dirname } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { isInside, type ProjectDirs } from '../base/project-dirs.ts';
import { realPath } from '../base/real-path.ts';
import type { Settings } from '../config/settings-schema.ts';
import { statOf } from '../workspace/paths.ts';
import type { WorkspaceView } from '../workspace/view.ts';
import type { Base } from './bases.ts';

const MAX_FILES = 100_000;

export interface KnowledgeContext {
  dirs: ProjectDirs;
  settings: Settings;
  signal: AbortSignal;
  /** The workspace with leave to search `root`, which adding it gave. */
  view(root: string): WorkspaceView;
  progress(text: string): void;
}

/** Whether the root is gone, or has become a symlink to somewhere that nobody agreed to. */
export const hasMoved = ({ root, target }: Base): boolean =>
  root !== undefined && (!statOf(root) || realPath(root) !== target);

/** The view in which an entry's root is searched. Undefined if the root has moved or is ignored. */
async function viewOf(
  base: Base,
  root: string,
  { dirs, view }: KnowledgeContext,
): Promise<WorkspaceView | undefined> {
  if (hasMoved(base)) return undefined;
  const isFolder = statOf(root)?.isDirectory();
  // Leave to read a secret by name is for one call, and must not put it in a lasting index.
  const found = view(isFolder ? root : dirname(root));
  // A search enters what git ignores when it is named, but an index does not.
  const isIgnored =
    isInside(dirs.project, dirname(root)) && !(await found.scope(dirs.project)).covers(root, isFolder);
  return isIgnored ? undefined : found;
}

/** The files that are not ignored, denied or secret. A note is the one file with an empty path. */
export async function sourcesOf(base: Base, context: KnowledgeContext): Promise<Set<string>> {
  const { root } = base;
  if (!root) return new Set(['']);
  const view = await viewOf(base, root, context);
  const listed = await view?.files(root, { limit: MAX_FILES, signal: context.signal });
  if (listed?.cut)
    throw new KiwiError(`${root} holds more than ${MAX_FILES} files. Add a folder inside it instead.`);
  return new Set(listed?.paths);
}

/** Whether one file is still among the sources, for a search that needs to know of only its best few. */
export async function sourceTest(base: Base, context: KnowledgeContext): Promise<(path: string) => boolean> {
  if (!base.root) return () => true;
  const scope = await (await viewOf(base, base.root, context))?.scope(base.root);
  return (path) => Boolean(scope && !scope.isExcluded && statOf(path) && scope.covers(path));
}

export function stampOf(path: string): string | undefined {
  if (!path) return 'note';
  const stats = statOf(path);
  return stats && `${stats.size}-${stats.mtimeMs}-${stats.ctimeMs}`;
}
