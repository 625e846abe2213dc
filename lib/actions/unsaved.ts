import { untilAborted } from '../base/abort.ts';
import { displayPath, isInside } from '../base/project-dirs.ts';
import { realPath } from '../base/real-path.ts';
import { count } from '../base/text/clip.ts';
import type { Actions } from './actions.ts';
import { converseAbout } from './approval.ts';
import type { Turn } from './turn.ts';

/**
 * A command reads the disk. Asks, once a turn, whether to save the buffers that differ from it, and returns
 * notes that name those still unsaved, and those that the model last knew as unsaved.
 */
export async function offerToSave(actions: Actions, turn: Turn, reader = 'the command'): Promise<string[]> {
  const { requests, project } = actions.conversation;
  const { dirs, workspace } = project;
  const unsaved = async (): Promise<string[]> =>
    (await untilAborted(workspace.unsaved(), turn.signal))
      .map(({ path }) => path)
      .filter((path) => isInside(dirs.project, path));
  const paths = await unsaved();

  const mayAsk = !actions.actor.role?.explore;
  if (paths.length && mayAsk && !turn.savable)
    await requests.converse(async (put) => {
      if (turn.savable) return;
      const { choice } = await converseAbout(
        actions,
        turn,
        {
          kind: 'approve',
          title: `Save ${count(paths.length, 'buffer')} first?`,
          reason: `${reader} would see the old text on disk; it runs either way`,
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
  // The user may have saved by hand while they were asked.
  const left = paths.length ? await unsaved() : [];
  const told = actions.seen.unsaved;
  const saved = [...told].filter(
    (path) => isInside(dirs.project, path) && !left.some((each) => realPath(each) === realPath(path)),
  );
  told.clear();
  for (const path of left) told.add(path);
  const list = (some: string[]): string =>
    some
      .map((path) => {
        const error = failed.find((each) => each.path === path)?.error;
        return displayPath(dirs, path) + (error ? ` (${error})` : '');
      })
      .join(', ');
  return [
    ...(saved.length ? [`Saved by now, so this saw the same text as the editor: ${list(saved)}.`] : []),
    ...(left.length ? [`Unsaved in the editor, so this saw the older text on disk: ${list(left)}.`] : []),
  ];
}
