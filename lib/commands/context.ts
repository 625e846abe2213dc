import type { Host } from '../core/host.ts';
import type { Turns } from '../core/turns.ts';
import { findBuiltInTool } from '../tools/index.ts';
import { namesOf } from '../tools/tool.ts';
import type { CommandContext, SlashCommand } from './command.ts';

/** For the commands that are about the conversation itself. */
export interface CoreContext extends CommandContext {
  host: Host;
  running: Turns;
  commands: CoreCommand[];
  /** Closes the frontend that sent the command. */
  exit(): void;
}

export type CoreCommand = SlashCommand<CoreContext>;

export function commandContext(
  host: Host,
  turns: Turns,
  own: Pick<CoreContext, 'signal' | 'prompt' | 'exit' | 'commands'>,
): CoreContext {
  const { ask } = host.services;
  const { signal } = own;
  return {
    ...host.services,
    ...own,
    host,
    running: turns,
    // An interrupt withdraws a command's question, whether or not the command passed its signal on.
    ask: {
      available: ask.available,
      pick: (question) => ask.pick(question, signal),
      choose: (title, options) => ask.choose(title, options, signal),
      input: (question) => ask.input(question, signal),
      review: (question) => ask.review(question, signal),
    },
    workspace: () => host.workspace,
    view(name, root) {
      const tool = findBuiltInTool(name);
      return turns.agent.searchView(tool ? namesOf(tool) : [name], root);
    },
    checkpoints: host.conversation.checkpoints,
    todos: host.todos,
    say(markdown) {
      const live = host.transcript.notice(markdown);
      return (body) => live.update({ body });
    },
    tell: (news) => host.tell(news),
    turns: () => host.conversation.turns,
    rewindChat: (turn) => host.show(host.conversation, host.conversation.rewind(turn)),
    stopAgents: () => turns.subagents.stopAll(),
    edited(paths) {
      if (paths.length) host.emit({ type: 'edited', paths });
    },
  };
}
