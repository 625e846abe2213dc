import type { ToolOutput } from '../tools/tool.ts';
import type { Actions } from './actions.ts';
import type { ToolCall } from './call.ts';

const MOST_OF_A_FAILURE = 500;

/** Puts what a call hands over, or what a failed command points at, on its item and in the quickfix list. */
export async function sharePlaces(
  actions: Actions,
  call: Pick<ToolCall, 'live' | 'effects'>,
  output: ToolOutput,
): Promise<void> {
  const { project, isInline } = actions.conversation;
  const { editor } = project.workspace;
  if (output.places) {
    call.live.update({ places: output.places.places });
    editor?.showPlaces(output.places.title, output.places.places);
  }
  const command = call.effects.find((effect) => effect.kind === 'command');
  // What fails out of the user's sight is no work for them.
  if (!command || !output.isError || actions.actor.role || isInline) return;
  const { placesIn } = await import('../workspace/places.ts');
  const all = placesIn(output.text, { ...project.dirs, cwd: command.cwd ?? project.dirs.cwd });
  const places = all.slice(0, MOST_OF_A_FAILURE);
  if (!places.length) return;
  call.live.update({ places });
  const cut = all.length > places.length ? ` (the first ${places.length} of ${all.length})` : '';
  editor?.showPlaces(call.live.item.title + cut, places, 'failure');
}
