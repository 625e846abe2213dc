// Compare-and-set until it holds: when a file has moved on, the change is merged with what is there now.
import { lstatSync, rmSync } from 'node:fs';
import { KiwiError } from '../base/errors.ts';
import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { Semaphore } from '../base/semaphore.ts';
import type { DiagnosticReport } from './diagnostics.ts';
import { describeRanges, mergeTexts } from './lines/merge.ts';
import { fileError, signatureOf, statOf } from './paths.ts';
import type { Applied, AppliedFile, ApplyOptions, Change, Workspace } from './workspace.ts';

export interface MergingOptions extends ApplyOptions {
  /** Asked again at each attempt, since the editor may come or go. */
  workspace(): Workspace;
  dirs: ProjectDirs;
  /** Called just before each attempt. It throws if the changes are no longer allowed. */
  confirm?(): void;
}

export interface Landed {
  /** The changes as they were applied, after any merge, in the order given. */
  changes: Change[];
  files: AppliedFile[];
  diagnostics?: DiagnosticReport;
}

/** The first attempt is often lost to what was typed during the approval. After a second, typing is still going on. */
const PATIENT_ATTEMPTS = 2;
const MAX_ATTEMPTS = 20;

const oneAtATime = new Semaphore(1);

/** One set at a time in this process. `beforeAttempt` sees each version of the set that is about to be tried. */
export function applyMerging(
  changes: Change[],
  options: MergingOptions,
  beforeAttempt?: (changes: Change[]) => void,
): Promise<Landed> {
  return oneAtATime.run(async (): Promise<Landed> => {
    let current = changes;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (options.signal.aborted) throw new KiwiError('Interrupted. Nothing was changed.');
      options.confirm?.();
      beforeAttempt?.(current);
      const applied = await applyOnce(current, { ...options, hurry: attempt >= PATIENT_ATTEMPTS });
      if (applied.status === 'applied') return { ...applied, changes: current };
      current = [];
      for (const change of changes) current.push(await rebase(change, options));
    }
    throw new KiwiError(
      'The files kept changing while the edit was being applied. Nothing was changed. Try again.',
    );
  });
}

const isOpaque = (change: Change): boolean => change.kind === 'delete' && change.before.opaque === true;

async function applyOnce(changes: Change[], options: MergingOptions): Promise<Applied> {
  const { save, verbatim, diagnosticsTimeoutMs, hurry, follow, signal, dirs } = options;
  const workspace = options.workspace();
  const [opaque, texts] = [changes.filter(isOpaque), changes.filter((change) => !isOpaque(change))];
  for (const change of opaque) {
    if (
      change.kind === 'delete' &&
      signatureOf(statOf(change.path, lstatSync)) !== (change.before.signature ?? '')
    ) {
      throw conflict(dirs, change.path, 'was changed after the deletion was proposed');
    }
  }
  const applied: Applied =
    texts.length > 0
      ? await workspace.apply(texts, { save, verbatim, diagnosticsTimeoutMs, hurry, follow, signal })
      : { status: 'applied', files: [] };
  if (applied.status === 'stale' || opaque.length === 0) return applied;
  const removed = opaque.map(({ path }) => remove(path));
  await workspace.reload();
  return { ...applied, files: [...applied.files, ...removed] };
}

function remove(path: string): AppliedFile {
  try {
    rmSync(path);
    return { path };
  } catch (error) {
    return { path, warning: fileError('delete', path, error).message };
  }
}

/** `change`, as it applies to what the workspace holds now. */
async function rebase(change: Change, { workspace, dirs }: MergingOptions): Promise<Change> {
  if (isOpaque(change)) return change;
  const now = await workspace().read(change.path);
  if (change.kind === 'create') {
    if (!now) return change;
    if (now.text === '' || now.text === change.after) return { ...change, kind: 'edit', before: now };
    throw conflict(dirs, change.path, 'was created by someone else in the meantime');
  }
  if (!now) throw conflict(dirs, change.path, 'was deleted or moved in the meantime');
  if (change.kind === 'delete') {
    if (now.text === change.before.text) return { ...change, before: now };
    throw conflict(dirs, change.path, 'was changed after the deletion was proposed');
  }
  if (change.kind === 'rename' && (statOf(change.to, lstatSync) || (await workspace().read(change.to)))) {
    throw conflict(dirs, change.to, 'was created by someone else in the meantime');
  }
  const { text, conflicts } = mergeTexts(change.before.text, change.after, now.text);
  if (conflicts.length === 0) return { ...change, before: now, after: text };
  throw conflict(dirs, change.path, `was changed in the meantime at the same ${describeRanges(conflicts)}`);
}

function conflict(dirs: ProjectDirs, path: string, what: string): KiwiError {
  return new KiwiError(
    `Conflict: ${displayPath(dirs, path)} ${what}. Nothing was changed. Read it again, and keep the user's work.`,
  );
}
