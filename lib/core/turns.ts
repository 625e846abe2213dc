import { Agent, type Turn } from '../agent/agent.ts';
import { type Prompt, queueContext } from '../agent/context/prompt.ts';
import { textBlock } from '../agent/history.ts';
import { runLoop } from '../agent/loop.ts';
import { SubagentPool } from '../agent/subagents.ts';
import { turnController, untilAborted } from '../base/abort.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import { logFault } from '../base/logs.ts';
import type { Outcome } from '../protocol/messages.ts';
import type { Host } from './host.ts';
import { plain } from './transcript.ts';

/** What to show for an error that ended a turn or a command. */
export function explain(error: unknown): string {
  if (error instanceof KiwiError) return error.message;
  return `${messageOf(error)}\nKiwi did not expect this. The details are in ${logFault(error)}`;
}

interface Running {
  turn: Turn;
  controller: AbortController;
  ended?: Promise<void>;
}

/** The main agent's turns. A prompt starts one, or steers the one that runs. */
export class Turns {
  readonly subagents: SubagentPool;
  private main?: Agent;
  private running?: Running;
  /** Prompts whose mentions are still to be read. If their turn ends first, the next one reads them. */
  private unread: Prompt[] = [];

  constructor(private readonly host: Host) {
    this.subagents = new SubagentPool(host);
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  /** The end of a turn that was interrupted and has not stopped yet. */
  get stopping(): Promise<void> | undefined {
    return this.running?.turn.signal.aborted ? this.running.ended : undefined;
  }

  /** Another conversation, or a rewound one, gets an agent that has been told nothing yet. */
  get agent(): Agent {
    const { conversation, transcript, todos } = this.host;
    if (this.main?.history !== conversation.history) {
      this.unread = [];
      this.main = new Agent(this.host, {
        history: conversation.history,
        transcript,
        todos,
        subagents: (turn) => this.subagents.forTurn(turn),
      });
    }
    return this.main;
  }

  /** `wanted` aborts if the user interrupts while the prompt waits. It is then kept, but nothing runs. */
  send(prompt: Prompt, wanted: AbortSignal): void {
    const { host, running, stopping, agent } = this;
    if (stopping) {
      void host.whileBusy(() => stopping.then(() => this.send(prompt, wanted)));
      return;
    }
    if (!running) host.conversation.startTurn(prompt.typed);
    host.transcript.add('user', { body: prompt.typed, state: 'done' });
    // In the log at once, so that neither an interrupt nor a crash can lose it.
    agent.history.queue(textBlock(prompt.text));
    this.unread.push(prompt);
    if (running) return;
    const controller = turnController();
    if (wanted.aborted) controller.abort();
    const started: Running = { turn: { signal: controller.signal }, controller };
    this.running = started;
    started.ended = host.whileBusy(() => this.run(started));
  }

  /** Stops the turn and every subagent, and resolves when they have stopped. */
  async interrupt(): Promise<void> {
    this.running?.controller.abort();
    await Promise.all([this.running?.ended, this.subagents.stopAll()]);
  }

  private async run({ turn }: Running): Promise<void> {
    const { host, agent, unread } = this;
    let heard = 0;
    const take = async (): Promise<void> => {
      turn.signal.throwIfAborted();
      for (let prompt = unread.shift(); prompt; prompt = unread.shift())
        await untilAborted(queueContext(agent, turn, prompt), turn.signal);
      heard = this.subagents.ended;
    };
    const hasMore = async (): Promise<boolean> => {
      if (host.requests.available) return unread.length > 0;
      // With nobody to send another prompt, this turn is the only chance to hear from a delegated agent.
      await this.subagents.settle();
      return this.subagents.ended > heard;
    };

    let outcome: Outcome = 'done';
    let answer = '';
    host.emit({ type: 'turn_start' });
    try {
      do answer = await runLoop(agent, turn, { take, hasMore });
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
    const printed = outcome === 'done' && !host.requests.available;
    host.emit({ type: 'turn_end', outcome, ...(printed && { answer: plain(answer) }) });
  }
}
