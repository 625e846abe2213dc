import { join } from 'node:path';
import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import { fields, INERT_DIFF, literal, openRepository, type Repository } from '../../process/git.ts';
import type { WorkspaceView } from '../../workspace/view.ts';
import { defineTool, described } from '../tool.ts';
import { withNote } from './result.ts';

/** Each is an argument to git. */
const MAX_HIDDEN_FILES = 2000;

type Filter = Pick<WorkspaceView, 'keepVisible'>;

function visibleNames({ root }: Repository, view: Filter, names: string[]): string[] {
  return view.keepVisible(names.map((name) => ({ name, path: join(root, name) }))).map(({ name }) => name);
}

/** git never prints what `view` hides: cutting it out afterwards would rest on parsing the patch. */
async function visibleDiff(
  repository: Repository,
  view: Filter,
  sides: string[],
  scope = '.',
): Promise<string> {
  const diff = (options: string[], excluded: string[] = []): Promise<string> =>
    repository.git([...INERT_DIFF, ...options, ...sides, '--', literal(scope), ...excluded]);
  const changed = new Set(fields(await diff(['--name-only', '-z', '--no-renames'])));
  if (!changed.size) return '';
  const visible = new Set(visibleNames(repository, view, [...changed]));
  const hidden = [...changed].filter((name) => !visible.has(name));
  // A name that is not UTF-8 cannot be handed back to git.
  if (hidden.length > MAX_HIDDEN_FILES || hidden.some((name) => name.includes('\uFFFD')))
    throw new KiwiError(
      'The denied or secret files cannot be left out of this diff. Name a path without them.',
    );
  const patch = await diff(
    ['--find-renames'],
    hidden.map((name) => `:(exclude,literal)${name}`),
  );
  return hidden.length
    ? withNote(patch, `[${count(hidden.length, 'denied or secret file')} not shown]`)
    : patch;
}

/** For @diff: all that differs from the last commit, staged or not, and the names of untracked files. Empty if nothing. */
export async function workingTreeDiff(
  dirs: ProjectDirs,
  view: Filter,
  signal?: AbortSignal,
): Promise<string> {
  const repository = await openRepository(dirs, signal);
  const emptyTree = async (): Promise<string> =>
    (await repository.git(['hash-object', '-t', 'tree', '--stdin'])).trim();
  const patch = await visibleDiff(repository, view, [(await repository.head()) ?? (await emptyTree())]);
  const others = await repository.git([
    'ls-files',
    '-z',
    '--others',
    '--exclude-standard',
    '--directory',
    '--no-empty-directory',
  ]);
  const untracked = visibleNames(repository, view, fields(others));
  return untracked.length ? withNote(patch, `Untracked files:\n${untracked.join('\n')}`) : patch;
}

export const gitDiff = defineTool({
  name: 'git_diff',
  deferred: true,
  description: 'Show the unstaged changes in git, or the staged ones. Untracked files are not included.',
  schema: z.object({
    staged: z.optional(z.boolean()),
    path: described(z.optional(z.string()), 'A file or folder'),
  }),
  schedule: () => 'parallel',
  title: ({ staged, path }, dirs) =>
    ['Git diff', staged && '--staged', path && displayPath(dirs, absolutePath(dirs, path))]
      .filter(Boolean)
      .join(' '),
  effects: ({ path }, dirs) => [
    { kind: 'read', path: path ? absolutePath(dirs, path) : dirs.project, search: true },
  ],
  async run({ staged, path }, { dirs, workspace, signal }) {
    const repository = await openRepository(dirs, signal);
    const scope = path ? absolutePath(dirs, path) : undefined;
    const patch = await visibleDiff(repository, workspace, staged ? ['--cached'] : [], scope);
    if (!patch) {
      const text = `No ${staged ? 'staged' : 'unstaged'} changes${path ? ` in ${path}` : ''}.`;
      return { text: `${text} git_status lists staged and untracked files too.`, summary: 'no changes' };
    }
    return { text: patch, summary: count(patch.match(/^diff --/gm)?.length ?? 0, 'file') };
  },
});
