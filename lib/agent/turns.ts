import { setMaxListeners } from 'node:events';
import { KiwiError, messageOf } from '../errors.ts';
import type { Outcome } from '../protocol/messages.ts';
import { logFault } from '../store/logs.ts';
import { untilAborted } from './abort.ts';
import { Agent, type Turn } from './agent.ts';
import { contextOf, type Prompt } from './context/prompt.ts';
import { textBlock } from './history.ts';
import type { Host } from './host.ts';
import { runLoop } from './loop.ts';
import { SubagentPool } from './subagents.ts';

/** What to show for an error that ended a turn or a command. */
export function explain(error: unknown): string {
  if (error instanceof KiwiError) return error.message;
  return `${messageOf(error)}\nKiwi did not expect this. The details are in ${logFault(error)}`;
}

interface Running {
  turn: Turn;
  controller: AbortController;
  /** Prompts whose mentions are still to be read. */
  unread: Prompt[];
  ended?: Promise<void>;
}

/** The main agent's turns. A prompt starts one, or steers the one that runs. */
export class Turns {
  readonly subagents: SubagentPool;
  private main?: Agent;
  private running?: Running;

  constructor(private readonly host: Host) {
    this.subagents = new SubagentPool(host);
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  /** Another conversation, or a rewound one, gets an agent that has been told nothing yet. */
  get agent(): Agent {
    const { conversation, transcript, todos } = this.host;
    if (this.main?.history !== conversation.history)
      this.main = new Agent(this.host, {
        history: conversation.history,
        transcript,
        todos,
        subagents: (turn) => this.subagents.forTurn(turn),
      });
    return this.main;
  }

  send(prompt: Prompt): void {
    const { host, running } = this;
    if (running?.turn.signal.aborted) {
      void host.whileBusy(async () => running.ended?.then(() => this.send(prompt)));
      return;
    }
    if (!running) host.conversation.startTurn(prompt.typed);
    host.transcript.add('user', { body: prompt.typed, state: 'done' });
    // In the log at once, so that neither an interrupt nor a crash can lose it.
    host.conversation.history.queue(textBlock(prompt.text));
    if (running) {
      running.unread.push(prompt);
      return;
    }
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const started: Running = { turn: { signal: controller.signal }, controller, unread: [prompt] };
    this.running = started;
    started.ended = host.whileBusy(() => this.run(started));
  }

  /** Stops the turn and every subagent, and resolves when they have stopped. */
  async interrupt(): Promise<void> {
    this.running?.controller.abort();
    this.subagents.cancelAll();
    await Promise.all([this.running?.ended, this.subagents.settle()]);
  }

  private async run({ turn, unread }: Running): Promise<void> {
    const { host, agent } = this;
    let heard = 0;
    const take = async (): Promise<void> => {
      heard = this.subagents.ended;
      for (let prompt = unread.shift(); prompt; prompt = unread.shift()) {
        const context = await untilAborted(contextOf(agent, turn, prompt), turn.signal);
        if (context.length) agent.history.queue(...context);
      }
    };
    const hasMore = async (): Promise<boolean> => {
      if (host.requests.available) return unread.length > 0;
      // With nobody to send another prompt, this turn is the only chance to hear from a delegated agent.
      await this.subagents.settle();
      return this.subagents.ended > heard;
    };

    let outcome: Outcome = 'done';
    host.emit({ type: 'turn_start' });
    try {
      do await runLoop(agent, turn, { take, hasMore });
      while (unread.length);
    } catch (error) {
      outcome = turn.signal.aborted ? 'interrupted' : 'failed';
      if (outcome === 'failed') host.transcript.error(explain(error));
    }
    if (outcome === 'interrupted') {
      host.transcript.notice('Interrupted.');
      host.tell('The user interrupted you here.');
    }
    this.running = undefined;
    host.emit({ type: 'turn_end', outcome });
  }
}
