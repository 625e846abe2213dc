// Records what changed on disk while something ran: a command, a hook, an outside agent's turn.
import { untilAborted } from '../base/abort.ts';
import { displayPath } from '../base/project-dirs.ts';
import { realPath } from '../base/real-path.ts';
import { count } from '../base/text/clip.ts';
import { inlineCode } from '../base/text/markdown.ts';
import type { Conversation } from '../core/conversation.ts';
import type { LiveItem } from '../core/transcript.ts';
import type { FileDiff } from '../protocol/messages.ts';
import { diffsOf } from '../workspace/checkpoints/diffs.ts';
import { pathAfter, type Step } from '../workspace/checkpoints/steps.ts';
import { noteUnfinished } from '../workspace/checkpoints/unfinished.ts';

/** /diff has them all. */
const MAX_SHOWN_FILES = 30;
const MAX_NAMED = 10;

export interface RecordOptions {
  /** One line, by which /rewind and /why name the step: "Run make". */
  title: string;
  signal: AbortSignal;
  /** The running item to show the changes under. Without one they get an item of their own. */
  live?: LiveItem;
  /** Whether /rewind says that it ran even if it changed no file, since it may have done other things. */
  isListed?: boolean;
}

/** The conversations that have been told why nothing is recorded, and what they were told. */
const told = new WeakMap<Conversation, string>();

/**
 * Runs `work`, and makes what it changes in the project's files a step of the present turn, also if it throws.
 * Calls may nest and overlap, and Kiwi's own edits may land meanwhile: each change is recorded once.
 */
export async function recordChanges<T>(
  conversation: Conversation,
  { title, signal, live, isListed }: RecordOptions,
  work: () => Promise<T>,
): Promise<T> {
  const { project, record } = conversation;
  const { checkpoints } = record;
  const turn = (): number => record.lastTurn;
  const recorder = await project.recorder();
  let isNoted = false;
  const onFailure = (reason: string): void => {
    isNoted = true;
    checkpoints.noteIrreversible(turn(), title);
    if (told.get(conversation) === reason || signal.aborted) return;
    told.set(conversation, reason);
    conversation.warn(
      `Kiwi cannot record what commands change in this folder, so /diff and /rewind miss it: ${reason.replace(/\.$/, '')}.`,
    );
  };
  const onStep = (step: Step): void => {
    isNoted = true;
    show(conversation, step, live);
  };
  const owner = {};
  if (!recorder.isWarm) conversation.setActivity(owner, 'copying the project, for undo');
  let finish: (() => void) | undefined;
  try {
    return await recorder.record({ title, turn, checkpoints, signal, onStep, onFailure }, () => {
      conversation.setActivity(owner, undefined);
      finish = noteUnfinished({
        kind: 'program',
        title,
        conversation: conversation.id,
        path: realPath(project.dirs.project),
      }).end;
      return work();
    });
  } finally {
    finish?.();
    if (finish && isListed && !isNoted) checkpoints.noteRan(turn(), title);
    conversation.setActivity(owner, undefined);
    // The work's result stands even if the editor cannot reload just now.
    await untilAborted(project.workspace.reload(), signal).catch(() => {});
  }
}

function show(conversation: Conversation, step: Step, live: LiveItem | undefined): void {
  const { dirs } = conversation.project;
  const { files, unkept = [], ran = '' } = step;
  const paths = [...new Set(files.map(pathAfter))];
  const shown = new Set(paths.slice(0, MAX_SHOWN_FILES));
  const diff: FileDiff[] = diffsOf(
    files.filter((file) => shown.has(pathAfter(file))),
    conversation.record.checkpoints.texts,
    dirs,
  );
  const last = diff.at(-1);
  if (last && paths.length > shown.size)
    last.label += `, and ${count(paths.length - shown.size, 'more file')} in /diff`;
  if (live) live.update({ diff: [...(live.item.diff ?? []), ...diff] });
  else if (last) conversation.transcript.add('tool', { title: ran, state: 'done', diff });
  if (paths.length > 0) conversation.emit({ type: 'edited', paths });
  if (unkept.length === 0) return;
  const lines = unkept.map(({ path, why }) => `- ${inlineCode(displayPath(dirs, path))}: ${why}`);
  if (lines.length > MAX_NAMED) lines.splice(MAX_NAMED, Infinity, `- and ${lines.length - MAX_NAMED} more`);
  conversation.warn(['/rewind cannot undo all that this changed:', ...lines].join('\n'));
}
