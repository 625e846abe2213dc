import { displayPath, isInside } from '../../place.ts';
import { count } from '../../text/clip.ts';
import { untilAborted } from '../abort.ts';
import type { Agent, Turn } from '../agent.ts';
import { converseAbout } from './approval.ts';

/**
 * A command reads the disk. Asks, once a turn, whether to save the buffers that differ from it, and returns
 * a note that names those still unsaved.
 */
export async function offerToSave(agent: Agent, turn: Turn): Promise<string[]> {
  const { workspace, requests, services } = agent.host;
  const { place } = services;
  const paths = (await untilAborted(workspace.unsaved(), turn.signal))
    .map(({ path }) => path)
    .filter((path) => isInside(place.project, path));
  if (!paths.length) return [];

  const mayAsk = !agent.parts.role?.explore;
  if (mayAsk && !turn.savable)
    await requests.converse(async (put) => {
      if (turn.savable) return;
      const { choice } = await converseAbout(
        agent,
        turn,
        {
          kind: 'approve',
          title: `Save ${count(paths.length, 'buffer')} first?`,
          reason: 'the command would see the old text on disk; it runs either way',
          body: paths.map((path) => displayPath(place, path)).join('\n'),
          canAlways: false,
        },
        [],
        put,
      );
      turn.savable = choice === 'no' ? [] : paths;
    }, turn.signal);

  const agreed = mayAsk ? paths.filter((path) => turn.savable?.includes(path)) : [];
  const failed = agreed.length ? await untilAborted(workspace.save(agreed), turn.signal) : [];
  const left = [
    ...paths.filter((path) => !agreed.includes(path)).map((path) => displayPath(place, path)),
    ...failed.map(({ path, error }) => `${displayPath(place, path)} (${error})`),
  ];
  return left.length
    ? [`Unsaved in the editor, so this saw the older text on disk: ${left.join(', ')}.`]
    : [];
}
