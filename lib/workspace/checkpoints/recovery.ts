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
import { type FileStep, pathAfter } from './steps.ts';
import { type Left, takeUnfinished } from './unfinished.ts';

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

async function describe(work: Left): Promise<string[]> {
  const resume = `open that conversation with \`/chat resume ${work.conversation}\``;
  if (work.kind === 'program')
    return [
      `Kiwi was stopped during ${inlineCode(work.title)}. What that changed in files was not recorded, and /rewind cannot undo it. \`git status\` may show it.`,
    ];
  const checkpoints = new Checkpoints(work.conversation);
  if (work.kind === 'undoing') {
    const { size } = new Set(work.done.map(pathAfter));
    if (size > 0) checkpoints.noteUndoing({ files: work.done, steps: [] });
    return [
      `Kiwi was stopped while taking changes back, and had done ${count(size, 'file')}. To finish, ${resume} and run ${inlineCode(work.command)} again.${size > 0 ? ' Or run `/redo` there to bring back what was undone.' : ''}`,
    ];
  }
  const step = checkpoints.steps(() => {}).find(({ number }) => number === work.step);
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
