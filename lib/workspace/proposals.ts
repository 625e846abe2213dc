import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { withoutBom } from '../base/text/codec.ts';
import type { Proposal, Verdict } from '../protocol/messages.ts';
import { fileDiff, hunksBetween, textsOf, unified } from './file-diff.ts';
import { applyEdits, diffLines } from './lines/diff.ts';
import { adoptLineEnds } from './lines/ends.ts';
import { toLf, withoutEnd } from './lines/split.ts';
import type { Change } from './workspace.ts';

const MAX_NOTE_LINES = 200;

/** The whole texts have LF between lines, as a buffer's lines would be joined. */
export function propose(changes: Change[], dirs: ProjectDirs): Proposal[] {
  return changes.map((change) => {
    const { before, after } = textsOf(change);
    return { ...fileDiff(change, dirs), before: toLf(before), after: toLf(after) };
  });
}

/** What is left of a change, if anything, and what the model must hear. */
interface Outcome {
  change?: Change;
  note?: string;
}

/** The changes that the user kept, and per path a note that tells the model which hunks were kept, refused or rewritten. */
export function applyVerdicts(
  changes: Change[],
  verdicts: Verdict[],
  dirs: ProjectDirs,
): { changes: Change[]; notes: Map<string, string> } {
  const notes = new Map<string, string>();
  const kept = changes.flatMap((proposed) => {
    const { text, rejected = [] } = verdicts.find(({ path }) => path === proposed.path) ?? {};
    const label = displayPath(dirs, proposed.path);
    const { change, note } =
      text === undefined ? withoutHunks(proposed, rejected, label) : rewritten(proposed, text, label);
    if (note) notes.set(proposed.path, note);
    return change ?? [];
  });
  return { changes: kept, notes };
}

function refused(label: string): Outcome {
  return { note: `The user refused the whole change to ${label}, which stays as it was.` };
}

function withoutHunks(change: Change, rejected: number[], label: string): Outcome {
  if (rejected.length === 0) return { change };
  const { before, after } = textsOf(change);
  const out = new Set(rejected);
  const edits = diffLines(before, after);
  const kept = edits.filter((_, index) => !out.has(index));
  if (kept.length === 0) return refused(label);
  if (kept.length === edits.length) return { change };

  const numbers = (isOut: boolean): string => {
    const list = edits.flatMap((_, index) => (out.has(index) === isOut ? index + 1 : []));
    return `${list.length === 1 ? 'hunk' : 'hunks'} ${list.join(', ')}`;
  };
  const hunks = hunksBetween(before, after).filter((_, index) => out.has(index));
  return {
    change: withText(change, applyEdits(before, kept)),
    note: `Of ${edits.length} hunks in ${label}, the user kept ${numbers(false)} and refused ${numbers(true)}. Not applied:\n${unified(hunks, MAX_NOTE_LINES)}`,
  };
}

function rewritten(change: Change, typed: string, label: string): Outcome {
  const { before, after } = textsOf(change);
  const ended = withFinalNewlineOf(after || before, withoutBom(typed));
  if (toLf(ended) === toLf(withoutBom(after))) return { change };
  const text = adoptLineEnds(before.includes('\n') ? before : after, ended);
  const isOpaque = change.kind === 'delete' && change.before.opaque;
  if (isOpaque || (text === before && change.kind !== 'rename')) return refused(label);
  const diff = unified(hunksBetween(toLf(after), toLf(text)), MAX_NOTE_LINES);
  return {
    change: withText(change, text),
    note: `The user rewrote the change to ${label}. From your version to theirs:\n${diff}`,
  };
}

/** Editors add or drop a final newline without being asked, so it is not taken as the user's wish. */
function withFinalNewlineOf(model: string, text: string): string {
  if (model === '' || text === '' || model.endsWith('\n') === text.endsWith('\n')) return text;
  return model.endsWith('\n') ? `${text}\n` : withoutEnd(text);
}

function withText(change: Change, after: string): Change {
  return change.kind === 'delete' ? { ...change, kind: 'edit', after } : { ...change, after };
}
