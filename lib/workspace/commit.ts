import { messageOf } from '../base/errors.ts';
import { displayPath } from '../base/project-dirs.ts';
import { realPath } from '../base/real-path.ts';
import { withoutBom } from '../base/text/codec.ts';
import type { FileDiff } from '../protocol/messages.ts';
import { applyMerging, type Landed, type MergingOptions } from './apply.ts';
import type { Checkpoints } from './checkpoints.ts';
import { type Diagnostic, describeDiagnostics } from './diagnostics.ts';
import { destinationOf, fileDiff, hunksBetween, textsOf, unified } from './file-diff.ts';
import type { SeenFiles } from './seen.ts';
import type { AppliedFile, Change } from './workspace.ts';

export interface CommitOptions extends MergingOptions {
  checkpoints: Checkpoints;
  turn: number;
  seen: SeenFiles;
  /** Whether the model may hear of the diagnostics of a file that the set does not change. */
  mayRead(path: string): boolean;
}

export interface Committed {
  /** What changed, keyed by each change's own `path`, with what the model must know: merged, formatted, unsaved. */
  files: Map<string, { diff: FileDiff; notes: string[] }>;
  /** For the model: new diagnostics, none, or unconfirmed. Empty with no server. */
  diagnostics: string;
  /** A few words on them for the transcript, such as "1 new error". */
  summary?: string;
  introduced: Diagnostic[];
  /** For the user. */
  warnings: string[];
}

const MAX_FORMATTER_LINES = 80;

/**
 * The road's second half: checkpoint, apply (merging with what was typed since), save, diagnose. One set at a
 * time in this process. A KiwiError says why nothing changed.
 */
export async function commitChanges(changes: Change[], options: CommitOptions): Promise<Committed> {
  const { dirs } = options;
  const checkpoint = options.checkpoints.open(options.turn);
  let landed: Landed;
  try {
    landed = await applyMerging(changes, options, checkpoint.expect);
  } catch (error) {
    checkpoint.cancel();
    throw error;
  }

  const files: Committed['files'] = new Map();
  const warnings: string[] = [];
  const finals = landed.changes.map((change, index) => {
    const file = appliedFileOf(change, landed.files);
    const final =
      change.kind === 'delete' ? change : { ...change, after: file?.text ?? withoutBom(change.after) };
    const notes = notesOn(changes[index] ?? change, change, final, options);
    const label = displayPath(dirs, destinationOf(change));
    if (file?.notSaved) notes.push(`${label} is changed in the editor but not saved: ${file.notSaved}`);
    if (file?.notSaved) options.seen.unsaved.add(destinationOf(change));
    if (file?.warning) {
      notes.push(file.warning);
      warnings.push(file.warning);
    }
    files.set(change.path, { diff: { ...fileDiff(final, dirs), path: destinationOf(final) }, notes });
    remember(final, options.seen);
    return final;
  });
  try {
    checkpoint.settle(finals);
  } catch (error) {
    warnings.push(`${messageOf(error)} /rewind may not undo what the formatter did.`);
  }
  const changed = new Set(finals.map(destinationOf));
  const mayTell = (path: string): boolean => changed.has(path) || options.mayRead(path);
  return {
    files,
    warnings,
    introduced: landed.diagnostics?.introduced ?? [],
    ...describeDiagnostics(landed.diagnostics, dirs, mayTell),
  };
}

function appliedFileOf(change: Change, files: AppliedFile[]): AppliedFile | undefined {
  const wanted = destinationOf(change);
  return (
    files.find(({ path }) => path === wanted) ?? files.find(({ path }) => realPath(path) === realPath(wanted))
  );
}

function notesOn(approved: Change, applied: Change, final: Change, { dirs }: CommitOptions): string[] {
  const label = displayPath(dirs, destinationOf(final));
  const notes: string[] = [];
  if (textsOf(approved).before !== textsOf(applied).before) {
    notes.push(`${label} was changed in the meantime on other lines, and the edit was merged with that.`);
  }
  const [written, formatted] = [withoutBom(textsOf(applied).after), withoutBom(textsOf(final).after)];
  if (written !== formatted) {
    const diff = unified(hunksBetween(written, formatted), MAX_FORMATTER_LINES);
    notes.push(`On saving, the user's formatter changed ${label}:\n${diff}`);
  }
  return notes;
}

function remember(change: Change, seen: SeenFiles): void {
  if (change.kind === 'create') seen.record(change.path, withoutBom(change.after));
  else if (change.kind === 'delete') seen.record(change.path, undefined);
  else seen.follow(change.path, change.before.text, change.after, destinationOf(change));
}
