import { KiwiError } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { type Chat, chatOption, chatsOf, holding } from '../history/chats.ts';
import type { Screen } from './screen.ts';

/** `/chats`: `words` are `new`, an id, or text to look for. Undefined if the user cancels. */
export async function pickChat(
  screen: Screen,
  dirs: ProjectDirs,
  words: string,
): Promise<Chat | 'new' | undefined> {
  if (words === 'new') return 'new';
  const all = await chatsOf(dirs);
  const named = all.find(({ id }) => id === words);
  if (named) return named;
  const chats = words ? await holding(all, words) : all;
  if (words && !chats.length)
    throw new KiwiError(`No conversation of this project holds "${oneLine(words, 60)}".`);
  const options = chats.map((chat) => chatOption(chat, screen.status?.conversation));
  const answer = await screen.pick({
    title: words
      ? `Conversations that hold "${oneLine(words, 40)}"`
      : 'Conversations. Type words to search their text',
    options: [...options, { label: 'New conversation' }],
    custom: true,
  });
  const typed = answer?.text?.trim();
  if (typed) return pickChat(screen, dirs, typed);
  const index = answer?.picked?.[0];
  return index === undefined ? undefined : (chats[index] ?? 'new');
}
