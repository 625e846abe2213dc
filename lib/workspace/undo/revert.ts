// Takes files back to what `unwind` found. It is the user's own act, so nothing is judged.
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { isInside } from '../../base/project-dirs.ts';
import { entryPath } from '../../base/real-path.ts';
import { applyMerging, type MergingOptions } from '../apply.ts';
import { type FileStep, fileStepOf, missingFolder, pathAfter } from '../checkpoints/steps.ts';
import type { Texts } from '../checkpoints/texts.ts';
import type { Checkpoints } from '../checkpoints.ts';
import { disk } from '../disk.ts';
import { textsOf } from '../file-diff.ts';
import { writeInPlace } from '../journal.ts';
import { fileError, statOf } from '../paths.ts';
import type { Change } from '../workspace.ts';
import type { Track } from './unwind.ts';

export interface RevertOptions extends MergingOptions {
  checkpoints: Checkpoints;
  /** Where the steps' contents are, if not in `checkpoints`. */
  source?: Texts;
  /** Hears each thing that has been done. */
  did(step: FileStep): void;
}

export interface Reverted {
  track: Track;
  /** Why it failed. It may work later. */
  error?: string;
  /** For the user, such as why it is not saved. */
  notes: string[];
}

export function isChanged({ now, path, text, removed, mode }: Track): boolean {
  return text !== now?.text || (now !== undefined && path !== now.path) || Boolean(removed ?? mode);
}

/** File by file, so that one that fails holds up no other. `done` is what undoing this would have to undo. */
export async function revert(
  tracks: Track[],
  given: RevertOptions,
): Promise<{ results: Reverted[]; done: FileStep[] }> {
  const done: FileStep[] = [];
  const did = (step: FileStep): void => {
    done.push(step);
    given.did(step);
  };
  const options = { ...given, did };
  const results = tracks.filter(isChanged).map((track): Reverted => ({ track, notes: [] }));
  const attempt = async (result: Reverted, action: () => Promise<string[]>): Promise<void> => {
    if (result.error) return;
    try {
      result.notes.push(...(await action()));
    } catch (error) {
      if (!(error instanceof KiwiError)) throw error;
      result.error = error.message;
    }
  };

  // Names are freed before they are taken again.
  for (const result of results) await attempt(result, () => removeIfNew(result.track, options));
  const staying = results.filter(({ track }) => track.now && track.text !== undefined && !track.removed);
  await inNameOrder(staying, (result) => attempt(result, () => moveAndEdit(result.track, options)), options);
  for (const step of tracks.flatMap((track) => track.steps)) {
    if ('folder' in step && step.folder) removeEmptyFolders(step.folder, dirname(pathAfter(step)));
  }
  for (const result of results) await attempt(result, () => bringBack(result.track, options));
  if (results.some(({ track }) => track.isOnDisk)) await options.workspace().reload();
  return { results, done };
}

/** Each file after the one that has its old name. Where files have swapped names, one steps aside first. */
async function inNameOrder(
  results: Reverted[],
  visit: (result: Reverted) => Promise<void>,
  options: RevertOptions,
): Promise<void> {
  const waiting = new Map(results.map((result) => [result.track.now?.path, result]));
  const entered = new Set<Reverted>();
  const enter = async (result: Reverted): Promise<void> => {
    const name = result.track.now?.path;
    if (!waiting.has(name)) return;
    if (entered.has(result)) return stepAside(result.track, options);
    entered.add(result);
    const inTheWay = waiting.get(result.track.path);
    if (inTheWay && inTheWay !== result) await enter(inTheWay);
    await visit(result);
    waiting.delete(name);
  };
  for (const result of results) await enter(result);
}

async function stepAside(track: Track, options: RevertOptions): Promise<void> {
  if (!track.now) return;
  const to = `${track.now.path}.rewinding`;
  await apply(
    { kind: 'rename', path: track.now.path, to, before: track.now, after: track.now.text },
    options,
  );
  track.now = await options.workspace().read(to);
}

async function apply(change: Change, options: RevertOptions): Promise<string[]> {
  if ((change.kind === 'delete' || change.kind === 'rename') && change.before.unsaved) {
    throw new KiwiError('It has unsaved work in the editor.');
  }
  const { texts } = options.checkpoints;
  let step: FileStep | undefined;
  const { changes, files } = await applyMerging([change], { ...options, verbatim: true }, ([tried]) => {
    step = unlessFull(() => tried && fileStepOf(tried, texts));
  });
  if (step) options.did(step);
  const [[applied = change], [file]] = [changes, files];
  const formatted = file?.text !== undefined && file.text !== textsOf(applied).after;
  return [
    file?.notSaved && `not saved: ${file.notSaved}`,
    file?.warning,
    formatted && 'changed again on saving',
    !step && 'no room for a copy, so /redo cannot take this back',
  ].filter((note) => typeof note === 'string');
}

/** An undoing may be what frees the disk, so it goes on without its own checkpoint. */
function unlessFull<T>(keep: () => T): T | undefined {
  try {
    return keep();
  } catch (error) {
    if (error instanceof KiwiError) return undefined;
    throw error;
  }
}

async function removeIfNew({ now, text, removed }: Track, options: RevertOptions): Promise<string[]> {
  return now && (text === undefined || removed)
    ? apply({ kind: 'delete', path: now.path, before: now }, options)
    : [];
}

async function moveAndEdit(track: Track, options: RevertOptions): Promise<string[]> {
  const { now, path, text, mode, isOnDisk } = track;
  if (!now || text === undefined) return [];
  // Of a change of mode and one of text, the file must be writable between the two.
  const modeFirst = mode && !(mode.now & 0o200);
  if (modeFirst) changeMode(now.path, mode, options);
  const edit = { path: now.path, before: now, after: text };
  // A buffer cannot give back every byte that a program changed, such as mixed line endings.
  const workspace = isOnDisk && !now.unsaved ? () => disk : options.workspace;
  const notes: string[] = [];
  if (path !== now.path) notes.push(...(await apply({ kind: 'rename', to: path, ...edit }, options)));
  else if (text !== now.text)
    notes.push(...(await apply({ kind: 'edit', ...edit }, { ...options, workspace })));
  if (mode && !modeFirst) changeMode(path, mode, options);
  return notes;
}

function changeMode(path: string, { now, was }: NonNullable<Track['mode']>, options: RevertOptions): void {
  try {
    fs.chmodSync(path, was);
  } catch (error) {
    throw fileError('change the mode of', path, error);
  }
  options.did({ kind: 'mode', path, was: now, now: was });
}

/** From its very bytes, with its mode, which its text alone would not give back. */
async function bringBack({ path, text, removed }: Track, options: RevertOptions): Promise<string[]> {
  if (!removed || text === undefined) return [];
  const { link, bytes, mode, opaque } = removed;
  const { texts } = options.checkpoints;
  const folder = missingFolder(path);
  if (entryPath(path) !== path) throw new KiwiError('A symlink has taken the place of its folder.');
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    if (link !== undefined) fs.symlinkSync(link, path);
    else if (bytes !== undefined) writeInPlace(path, undefined, (options.source ?? texts).bytes(bytes), mode);
    else throw new KiwiError('It was over 20 MB, so no copy was kept.');
    if (link === undefined) fs.chmodSync(path, mode);
  } catch (error) {
    throw fileError('restore', path, error);
  }
  const after = unlessFull(() => texts.keep(removed.text));
  if (after) options.did({ kind: 'create', path, after, folder, opaque });
  await options.workspace().reload();
  const now = text === removed.text || opaque ? undefined : await options.workspace().read(path);
  return now ? apply({ kind: 'edit', path, before: now, after: text }, options) : [];
}

function removeEmptyFolders(top: string, folder: string): void {
  if (!isInside(top, folder)) return;
  try {
    if (statOf(folder)) fs.rmdirSync(folder);
    removeEmptyFolders(top, dirname(folder));
  } catch {
    // It holds something else by now, and stays.
  }
}
