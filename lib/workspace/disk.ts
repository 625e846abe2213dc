import { isAscii } from 'node:buffer';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { realPath } from '../base/real-path.ts';
import { UTF8 } from '../base/text/codec.ts';
import { writeInPlace } from './journal.ts';
import { fileError, statOf } from './paths.ts';
import { checkFolderWritable, checkWritable, encodeFor, readBytes, readTextFile } from './text-file.ts';
import type { Applied, AppliedFile, Change, Workspace } from './workspace.ts';

/** A change that has passed every check, as bytes. */
interface Plan {
  change: Change;
  before?: Buffer;
  /** Absent when no bytes change. */
  after?: Buffer;
}

/** The files themselves, for when there is no editor. */
export const disk: Workspace = {
  async read(path) {
    const file = await readTextFile(path);
    if (!file) return undefined;
    const encoding = file.encoding.name === UTF8.name ? undefined : file.encoding;
    return { path, text: file.text, unsaved: false, encoding };
  },
  unsaved: async () => [],
  async check(change) {
    await plan(change);
  },
  apply,
  save: async () => [],
  reload: async () => {},
};

async function apply(changes: Change[]): Promise<Applied> {
  const plans: (Plan | undefined)[] = [];
  for (const change of changes) plans.push(await plan(change));

  // Nothing is awaited from here on, so the comparison and the writes are as close as they can be.
  const stale = changes.filter((_, index) => !stillHolds(plans[index]));
  if (stale.length > 0) return { status: 'stale', paths: stale.map(({ path }) => path) };
  carryOutAll(plans.filter((each) => each !== undefined));
  return { status: 'applied', files: changes.map(resultOf) };
}

/** Undefined when the file is no longer what the change was computed from. */
async function plan(change: Change): Promise<Plan | undefined> {
  const { path } = change;
  const file = await readTextFile(path);
  if (file?.text !== (change.kind === 'create' ? undefined : change.before.text)) return undefined;
  if (change.kind === 'delete' || change.kind === 'rename') checkFolderWritable(path);
  if (change.kind === 'rename') checkFolderWritable(change.to);
  if (change.kind === 'delete' || change.after === file?.text) return { change, before: file?.bytes };
  checkWritable(path);
  const earlier =
    change.kind !== 'create' && file && isAscii(file.bytes) ? change.before.encoding : undefined;
  const after = await encodeFor(path, change.after, earlier ?? file?.encoding ?? UTF8);
  return { change, before: file?.bytes, after };
}

function stillHolds(planned: Plan | undefined): boolean {
  if (!planned) return false;
  const { change, before } = planned;
  if (change.kind === 'rename' && statOf(change.to, fs.lstatSync)) return false;
  const stats = statOf(change.path);
  return before ? stats?.isFile() === true && before.equals(readBytes(change.path)) : !stats;
}

function carryOutAll(plans: Plan[]): void {
  const undo: (() => void)[] = [];
  // Deletions go last: a file that is put back is not the same inode.
  const isDeletion = ({ change }: Plan): number => Number(change.kind === 'delete');
  for (const planned of plans.toSorted((a, b) => isDeletion(a) - isDeletion(b))) {
    try {
      carryOut(planned, undo);
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw fileError(planned.change.kind, planned.change.path, error);
    }
  }
}

function carryOut({ change, before, after }: Plan, undo: (() => void)[]): void {
  const target = realPath(change.path);
  if (after) {
    if (!before) makeFolders(dirname(target), undo);
    writeInPlace(target, before, after);
    undo.push(() => (before ? writeInPlace(target, after, before) : fs.rmSync(target)));
  }
  if (change.kind === 'rename') {
    makeFolders(dirname(change.to), undo);
    fs.renameSync(change.path, change.to);
    undo.push(() => fs.renameSync(change.to, change.path));
  }
  if (change.kind === 'delete') {
    const { mode } = fs.statSync(change.path);
    fs.unlinkSync(change.path);
    undo.push(() => fs.writeFileSync(change.path, before ?? '', { mode, flag: 'wx' }));
  }
}

function makeFolders(folder: string, undo: (() => void)[]): void {
  if (fs.existsSync(folder)) return;
  makeFolders(dirname(folder), undo);
  fs.mkdirSync(folder);
  undo.push(() => fs.rmdirSync(folder));
}

function resultOf(change: Change): AppliedFile {
  if (change.kind === 'delete') return { path: change.path };
  return { path: change.kind === 'rename' ? change.to : change.path, text: change.after };
}
