import { existsSync } from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Workspace } from '../workspace.ts';
import { ripgrep } from './ripgrep.ts';
import type { Scope } from './scope.ts';

/**
 * ripgrep finds files in no fixed order. They are sorted in batches of this many, so that a search with fewer
 * always gives the same answer, and one with more need not wait for them all.
 */
export const SORTED_BATCH = 5000;
/** Judging a path looks at the disk. This many take a few milliseconds. */
const PATHS_AT_ONCE = 250;

export interface FileQuery {
  limit?: number;
  /** Leaves out the files whose saved text lacks this, in any case. */
  containing?: string;
  signal: AbortSignal;
}

export async function findFiles(
  scope: Scope,
  workspace: Workspace,
  { limit = Infinity, containing, signal }: FileQuery,
): Promise<{ paths: string[]; cut: boolean }> {
  if (scope.isExcluded) return { paths: [], cut: false };
  const found: string[] = [];
  let batch = (await scope.unsaved(workspace)).map(({ path }) => path).filter((path) => !existsSync(path));
  const sift = async (): Promise<boolean> => {
    for (const [index, path] of batch.sort().entries()) {
      if (found.length > limit) break;
      if ((index + 1) % PATHS_AT_ONCE === 0) await letOthersRun();
      if (scope.admits(path)) found.push(path);
    }
    batch = [];
    return found.length <= limit;
  };
  const listing = containing
    ? ['--files-with-matches', '--text', '--ignore-case', '--fixed-strings', `--regexp=${containing}`]
    : ['--files'];
  await ripgrep(
    [...listing, '--null', ...scope.ripgrepArguments()],
    { separator: '\0', signal },
    (records) => {
      for (const path of records.toString().split('\0')) if (scope.fits(path)) batch.push(path);
      return batch.length < SORTED_BATCH || sift();
    },
  );
  await sift();
  return { paths: found.sort().slice(0, limit), cut: found.length > limit };
}
