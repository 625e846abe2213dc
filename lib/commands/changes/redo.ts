import { KiwiError } from '../../base/errors.ts';
import { unwind } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';
import { section, takeBack } from './report.ts';

/** Undoes the last undoing, by the same merge around what was done since. */
export async function redo(context: CommandContext): Promise<void> {
  const { checkpoints, conversation } = context;
  const undoing = checkpoints.lastUndoing();
  if (!undoing) throw new KiwiError('There is no rewind to take back.');
  await context.stopAgents();
  const { files, steps, lastTurn } = undoing;
  // What a program changed goes back the way that it came.
  const ran = steps.find((step) => step.ran !== undefined && step.files.length > 0)?.ran;
  const tracks = await unwind([{ files, ran }], checkpoints, context.workspace());
  const { failed, undone, left } = await takeBack(tracks, context, { command: '/redo' });
  if (context.signal.aborted) throw new KiwiError('Interrupted. Run /redo again to finish.');
  checkpoints.redo(
    undoing,
    files.filter((file) => failed.has(file)),
  );

  const hasChat = lastTurn === conversation.record.lastTurn;
  if (hasChat) conversation.rewind({ redo: true });
  const chat =
    lastTurn === undefined
      ? ''
      : hasChat
        ? ' The chat is back.'
        : ' The chat has gone on since, and stays as it is.';
  const report = [
    ...section(
      'Redone:',
      undone.map((line) =>
        line.replace('`: reverted', '`: changed again').replace('`: moved back', '`: moved'),
      ),
    ),
    ...section('Not redone:', left),
  ];
  context.say([`Took back the last rewind.${chat}`, ...report].join('\n\n'));
  if (report.length > 0 && (!hasChat || left.length > 0))
    context.tell(['The user brought back file changes that they had undone.', ...report].join('\n'));
}
