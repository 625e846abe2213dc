import type { Turn } from '../actions/turn.ts';
import { untilAborted } from '../base/abort.ts';
import type { Backend, Contents, Prompt } from '../core/backend.ts';
import type { Conversation } from '../core/conversation.ts';
import { contextWindow } from '../models/catalog.ts';
import { withModelMeant } from '../models/family.ts';
import type { Status } from '../protocol/messages.ts';
import { Agent } from './agent.ts';
import { compact } from './compaction.ts';
import { queueContext } from './context/prompt.ts';
import { holdsSkill, queueNamedTools } from './context/skills.ts';
import { noteBlock, textBlock } from './history.ts';
import { runLoop } from './loop.ts';
import { SubagentPool } from './subagents.ts';

/** Kiwi's own loop, as a conversation's backend. */
export class KiwiBackend implements Backend {
  private readonly subagents: SubagentPool;
  private main?: Agent;
  /** Prompts whose mentions are still to be read. If their turn ends first, the next one reads them. */
  private unread: Prompt[] = [];

  constructor(private readonly conversation: Conversation) {
    this.subagents = new SubagentPool(conversation);
  }

  /** A rewound conversation gets an agent that has been told nothing yet. */
  get agent(): Agent {
    const { record, transcript, todos } = this.conversation;
    if (this.main?.history !== record.history) {
      this.unread = [];
      this.main = new Agent(this.conversation, {
        history: record.history,
        transcript,
        todos,
        subagents: (turn) => this.subagents.forTurn(turn),
      });
    }
    return this.main;
  }

  get hasAgents(): boolean {
    return this.subagents.running > 0;
  }

  async prompt(input: Prompt, turn: Turn): Promise<string> {
    this.steer(input);
    this.conversation.record.noteSession(undefined);
    const { agent, unread, subagents } = this;
    let heard = 0;
    const take = async (): Promise<void> => {
      turn.signal.throwIfAborted();
      for (let prompt = unread.shift(); prompt; prompt = unread.shift()) {
        prompt.onRead?.();
        if (holdsSkill(prompt.text)) queueNamedTools(agent, prompt.text);
        await untilAborted(queueContext(agent, turn, prompt), turn.signal);
      }
      heard = subagents.ended;
    };
    const hasMore = async (): Promise<boolean> => {
      if (this.conversation.requests.available) return unread.length > 0;
      // With nobody to send another prompt, this turn is the only chance to hear from a delegated agent.
      await subagents.settle();
      return subagents.ended > heard;
    };
    let answer: string;
    try {
      do answer = await runLoop(agent, turn, { take, hasMore });
      while (unread.length);
    } finally {
      this.conversation.project.settings.endTurn();
      // A skill that was interrupted before it began must not run its commands under the next prompt.
      for (const prompt of unread) prompt.skill = undefined;
    }
    return answer;
  }

  steer(input: Prompt): void {
    // In the log at once, so that neither an interrupt nor a crash can lose it.
    this.agent.history.queue(textBlock(input.text), ...(input.images ?? []));
    this.unread.push(input);
    if (!input.skill) return;
    const { settings } = this.conversation.project;
    const { values, hooks } = input.skill.setUp;
    settings.addForTurn({ values: withModelMeant(values, settings.current), hooks });
  }

  unsteer(input: Prompt): boolean {
    const { history } = this.agent;
    const at = this.unread.indexOf(input);
    if (at < 0 || !history.unqueue(input.text)) return false;
    this.unread.splice(at, 1);
    return true;
  }

  tell(news: string): void {
    this.conversation.record.history.queue(noteBlock(news));
  }

  context(): Status['context'] {
    const { record, project } = this.conversation;
    const { history } = record;
    return { used: history.counted || history.tokens, window: contextWindow(project.settings.current) };
  }

  async contents(signal: AbortSignal): Promise<Contents> {
    const { agent } = this;
    const { contentsOf } = await import('./contents.ts');
    return contentsOf(agent, await untilAborted(agent.nextFrame(), signal));
  }

  compact(focus: string, signal: AbortSignal): Promise<boolean> {
    return compact(this.agent, signal, { focus });
  }

  reframe(): void {
    this.agent.reframe();
  }

  stopAgents(): Promise<number> {
    return this.subagents.stopAll();
  }
}
