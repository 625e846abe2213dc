// What Kiwi does at start about the work of one that was killed.
import { hasCode, messageOf } from '../../base/errors.ts';
import { isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists, realPath } from '../../base/real-path.ts';
import { count } from '../../base/text/clip.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import { Checkpoints } from '../checkpoints.ts';
import { digest } from '../digest.ts';
import { disk } from '../disk.ts';
import { recoverWrites } from '../journal.ts';
import { pruneByAge } from './prune.ts';
import type { FileStep } from './steps.ts';
import { takeUnfinished, type Unfinished } from './unfinished.ts';

/** Restores files whose write was cut short, prunes old checkpoints, and returns what to tell the user. */
export async function recoverCheckpoints({ project }: ProjectDirs): Promise<string[]> {
  const news: string[] = [];
  try {
    news.push(...recoverWrites());
    for (const work of takeUnfinished(({ path }) => isInside(realPath(project), path)))
      news.push(...(await describe(work)));
    pruneByAge();
  } catch (error) {
    // Another Kiwi that is starting may be pruning too.
    if (!hasCode(error, 'ENOENT')) news.push(`Could not tidy the checkpoints: ${messageOf(error)}`);
  }
  return news;
}

async function describe(work: Unfinished): Promise<string[]> {
  const resume = `open that conversation with \`/chat resume ${work.conversation}\``;
  if (work.kind === 'program')
    return [
      `Kiwi was stopped during ${inlineCode(work.title)}. What that changed in files was not recorded, and /rewind cannot undo it. \`git status\` may show it.`,
    ];
  if (work.kind === 'undoing')
    return [
      `Kiwi was stopped while taking changes back, so only some files may be done. To finish, ${resume} and run ${inlineCode(work.command)} again.`,
    ];
  const step = new Checkpoints(work.conversation).steps(() => {}).find(({ number }) => number === work.step);
  let made = 0;
  for (const file of step?.files ?? []) made += Number(await wasMade(file));
  if (!step || made === 0) return [];
  return [
    `Kiwi was stopped while changing ${count(step.files.length, 'file')}, and had changed ${made} of them. To see which, ${resume} and run \`/diff\`. There, \`/rewind 1 files\` undoes that turn.`,
  ];
}

async function wasMade(file: FileStep): Promise<boolean> {
  if (file.kind === 'create') return exists(file.path);
  if (file.kind !== 'edit') return !exists(file.path);
  const now = await disk.read(file.path).catch(() => undefined);
  return now !== undefined && digest(now.text) !== file.before;
}
