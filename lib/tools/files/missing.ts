// A path that is not there: what the model may have meant.
import { basename, dirname, join, parse, relative, sep } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { entriesIn } from '../../base/files.ts';
import { displayPath, isInside } from '../../base/project-dirs.ts';
import { nearestNames } from '../../base/text/similar.ts';
import { isInPrivateTmp } from '../../policy/paths/private-tmp.ts';
import { statOf } from '../../workspace/paths.ts';
import type { ToolContext } from '../tool.ts';

type Context = Pick<ToolContext, 'dirs' | 'workspace' | 'signal' | 'confinement'>;

const MAX_NAMED = 3;
const MAX_NAMESAKES = 200;

/** The same path with its first missing name mended. */
async function neighbours(path: string, { dirs, workspace }: Context): Promise<string[]> {
  let missing = path;
  while (!statOf(dirname(missing))) missing = dirname(missing);
  const folder = dirname(missing);
  // Elsewhere, the user allowed one path, and not a look at its folder.
  if (!isInside(dirs.project, folder) || !statOf(folder)?.isDirectory()) return [];
  const scope = await workspace.scope(folder);
  // A shared extension alone makes short names look alike.
  const stem = (name: string): string => parse(name).name;
  const names = entriesIn(folder).map(({ name }) => name);
  return nearestNames(basename(missing), names, 10)
    .filter((name) => nearestNames(stem(missing), [stem(name)]).length)
    .map((name) => join(folder, name, relative(missing, path)))
    .filter((each) => statOf(each) && scope.covers(each));
}

/** Files of that name elsewhere in the project, first those whose folders are most alike. */
async function namesakes(path: string, { dirs, workspace, signal }: Context): Promise<string[]> {
  const name = basename(path);
  if (!/^[^*?[\]{}()!,\\]+$/.test(name)) return [];
  const { paths } = await workspace.files(dirs.project, { pattern: name, limit: MAX_NAMESAKES, signal });
  const folders = new Set(path.split(sep));
  const strangers = (each: string): number => each.split(sep).filter((part) => !folders.has(part)).length;
  return paths.sort((a, b) => strangers(a) - strangers(b));
}

/** `advice` is for when nothing is near. */
export async function notFound(
  context: Context,
  path: string,
  advice = 'Use glob to find the right path.',
): Promise<KiwiError> {
  if (context.confinement.auto && isInPrivateTmp(path))
    return new KiwiError(`${path} is not in the real /tmp. Commands have their own: reach it with bash.`);
  const [same, near] = await Promise.all([namesakes(path, context), neighbours(path, context)]);
  const best = [...new Set([...same.slice(0, MAX_NAMED - Math.min(near.length, 1)), ...near])].slice(
    0,
    MAX_NAMED,
  );
  const named = best.map((each) => displayPath(context.dirs, each)).join(', ');
  return new KiwiError(
    `${displayPath(context.dirs, path)} does not exist. ${named ? `The nearest: ${named}` : advice}`,
  );
}

export async function checkFolder(context: Context, path: string): Promise<void> {
  const stats = statOf(path);
  if (!stats) throw await notFound(context, path);
  if (!stats.isDirectory())
    throw new KiwiError(`${displayPath(context.dirs, path)} is a file, not a folder.`);
}
