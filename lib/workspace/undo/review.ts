import type { ProjectDirs } from '../../base/project-dirs.ts';
import type { FileDiff, Proposal, Verdict } from '../../protocol/messages.ts';
import { describeMode } from '../checkpoints/diffs.ts';
import { destinationOf, fileDiff } from '../file-diff.ts';
import { applyVerdicts, propose } from '../proposals.ts';
import type { Change } from '../workspace.ts';
import { isChanged } from './revert.ts';
import type { Track } from './unwind.ts';

/** Kiwi's net change to one file, without what others did to it. */
export interface NetChange {
  track: Track;
  change: Change;
  proposal: Proposal;
}

export function netChanges(tracks: Track[], dirs: ProjectDirs): NetChange[] {
  return tracks.flatMap((track) => {
    const change = isChanged(track) || track.isAdopted ? changeOf(track) : undefined;
    if (!change) return [];
    // A frontend draws on the file under its present name.
    const path = destinationOf(change);
    const mode = track.mode ? describeMode(track.mode) : '';
    return propose([change], dirs).map((proposal) => ({
      track,
      change,
      proposal: { ...proposal, path, label: proposal.label + mode },
    }));
  });
}

/** What undoing would do to each file. */
export function reversals(tracks: Track[], dirs: ProjectDirs): FileDiff[] {
  return tracks.filter(isChanged).map((track) => {
    const diff = fileDiff(reversalOf(track), dirs);
    const { mode } = track;
    return { ...diff, label: diff.label + (mode ? describeMode({ was: mode.now, now: mode.was }) : '') };
  });
}

function reversalOf({ now, path, text }: Track): Change {
  if (!now) return { kind: 'create', path, after: text ?? '' };
  if (text === undefined) return { kind: 'delete', path: now.path, before: now };
  const edit = { path: now.path, before: now, after: text };
  return path === now.path ? { kind: 'edit', ...edit } : { kind: 'rename', to: path, ...edit };
}

function changeOf({ now, path, text, isAdopted, mode }: Track): Change | undefined {
  if (now && (text === undefined || isAdopted)) return { kind: 'create', path: now.path, after: now.text };
  if (text === undefined) return undefined;
  const before = { path, text, unsaved: false };
  if (!now) return { kind: 'delete', path, before };
  if (path !== now.path) return { kind: 'rename', path, to: now.path, before, after: now.text };
  return text === now.text && !mode ? undefined : { kind: 'edit', path, before, after: now.text };
}

/** Where the verdict takes a file, and what to tell the model. Undefined if the user kept it as it is. */
export function afterVerdict(
  { track, change }: NetChange,
  verdict: Verdict,
  dirs: ProjectDirs,
): { track: Track; note: string } | undefined {
  const { changes, notes } = applyVerdicts([change], [{ ...verdict, path: change.path }], dirs);
  const [kept] = changes;
  const note = notes.get(change.path);
  if (!note) return undefined;
  if (!kept || kept.kind === 'delete') return { track, note };
  // What stands in for a file's text cannot be written into it.
  if (track.now?.opaque || track.removed?.opaque) return undefined;
  const where = track.now ? { path: track.now.path, removed: undefined, mode: undefined } : {};
  return { track: { ...track, ...where, text: kept.after, problems: [], steps: [] }, note };
}
