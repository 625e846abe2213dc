import type { Place } from '../place.ts';
import type { FileDiff } from '../protocol/messages.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { SeenFiles } from './seen.ts';
import type { ApplyOptions, Change, Workspace } from './workspace.ts';

export interface CommitOptions extends ApplyOptions {
  /** Asked again at each attempt, since the editor may come or go. */
  workspace(): Workspace;
  place: Place;
  checkpoints: Checkpoints;
  turn: number;
  seen: SeenFiles;
}

export interface Committed {
  /** What changed, keyed by each change's own `path`, with what the model must know: merged, formatted, unsaved. */
  files: Map<string, { diff: FileDiff; notes: string[] }>;
  /** For the model: new diagnostics, none, or unconfirmed. Empty with no server. */
  diagnostics: string;
  /** A few words on them for the transcript, such as "1 new error". */
  summary?: string;
  /** For the user. */
  warnings: string[];
}

/**
 * The road's second half: checkpoint, apply (merging with what was typed since), save, diagnose. One set at a
 * time in this process. A KiwiError says why nothing changed.
 */
export declare function commitChanges(changes: Change[], options: CommitOptions): Promise<Committed>;
