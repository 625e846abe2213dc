// What bringing a worktree's changes into a checkout would do. Nothing is changed here.
import { lstatSync, mkdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { inTempFolder } from '../base/files.ts';
import { UTF8 } from '../base/text/codec.ts';
import { fields, type Repository } from '../process/git.ts';
import { treeOf } from '../process/git-index.ts';
import { describeRanges, mergeTexts } from '../workspace/lines/merge.ts';
import { statOf } from '../workspace/paths.ts';
import { readBytes, readTextFile } from '../workspace/text-file.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Worktree } from './folders.ts';
import { repositoryAt, treeRef } from './git.ts';

/** What one side holds under a name. */
interface Entry {
  /** The bytes of a file, or where a link leads. Undefined: nothing is there. */
  content?: Buffer;
  isLink?: boolean;
  isExecutable?: boolean;
  text?: string;
  encoding?: string;
}

export interface MergePlan {
  /** The worktree as it was read. */
  tree: string;
  /** `seen` is the text that `text` was merged with. Without `text` the file is deleted. */
  texts: { path: string; seen?: string; text?: string }[];
  /** What no buffer can hold: links, binary files, other encodings. Without `from` the file is deleted. */
  copies: { path: string; from?: string }[];
  modes: { path: string; isExecutable: boolean }[];
  /** Files that stay as they are. `base` and `theirs` are the worktree's change, if that is text. */
  conflicts: { path: string; why: string; base?: string; theirs?: string }[];
}

export const sizeOf = ({ texts, copies, modes, conflicts }: MergePlan): number =>
  new Set([...texts, ...copies, ...modes, ...conflicts].map(({ path }) => path)).size;

async function entryAt(path: string): Promise<Entry> {
  const stats = statOf(path, lstatSync);
  if (!stats) return {};
  if (stats.isSymbolicLink()) return { content: readlinkSync(path, 'buffer'), isLink: true };
  if (!stats.isFile()) throw new KiwiError('it is a folder or a submodule on one side');
  const isExecutable = (stats.mode & 0o100) !== 0;
  const file = await readTextFile(path).catch(() => undefined);
  if (!file) return { content: readBytes(path), isExecutable };
  return { content: file.bytes, isExecutable, text: file.text, encoding: JSON.stringify(file.encoding) };
}

const isSame = (a: Entry, b: Entry): boolean =>
  a.isLink === b.isLink && (a.content && b.content ? a.content.equals(b.content) : a.content === b.content);

/** Whether `text` has the change from `base` to `changed` already. */
function holds(text: string | undefined, base: string | undefined, changed: string | undefined): boolean {
  if (text === changed || base === changed) return true;
  if (text === undefined || base === undefined || changed === undefined) return false;
  const merged = mergeTexts(base, changed, text);
  return merged.text === text && merged.conflicts.length === 0;
}

/** `earlier` is what the last merge brought. It counts only where that was taken and has not been rewound. */
interface Sides {
  base: Entry;
  earlier: Entry;
  ours: Entry;
  theirs: Entry;
}

function planText(plan: MergePlan, path: string, seen: string | undefined, sides: Sides): void {
  const theirs = sides.theirs.text;
  const base = holds(seen, sides.base.text, sides.earlier.text) ? sides.earlier.text : sides.base.text;
  if (theirs === base || theirs === seen) return;
  if (seen === base) return void plan.texts.push({ path, seen, text: theirs });
  const conflict = (why: string): void => void plan.conflicts.push({ path, why, base, theirs });
  if (base === undefined) conflict('it was created on both sides');
  else if (seen === undefined) conflict('it was changed there and deleted here');
  else if (theirs === undefined) conflict('it was deleted there and changed here');
  else {
    const { text, conflicts } = mergeTexts(base, theirs, seen);
    if (conflicts.length) conflict(`both sides changed ${describeRanges(conflicts)}`);
    else if (text !== seen) plan.texts.push({ path, seen, text });
  }
}

async function planFile(
  plan: MergePlan,
  path: string,
  from: string,
  sides: Sides,
  workspace: Workspace,
): Promise<void> {
  const { base, earlier, ours, theirs } = sides;
  const isText = Object.values(sides).every(({ content, text }) => !content || text !== undefined);
  const keepsEncoding = !theirs.content || theirs.encoding === (ours.encoding ?? JSON.stringify(UTF8));
  const here = ours.content && ours.text === undefined ? undefined : await workspace.read(path);
  if (isText && keepsEncoding) planText(plan, path, here?.text, sides);
  else if (!isSame(theirs, ours) && !isSame(theirs, base)) {
    if (here?.unsaved || !(isSame(ours, base) || isSame(ours, earlier)))
      throw new KiwiError('both sides changed it, and it cannot be merged as text');
    return void plan.copies.push({ path, from: theirs.content && from });
  }
  const { isExecutable } = theirs;
  const differs = ({ isExecutable: other = false }: Entry): boolean => other !== isExecutable;
  if (isExecutable !== undefined && differs(base) && differs(ours) && plan.conflicts.at(-1)?.path !== path)
    plan.modes.push({ path, isExecutable });
}

/** Writes those of `names` that `tree` has into a new `folder`, as a checkout would. */
async function unpack({ git }: Repository, tree: string, names: Set<string>, folder: string): Promise<void> {
  const env = { GIT_INDEX_FILE: `${folder}.index` };
  mkdirSync(folder);
  await git(['read-tree', tree], { env });
  const wanted = fields(await git(['ls-files', '-z'], { env })).filter((name) => names.has(name));
  await git(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], {
    env,
    input: wanted.map((name) => `${name}\0`).join(''),
  });
}

/** A three-way merge of all that `worktree` changed, committed or not, with `project` as `workspace` shows it. */
export async function planMerge(
  worktree: Worktree,
  project: string,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<MergePlan> {
  const repository = await repositoryAt(worktree.path, signal);
  const { git } = repository;
  const treeAt = async (which: 'base' | 'merged'): Promise<string> =>
    (await git(['for-each-ref', '--format=%(objectname)', treeRef(worktree, which)])).trim();
  const [tree, base, merged] = await Promise.all([treeOf(repository), treeAt('base'), treeAt('merged')]);
  if (!base)
    throw new KiwiError(
      `The ref ${treeRef(worktree, 'base')} is gone, so Kiwi cannot tell what the worktree changed. Merge its branch with git.`,
    );
  const trees = { base, earlier: merged || base };
  const changes = Object.values(trees).map((from) =>
    git(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, tree]),
  );
  const names = new Set((await Promise.all(changes)).flatMap(fields));

  const plan: MergePlan = { tree, texts: [], copies: [], modes: [], conflicts: [] };
  return inTempFolder(async (folder) => {
    for (const [side, from] of Object.entries(trees))
      await unpack(repository, from, names, join(folder, side));
    for (const name of names) {
      const [path, from] = [join(project, name), join(worktree.path, name)];
      try {
        const sides: Sides = {
          base: await entryAt(join(folder, 'base', name)),
          earlier: await entryAt(join(folder, 'earlier', name)),
          ours: await entryAt(path),
          theirs: await entryAt(from),
        };
        await planFile(plan, path, from, sides, workspace);
      } catch (error) {
        if (!(error instanceof KiwiError)) throw error;
        plan.conflicts.push({ path, why: error.message });
      }
    }
    return plan;
  });
}

/** A later merge then brings only what is new. */
export async function noteMerged(worktree: Worktree, { tree }: MergePlan): Promise<void> {
  await (await repositoryAt(worktree.path)).git(['update-ref', treeRef(worktree, 'merged'), tree]);
}
