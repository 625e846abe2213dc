import type { Conversation } from '../core/conversation.ts';
import { findBuiltInTool } from '../tools/index.ts';
import { namesOf } from '../tools/tool.ts';
import type { CommandContext } from './command.ts';

export function commandContext(
  conversation: Conversation,
  own: Pick<CommandContext, 'signal' | 'prompt' | 'open' | 'reply' | 'lifetime' | 'commands'>,
): CommandContext {
  const { requests, record, transcript } = conversation;
  const { signal } = own;
  return {
    ...conversation.services,
    ...own,
    conversation,
    // An interrupt withdraws a command's question.
    ask: {
      available: requests.available,
      pick: (question) => requests.pick(question, signal),
      choose: (title, options) => requests.choose(title, options, signal),
      input: (question) => requests.input(question, signal),
      review: (question) => requests.review(question, signal),
    },
    workspace: () => conversation.project.workspace,
    view(name, root) {
      const tool = findBuiltInTool(name);
      return conversation.actions.searchView(tool ? namesOf(tool) : [name], root);
    },
    checkpoints: record.checkpoints,
    todos: conversation.todos,
    say(markdown) {
      const live = transcript.notice(markdown);
      return (body) => live.update({ body });
    },
    tell: (news) => conversation.backend.tell(news),
    turns: () => record.turns,
    stopAgents: async () => (await conversation.backend.stopAgents?.()) ?? 0,
  };
}
