import type { Turn } from '../actions/turn.ts';
import { GRACE_MS, turnController, untilAborted } from '../base/abort.ts';
import { branchOf } from '../base/git-folders.ts';
import { explain } from '../base/logs.ts';
import type { Outcome, Receipt } from '../protocol/messages.ts';
import type { Prompt } from './backend.ts';
import type { Conversation } from './conversation.ts';
import { PromptQueue } from './queue.ts';
import { plain } from './transcript.ts';

interface Running {
  turn: Turn;
  controller: AbortController;
  ended?: Promise<Outcome>;
  /** Why a hook ended it. */
  halted?: string;
  /** The backend is at work, and would hear another prompt. */
  isListening?: boolean;
}

interface Queued {
  prompt: Prompt;
  wanted: AbortSignal;
  /** False if the user has taken it back. */
  release(): boolean;
}

/** A conversation's turns. A prompt starts one, steers the one that runs, or waits for its end. */
export class Turns {
  readonly queue: PromptQueue;
  private running?: Running;
  private isEnding = false;
  private readonly queued: Queued[] = [];

  constructor(private readonly conversation: Conversation) {
    this.queue = new PromptQueue(conversation);
  }

  get isBusy(): boolean {
    return this.running !== undefined || this.queued.length > 0;
  }

  /** How the turn that runs will end. */
  get outcome(): Promise<Outcome> | undefined {
    return this.running?.ended;
  }

  /** The end of a turn that was interrupted and has not stopped yet. */
  get stopping(): Promise<Outcome> | undefined {
    return this.running?.turn.signal.aborted ? this.running.ended : undefined;
  }

  /** `wanted` aborts if the user interrupts while the prompt waits. It is then kept, but nothing runs. */
  send(prompt: Prompt, wanted: AbortSignal): void {
    const { backend, record, transcript } = this.conversation;
    const steers = this.running?.isListening && !this.stopping && backend.steer && !prompt.perform;
    if (steers) return void this.queue.steer(prompt);
    if (this.running)
      return void this.queued.push({
        prompt,
        wanted,
        release: this.queue.hold(prompt, 'Waits for this turn to end'),
      });
    record.startTurn(prompt.typed, branchOf(this.conversation.project.dirs.project));
    transcript.add('user', { title: prompt.about ?? '', body: prompt.typed, state: 'done' });
    const controller = turnController();
    if (wanted.aborted) controller.abort();
    const halt = (reason: string): void => {
      started.halted ??= reason;
      controller.abort();
    };
    const started: Running = { turn: { signal: controller.signal, halt }, controller };
    this.running = started;
    started.ended = this.run(prompt, started);
  }

  /** Stops the turn and every subagent, and resolves when they have stopped. */
  async interrupt(): Promise<void> {
    this.running?.controller.abort();
    await Promise.all([this.running?.ended, this.conversation.backend.stopAgents?.()]);
  }

  /** The same as Kiwi ends. The turn stays marked as unfinished, for the next start to offer. */
  cutShort(): Promise<void> {
    this.isEnding = !this.stopping;
    return this.interrupt();
  }

  /** The backend's last words, once no Stop hook sends it back to work. */
  private async answer(first: Prompt, running: Running): Promise<string> {
    const { backend, lifecycle } = this.conversation;
    for (let prompt = first, returns = 0; ; returns++) {
      running.isListening = true;
      const answer = await backend.prompt(prompt, running.turn);
      running.isListening = false;
      const more = await lifecycle.stop(running.turn, answer, returns);
      if (more === undefined) return answer;
      prompt = { typed: '', text: `<kiwi>${more}</kiwi>` };
    }
  }

  private async run(prompt: Prompt, running: Running): Promise<Outcome> {
    const { turn } = running;
    const { conversation } = this;
    const { backend, transcript, requests } = conversation;
    let outcome: Outcome = 'done';
    let answer = '';
    conversation.refresh();
    conversation.emit({ type: 'turn_start' });
    try {
      answer = await (prompt.perform?.(turn) ?? this.answer(prompt, running));
    } catch (error) {
      outcome = turn.signal.aborted && !running.halted ? 'interrupted' : 'failed';
      if (outcome === 'failed') transcript.error(running.halted ?? explain(error));
    }
    if (outcome === 'interrupted') {
      transcript.notice('Interrupted.');
      backend.tell('The user interrupted you here.');
    }
    running.isListening = false;
    const receipt = await this.receipt(turn);
    if (!this.isEnding) conversation.record.endTurn();
    this.running = undefined;
    const printed = outcome === 'done' && !requests.available;
    conversation.emit({
      type: 'turn_end',
      outcome,
      ...(printed && { answer: plain(answer) }),
      ...(receipt && { receipt }),
    });
    conversation.lifecycle.onTurnEnd();
    for (const { prompt, wanted, release } of this.queued.splice(0)) if (release()) this.send(prompt, wanted);
    conversation.refresh();
    return outcome;
  }

  private async receipt(turn: Turn): Promise<Receipt | undefined> {
    const { record, project, warn } = this.conversation;
    try {
      await untilAborted(project.settle(), turn.signal, GRACE_MS).catch(() => {});
      const steps = record.checkpoints.stepsOfLatest(record.lastTurn);
      if (!steps.some(({ files, unkept }) => files.length > 0 || unkept)) return undefined;
      return await (await import('./receipt.ts')).showReceipt(this.conversation, turn, steps);
    } catch (error) {
      return void warn(`This turn has no receipt: ${explain(error)}`);
    }
  }
}
