// Takes files back to what `unwind` found. It is the user's own act, so nothing is judged or checkpointed.
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { isInside } from '../../base/project-dirs.ts';
import { applyMerging, type MergingOptions } from '../apply.ts';
import type { Checkpoints } from '../checkpoints.ts';
import { textsOf } from '../file-diff.ts';
import { writeInPlace } from '../journal.ts';
import { fileError, statOf } from '../paths.ts';
import type { Change } from '../workspace.ts';
import type { Track } from './unwind.ts';

export interface RevertOptions extends MergingOptions {
  checkpoints: Checkpoints;
}

export interface Reverted {
  track: Track;
  /** Why it failed. It may work later. */
  error?: string;
  /** For the user, such as why it is not saved. */
  notes: string[];
}

export function isChanged({ now, path, text, removed }: Track): boolean {
  return text !== now?.text || (now !== undefined && path !== now.path) || removed !== undefined;
}

/** File by file, so that one that fails holds up no other. */
export async function revert(tracks: Track[], options: RevertOptions): Promise<Reverted[]> {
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
  for (const result of results) await attempt(result, () => bringBack(result.track, options));
  for (const step of tracks.flatMap((track) => track.steps)) {
    if ('folder' in step && step.folder)
      removeEmptyFolders(step.folder, dirname('to' in step ? step.to : step.path));
  }
  return results;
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
  const { changes, files } = await applyMerging([change], { ...options, verbatim: true });
  const [[applied = change], [file]] = [changes, files];
  const formatted = file?.text !== undefined && file.text !== textsOf(applied).after;
  return [
    file?.notSaved && `not saved: ${file.notSaved}`,
    file?.warning,
    formatted && 'changed again on saving',
  ].filter((note) => typeof note === 'string');
}

async function removeIfNew({ now, text, removed }: Track, options: RevertOptions): Promise<string[]> {
  return now && (text === undefined || removed)
    ? apply({ kind: 'delete', path: now.path, before: now }, options)
    : [];
}

async function moveAndEdit({ now, path, text }: Track, options: RevertOptions): Promise<string[]> {
  if (!now || text === undefined) return [];
  const edit = { path: now.path, before: now, after: text };
  return apply(
    path === now.path ? { kind: 'edit', ...edit } : { kind: 'rename', to: path, ...edit },
    options,
  );
}

/** From its very bytes, with its mode, which its text alone would not give back. */
async function bringBack({ path, text, removed }: Track, options: RevertOptions): Promise<string[]> {
  if (!removed || text === undefined) return [];
  const { link, bytes, mode } = removed;
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    if (link !== undefined) fs.symlinkSync(link, path);
    else if (bytes !== undefined) writeInPlace(path, undefined, options.checkpoints.content(bytes), mode);
    else throw new KiwiError('It was over 20 MB, so no copy was kept.');
    if (link === undefined) fs.chmodSync(path, mode);
  } catch (error) {
    throw fileError('restore', path, error);
  }
  await options.workspace().reload();
  const now = text === removed.text || removed.opaque ? undefined : await options.workspace().read(path);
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
