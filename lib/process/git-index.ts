// Staging in a copy of git's index, which leaves the user's own as it is.
import { copyFileSync, mkdirSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inTempFolder } from '../base/files.ts';
import { fields, INERT_DIFF, literal, type Repository } from './git.ts';

export interface Staged {
  /** The id of what would be committed. */
  tree: string;
  /** A summary, then the patch. Empty if nothing would change. */
  patch: string;
  /** The fields of `--name-status`. */
  names: string[];
}

function copyIndex(index: string, copy: string): { GIT_INDEX_FILE: string } {
  const stat = statSync(index, { throwIfNoEntry: false });
  if (stat) {
    copyFileSync(index, copy);
    // git trusts the entry of a file that is older than the index, so the copy must not seem newer.
    utimesSync(copy, stat.atime, Math.floor(stat.mtimeMs / 1000));
  }
  return { GIT_INDEX_FILE: copy };
}

export const addArguments = (pathspecs: string[]): string[] => ['add', '--all', '--', ...pathspecs];

/** `git add` would run git inside each submodule, with that repository's own filters, unless it is settled first. */
async function settleSubmodules(
  git: Repository['git'],
  pathspecs: string[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const submodules = async (): Promise<string> =>
    fields(await git(['ls-files', '-z', '--stage', '--', ...pathspecs], { env }))
      .filter((entry) => entry.startsWith('160000 '))
      .map((entry) => `${entry.slice(entry.indexOf('\t') + 1)}\0`)
      .join('');
  const input = await submodules();
  if (!input) return;
  await git(['update-index', '--remove', '--ignore-skip-worktree-entries', '-z', '--stdin'], { env, input });
  await git(['update-index', '--assume-unchanged', '-z', '--stdin'], { env, input: await submodules() });
}

/** `git add`, which starts no program. */
async function stage(git: Repository['git'], pathspecs: string[], env: NodeJS.ProcessEnv): Promise<void> {
  await settleSubmodules(git, pathspecs, env);
  await git(addArguments(pathspecs), { env });
}

/** All that is in a checkout, committed or not, but for ignored files. Its index is not touched. */
export function treeOf({ git, gitPath }: Repository): Promise<string> {
  return inTempFolder(async (folder) => {
    const env = copyIndex(await gitPath('index'), join(folder, 'index'));
    await stage(git, [], env);
    return (await git(['write-tree'], { env })).trim();
  });
}

/** What a commit would hold after staging `pathspecs`. Writes nothing in the repository, and starts no program. */
export async function rehearse({ git, gitPath }: Repository, pathspecs: string[]): Promise<Staged> {
  const [index, objects] = await Promise.all([gitPath('index'), gitPath('objects')]);
  return inTempFolder(async (folder) => {
    const env = {
      ...copyIndex(index, join(folder, 'index')),
      GIT_OBJECT_DIRECTORY: join(folder, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
    };
    mkdirSync(env.GIT_OBJECT_DIRECTORY);
    if (pathspecs.length) await stage(git, pathspecs, env);
    const tree = (await git(['write-tree'], { env })).trim();
    const diff = (...form: string[]): Promise<string> =>
      git(['-c', 'diff.suppressBlankEmpty=false', ...INERT_DIFF, '--cached', ...form], { env });
    const [patch, names] = await Promise.all([
      diff('--stat', '--summary', '-U3'),
      diff('--name-status', '-z'),
    ]);
    return { tree, patch, names: fields(names) };
  });
}

/**
 * Lends `commit` a copy of the index, beside the real one, where a sandbox can write too. Then `catchUp` gives the
 * real index what the commit changed, and leaves whatever the user staged meanwhile.
 */
export async function withIndexCopy<T>(
  { git, gitPath }: Repository,
  commit: (env: NodeJS.ProcessEnv, catchUp: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const index = await gitPath('index');
  return inTempFolder((folder) => {
    const before = copyIndex(index, join(folder, 'before'));
    return commit(copyIndex(index, join(folder, 'index')), async () => {
      const behind = fields(
        await git([...INERT_DIFF, '--cached', '--name-only', '-z', '--no-renames'], { env: before }),
      );
      const input = behind.map(literal).join('\0');
      if (input) await git(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
    });
  }, dirname(index));
}
