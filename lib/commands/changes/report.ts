// What /diff, /rewind, /redo and /why share: taking files back, and saying how it went.
import { KiwiError } from '../../base/errors.ts';
import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { showControls } from '../../base/text/controls.ts';
import { fenced, inlineCode } from '../../base/text/markdown.ts';
import { parseLog } from '../../history/reader.ts';
import { type LoggedTurn, loggedTurns } from '../../history/turns.ts';
import type { FileDiff } from '../../protocol/messages.ts';
import type { FileStep, Step, Undoing } from '../../workspace/checkpoints/steps.ts';
import type { Texts } from '../../workspace/checkpoints/texts.ts';
import { noteUnfinished } from '../../workspace/checkpoints/unfinished.ts';
import { unified } from '../../workspace/file-diff.ts';
import { type Reverted, revert } from '../../workspace/undo/revert.ts';
import type { Track } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';

const MAX_LISTED = 40;

export interface Outcome {
  results: Reverted[];
  /** What was done to the files, for /redo. */
  done: FileStep[];
  /** The parts of steps that could not be undone now, and may be later. */
  failed: Set<FileStep>;
  /** One line of Markdown for each file that was taken back, and for each thing that was not. */
  undone: string[];
  left: string[];
}

/** `command` is what to type to finish the job, should Kiwi be killed in it. */
export async function takeBack(
  tracks: Track[],
  context: CommandContext,
  { command, source }: { command: string; source?: Texts },
): Promise<Outcome> {
  const { dirs, checkpoints, signal, workspace } = context;
  const { save } = context.settings.current;
  const note = noteUnfinished({
    kind: 'undoing',
    command,
    conversation: checkpoints.conversation,
    path: realPath(dirs.project),
  });
  const { results, done } = await revert(tracks, {
    source,
    did: note.did,
    workspace,
    dirs,
    checkpoints,
    signal,
    save,
    diagnosticsTimeoutMs: 0,
  }).finally(note.end);
  const reverted = results.filter(({ error }) => !error);
  const paths = [...new Set(reverted.flatMap(({ track }) => [track.now?.path ?? track.path, track.path]))];
  if (paths.length) context.conversation.emit({ type: 'edited', paths });
  const name = ({ path, now }: Track): string => inlineCode(displayPath(dirs, now?.path ?? path));
  return {
    results,
    done,
    failed: new Set(results.flatMap(({ track, error }) => (error ? track.steps : []))),
    undone: results.flatMap(({ track, error, notes }) =>
      error ? [] : `${name(track)}: ${[whatWasDone(track, dirs), ...notes].join('; ')}`,
    ),
    left: [
      ...tracks.flatMap((track) => track.problems.map((problem) => `${name(track)}: ${problem}`)),
      ...results.flatMap(({ track, error }) => (error ? `${name(track)}: ${error}` : [])),
    ],
  };
}

function whatWasDone({ now, path, text, removed }: Track, dirs: ProjectDirs): string {
  if (text === undefined) return 'removed';
  if (removed && !now) return 'brought back';
  return now?.path === path ? 'reverted' : `moved back to ${inlineCode(displayPath(dirs, path))}`;
}

/** Keeps what /redo needs. Returns what to add to the report. */
export function offerRedo({ checkpoints }: CommandContext, undoing: Omit<Undoing, 'number'>): string[] {
  if (undoing.files.length === 0 && undoing.lastTurn === undefined) return [];
  try {
    checkpoints.noteUndoing(undoing);
    return ['`/redo` takes this back.'];
  } catch (error) {
    if (!(error instanceof KiwiError)) throw error;
    return [`${error.message} \`/redo\` cannot take this back.`];
  }
}

export function turnsOf({ conversation }: CommandContext): Map<number, LoggedTurn> {
  const { record, id } = conversation;
  return loggedTurns(record.lastTurn > 0 ? parseLog(record.text(), id).records : []);
}

/** A line for each file that changed from turn `first` on, and of whose change nothing is stored. */
export function notKept(steps: Step[], first: number, context: CommandContext): string[] {
  const stored = new Set(steps.map(({ turn }) => turn));
  const gone = [...turnsOf(context)].flatMap(([turn, { changed }]) =>
    turn < first || stored.has(turn) ? [] : changed,
  );
  return [
    ...[...new Set(gone)].map(
      (label) => `${inlineCode(label)}: its checkpoint is gone, so it stays as it is`,
    ),
    ...unkeptIn(steps, context.dirs),
  ];
}

export function unkeptIn(steps: Step[], dirs: ProjectDirs): string[] {
  const lines = steps.flatMap(({ unkept = [] }) =>
    unkept.map(({ path, why }) => `${inlineCode(displayPath(dirs, path))}: ${why}`),
  );
  return [...new Set(lines)];
}

/** `maxLines` is for each file. */
export function asMarkdown(diffs: FileDiff[], maxLines: number): string {
  const blocks = diffs.map(({ label, kind, hunks }) => {
    const heading =
      inlineCode(label) + { create: ' (new)', delete: ' (deleted)', edit: '', rename: '' }[kind];
    return hunks.length === 0
      ? heading
      : `${heading}\n${fenced(showControls(unified(hunks, maxLines)), 'diff')}`;
  });
  return blocks.join('\n\n');
}

/** A heading and its list, or nothing for an empty one. */
export function section(heading: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : [];
  return [[heading, ...[...lines.slice(0, MAX_LISTED), ...more].map((line) => `- ${line}`)].join('\n')];
}
