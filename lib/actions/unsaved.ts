import { untilAborted } from '../base/abort.ts';
import { displayPath, isInside } from '../base/project-dirs.ts';
import { count } from '../base/text/clip.ts';
import type { Actions } from './actions.ts';
import { converseAbout } from './approval.ts';
import type { Turn } from './turn.ts';

/**
 * A command reads the disk. Asks, once a turn, whether to save the buffers that differ from it, and returns
 * a note that names those still unsaved.
 */
export async function offerToSave(actions: Actions, turn: Turn): Promise<string[]> {
  const { requests, project } = actions.conversation;
  const { dirs, workspace } = project;
  const paths = (await untilAborted(workspace.unsaved(), turn.signal))
    .map(({ path }) => path)
    .filter((path) => isInside(dirs.project, path));
  if (!paths.length) return [];

  const mayAsk = !actions.actor.role?.explore;
  if (mayAsk && !turn.savable)
    await requests.converse(async (put) => {
      if (turn.savable) return;
      const { choice } = await converseAbout(
        actions,
        turn,
        {
          kind: 'approve',
          title: `Save ${count(paths.length, 'buffer')} first?`,
          reason: 'the command would see the old text on disk; it runs either way',
          body: paths.map((path) => displayPath(dirs, path)).join('\n'),
          canAlways: false,
        },
        [],
        put,
      );
      turn.savable = choice === 'no' ? [] : paths;
    }, turn.signal);

  const agreed = mayAsk ? paths.filter((path) => turn.savable?.includes(path)) : [];
  const failed = agreed.length ? await untilAborted(workspace.save(agreed), turn.signal) : [];
  for (const { path, error } of failed)
    actions.conversation.warn(`${displayPath(dirs, path)} could not be saved: ${error}.`);
  const left = [
    ...paths.filter((path) => !agreed.includes(path)).map((path) => displayPath(dirs, path)),
    ...failed.map(({ path, error }) => `${displayPath(dirs, path)} (${error})`),
  ];
  return left.length
    ? [`Unsaved in the editor, so this saw the older text on disk: ${left.join(', ')}.`]
    : [];
}
