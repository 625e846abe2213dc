import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { clipLine, count } from '../base/text/clip.ts';
import type { FileDiff, Hunk } from '../protocol/messages.ts';
import { diffLines, endOffset } from './lines/diff.ts';
import { lineStart, nextLineStart, splitLines, withoutEnd } from './lines/split.ts';
import type { Change } from './workspace.ts';

const CONTEXT_LINES = 3;

/** A missing file counts as an empty one. */
export function textsOf(change: Change): { before: string; after: string } {
  return {
    before: change.kind === 'create' ? '' : change.before.text,
    after: change.kind === 'delete' ? '' : change.after,
  };
}

/** Where the file is once the change is made. */
export function destinationOf(change: Change): string {
  return change.kind === 'rename' ? change.to : change.path;
}

export function fileDiff(change: Change, dirs: ProjectDirs): FileDiff {
  const { before, after } = textsOf(change);
  const moved = change.kind === 'rename' ? ` -> ${displayPath(dirs, change.to)}` : '';
  return {
    kind: change.kind,
    path: change.path,
    label: displayPath(dirs, change.path) + moved,
    hunks: hunksBetween(before, after),
  };
}

/** One hunk for each edit of `diffLines`, in the same order. */
export function hunksBetween(before: string, after: string): Hunk[] {
  const edits = diffLines(before, after);
  const lines = (from: number, to: number): string[] => splitLines(before.slice(from, to)).map(withoutEnd);
  let shown = 0;
  return edits.map((edit, index) => {
    const end = endOffset(edit);
    const [floor, ceiling] = [shown, edits[index + 1]?.offset ?? before.length];
    let top = edit.offset;
    shown = end;
    for (let line = 0; line < CONTEXT_LINES; line++) {
      if (top > floor) top = lineStart(before, top - 1);
      if (shown < ceiling) shown = nextLineStart(before, shown);
    }
    return {
      oldStart: edit.oldLine + 1,
      newStart: edit.newLine + 1,
      removed: edit.removed.map(withoutEnd),
      added: edit.added.map(withoutEnd),
      above: lines(top, edit.offset),
      below: lines(end, shown),
    };
  });
}

/** Hunks as the text of a unified diff, cut at `maxLines`. */
export function unified(hunks: Hunk[], maxLines: number): string {
  const lines = hunks.flatMap(({ oldStart, newStart, above, removed, added, below }) => {
    const range = (start: number, changed: string[]): string =>
      `${start - above.length},${above.length + changed.length + below.length}`;
    return [
      `@@ -${range(oldStart, removed)} +${range(newStart, added)} @@`,
      ...above.map((line) => ` ${line}`),
      ...removed.map((line) => `-${line}`),
      ...added.map((line) => `+${line}`),
      ...below.map((line) => ` ${line}`),
    ];
  });
  const cut = lines.length > maxLines ? [`[... ${count(lines.length - maxLines, 'more line')}]`] : [];
  return [...lines.slice(0, maxLines).map(clipLine), ...cut].join('\n');
}

/** Whether a note holds a diff that `unified` cut short. */
export const hasCutDiff = (note: string): boolean => /\[\.\.\. \d+ more (line|character)s?\]$/m.test(note);
