import { oneLine } from '../base/text/clip.ts';
import { readLabel, writeLabel } from '../history/label.ts';
import { holderOf } from '../history/lock.ts';
import { listConversations } from '../history/saved.ts';
import type { CommandContext } from './command.ts';

/** One further back than this is no longer what the user was just doing. /chats still marks it. */
const RECENT = 10;

/** At the start: offers to go on with a turn that ended only because Kiwi did. */
export async function offerCutShort({ dirs, ask, open, prompt }: CommandContext): Promise<void> {
  const found = listConversations(dirs.project)
    .slice(0, RECENT)
    .map(({ path }) => ({ path, label: readLabel(path) }))
    .find(({ path, label }) => label.unfinished && holderOf(path) === undefined);
  if (!found) return;
  const answer = await ask.pick({
    title: `A turn was cut short in "${oneLine(found.label.title ?? '', 50)}"`,
    options: [{ label: 'Go on with it' }, { label: 'Only open it' }, { label: 'Start a new conversation' }],
    custom: true,
  });
  // Whoever starts typing here meant a new prompt.
  const typed = answer?.text?.trim();
  const picked = typed ? undefined : answer?.picked?.[0];
  if (picked === 0 || picked === 1) await open(found.path);
  else if (holderOf(found.path) === undefined)
    writeLabel(found.path, { ...readLabel(found.path), unfinished: undefined });
  if (typed || picked === 0) prompt(typed || 'Go on with the turn that was cut short.');
}
