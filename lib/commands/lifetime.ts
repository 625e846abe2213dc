// The commands that say how long a conversation's process lives, and which one a frontend shows.
import { KiwiError } from '../base/errors.ts';
import type { Lifetime } from '../core/core.ts';
import { chatOption, chatsOf, holding } from '../history/chats.ts';
import type { CommandContext, SlashCommand } from './command.ts';

function lifetimeOf({ lifetime }: CommandContext): Lifetime {
  if (!lifetime)
    throw new KiwiError('`kiwi -p` ends with its turn. `kiwi --detach PROMPT` starts one that goes on.');
  return lifetime;
}

const detach: SlashCommand = {
  name: 'detach',
  summary: 'Leave, and let the conversation go on with nobody attached',
  run(_args, context) {
    const { id } = context.conversation;
    lifetimeOf(context).detach();
    context.reply({
      type: 'exit',
      message: `Conversation ${id} goes on. :Kiwi or \`kiwi attach ${id}\` comes back to it.`,
    });
  },
};

const stop: SlashCommand = {
  name: 'stop',
  summary: "End the conversation's process, its turn and its jobs",
  async run(_args, context) {
    const { id, record, turns } = context.conversation;
    const lifetime = lifetimeOf(context);
    // Stopped on purpose, so the next start does not offer to go on with it.
    await turns.interrupt();
    const resume = record.lastTurn ? ` \`kiwi --resume ${id}\` opens it again.` : '';
    void lifetime.stop(`Conversation ${id} has stopped.${resume}`);
  },
};

// A frontend's client takes these two itself. What reaches the core comes from `-p` or `kiwi send`.
const chats: SlashCommand = {
  name: 'chats',
  usage: '[new|ID|WORDS]',
  summary: "List, search and switch between this project's conversations",
  async run(words, { dirs, say, conversation }) {
    const all = await chatsOf(dirs);
    const rows = (words ? await holding(all, words) : all).map((chat) => chatOption(chat, conversation.id));
    say(
      rows.map(({ label, detail }) => `- ${label} (${detail})`).join('\n') ||
        'There is no such conversation.',
    );
  },
};

const attach: SlashCommand = {
  name: 'attach',
  usage: '[ID]',
  summary: 'Join another running conversation',
  run() {
    throw new KiwiError('/attach works in Neovim and in the pane. In a shell, run `kiwi attach`.');
  },
};

const exit: SlashCommand = {
  name: 'exit',
  summary: 'Leave Kiwi',
  run: (_args, context) => context.reply({ type: 'exit' }),
};

export const lifetimeCommands = [chats, attach, detach, stop, exit];
