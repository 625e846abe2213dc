import { KiwiError } from '../base/errors.ts';
import { absolutePath, displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine, unquote } from '../base/text/clip.ts';
import type { Item, Place } from '../protocol/messages.ts';
import { statOf } from '../workspace/paths.ts';
import type { CommandContext, SlashCommand } from './command.ts';

const ENOUGH = 100;

const changesOf = ({ diff = [] }: Item): Place[] =>
  diff.flatMap(({ kind, path, hunks }) =>
    kind === 'delete' || kind === 'rename'
      ? []
      : hunks.map(({ newStart, added, removed }) => ({
          path,
          line: newStart,
          text: oneLine(added[0] === undefined ? `- ${removed[0]?.trim()}` : `+ ${added[0].trim()}`),
        })),
  );

/** What was handed over, failed, was changed or was named in a reply: the latest item's first. */
async function recentPlaces(items: Item[], dirs: ProjectDirs): Promise<Place[]> {
  const { placesIn } = await import('../workspace/places.ts');
  const places = new Map<string, Place>();
  for (const item of items.toReversed()) {
    const named = item.kind === 'text' ? placesIn(item.body.replace(/[`*]/g, ' '), dirs) : [];
    for (const place of [...(item.places ?? []), ...changesOf(item), ...named])
      if (!places.has(`${place.path}:${place.line}`)) places.set(`${place.path}:${place.line}`, place);
    if (places.size >= ENOUGH) break;
  }
  return [...places.values()];
}

async function placeMeant(
  typed: string,
  { conversation, dirs, ask }: CommandContext,
): Promise<Place | undefined> {
  const [, name, line = 1] = /^(.+?)(?::(\d+)(?::\d+)?)?$/s.exec(unquote(typed)) ?? [];
  if (name) return { path: absolutePath(dirs, name), line: Number(line), text: '' };
  const places = await recentPlaces(conversation.transcript.items, dirs);
  if (!places.length) throw new KiwiError('The conversation names no place yet. /open PATH:LINE opens any.');
  if (places.length === 1) return places[0];
  const options = places.map((value) => ({
    label: `${displayPath(dirs, value.path)}:${value.line}`,
    detail: value.text,
    value,
  }));
  return ask.choose('Open in Neovim', options);
}

export const open: SlashCommand = {
  name: 'open',
  usage: '[PATH[:LINE]]',
  summary: 'Go to a place of this conversation in Neovim',
  async run(args, context) {
    const { editor } = context.workspace();
    if (!editor)
      throw new KiwiError('No Neovim is connected. Start one in this project, in this tmux window.');
    const place = await placeMeant(args, context);
    if (!place) return;
    if (!statOf(place.path)?.isFile())
      throw new KiwiError(`There is no file ${displayPath(context.dirs, place.path)}.`);
    await editor.open(place);
  },
};
