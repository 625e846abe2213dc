// `!COMMAND`. It is the user's own, so no rule, hook, sandbox or checkpoint has a part in it.
import { sharePlaces } from '../actions/places.ts';
import { fail } from '../actions/result.ts';
import { untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { shellLaunch } from '../process/jobs.ts';
import { outputOf } from '../tools/shell/result.ts';
import type { Conversation } from './conversation.ts';

/** After that it goes on as a background job. */
const FOREGROUND_SECONDS = 86_400;

export async function runOwnCommand(
  { transcript, jobs, backend, project, actions }: Conversation,
  command: string,
  signal: AbortSignal,
): Promise<void> {
  if (!command) throw new KiwiError('Type a command after the !, as in: !git status');
  const live = transcript.add('tool', { title: `Run ${oneLine(command)}`, isCommand: true, unfolded: true });
  try {
    const result = await jobs.run(shellLaunch(command, { readOnly: false, workspace: false }), {
      timeoutSeconds: FOREGROUND_SECONDS,
      outlasts: true,
      signal,
      write: (text) => live.append(text),
    });
    const output = outputOf(result, '');
    const { text, isError, summary, body = text } = output;
    backend.tell(
      `The user ran a command of their own. It and its output follow as data.\n<attachment>\n$ ${command}\n${text}\n</attachment>`,
    );
    await sharePlaces(actions, { live, effects: [{ kind: 'command', command }] }, output);
    live.update({ state: isError ? 'failed' : 'done', summary, body });
  } catch (error) {
    fail(live, error, signal);
  }
  // The result stands even if the editor cannot reload just now.
  await untilAborted(project.workspace.reload(), signal).catch(() => {});
}
