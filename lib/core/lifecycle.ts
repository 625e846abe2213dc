// The hooks that are about the conversation, and not about a tool. They hold for any backend.
import { type Firing, type Hooks, haltIfAsked, matches, type Said } from '../actions/hooks/hooks.ts';
import type { Turn } from '../actions/turn.ts';
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import type { HookEvent } from '../config/hooks.ts';
import type { Request } from '../protocol/messages.ts';
import type { Prompt } from './backend.ts';
import type { Conversation } from './conversation.ts';
import { Holds } from './submission.ts';

export type StartSource = 'startup' | 'resume' | 'clear';
export type EndReason = 'clear' | 'resume' | 'prompt_input_exit' | 'other';

/** How often in a row Stop hooks may send the model back to work. */
const MAX_RETURNS = 8;
const IDLE_MS = 60_000;
const UNAWAITED_GRACE_MS = 1500;

const blockerOf = (replies: Said[]): Said | undefined =>
  replies.find(({ decision, halt }) => decision === 'block' || halt);
const reasonOf = ({ reason, halt }: Said): string => reason ?? halt ?? 'It gave no reason.';
const contextOf = (replies: Said[]): string[] =>
  replies.flatMap(({ context }) => (context ? `From a hook:\n${context}` : []));

export class Lifecycle {
  private readonly started = new Set<string>();
  /** What prompts wait for, so that they keep their order. */
  private readonly holds = new Holds();
  private held = 0;
  private lastObjection?: string;
  private idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly conversation: Conversation,
    private readonly source: StartSource,
  ) {}

  get holdsPrompts(): boolean {
    return this.held > 0;
  }

  private get hooks(): Hooks {
    return this.conversation.hooks;
  }

  /** Runs the SessionStart hooks that have not run yet: trust, or another agent file, may have brought more. */
  start(signal: AbortSignal): void {
    const firings = this.startFirings(this.source).filter(
      ({ hook }) => this.started.size < this.started.add(JSON.stringify(hook)).size,
    );
    if (firings.length) this.inOrder(() => this.runStart(firings, signal)).catch(() => {});
  }

  /**
   * Calls `send` once the hooks have let the prompt through, and at once if there are none. A prompt that does not
   * get through never reaches the model, and is shown so that it is not lost.
   */
  async submit(prompt: Prompt, signal: AbortSignal, send: () => void): Promise<void> {
    clearTimeout(this.idleTimer);
    this.start(signal);
    const firings = this.firings('UserPromptSubmit', { prompt: prompt.text });
    if (!firings.length && !this.holds.pending) return send();
    const { transcript, backend } = this.conversation;
    const shown = transcript.add('user', { title: 'Waits for a hook', body: prompt.typed, state: 'waiting' });
    this.held++;
    await this.inOrder(async () => {
      const replies = await this.hooks.fire(firings, signal).catch((error: unknown) => {
        shown.update({ title: 'Not sent: interrupted', state: 'refused' });
        throw error;
      });
      const blocker = blockerOf(replies);
      if (blocker) {
        shown.update({ title: 'Not sent', state: 'refused' });
        throw new KiwiError(`The prompt was stopped by ${blocker.by}:\n${reasonOf(blocker)}`);
      }
      shown.remove();
      send();
      for (const context of contextOf(replies)) backend.tell(context);
    }).finally(() => this.held--);
  }

  /** What a Stop hook wants the model to go on with, if one does. `returns` counts the times before in this turn. */
  async stop(turn: Turn, answer: string, returns: number): Promise<string | undefined> {
    const { transcript, backend, warn } = this.conversation;
    const fields = { stop_hook_active: returns > 0, last_assistant_message: answer };
    const replies = await this.hooks.fireOnFiles(this.firings('Stop', fields), turn.signal);
    haltIfAsked(replies, turn);
    turn.signal.throwIfAborted();
    for (const context of contextOf(replies)) backend.tell(context);
    const blockers = replies.filter(({ decision }) => decision === 'block');
    if (!blockers.length) return undefined;
    if (returns >= MAX_RETURNS) {
      warn(`The turn ends, though ${blockers[0]?.by} has sent the model back ${MAX_RETURNS} times.`);
      return undefined;
    }
    for (const blocker of blockers)
      transcript.add('tool', {
        title: `Sent back by ${blocker.by}`,
        summary: oneLine(reasonOf(blocker)),
        body: reasonOf(blocker),
        state: 'done',
      });
    return `A hook of the user's does not let you stop yet:\n${blockers.map(reasonOf).join('\n\n')}`;
  }

  /** Whether the hooks let it happen. `focus` is there when the user asked for it, and a no is then thrown. */
  async mayCompact(focus: string | undefined, signal: AbortSignal): Promise<boolean> {
    const trigger = focus === undefined ? 'auto' : 'manual';
    const firings = this.firings('PreCompact', { trigger, custom_instructions: focus ?? '' }, trigger);
    const blocker = (await this.hooks.fire(firings, signal)).find(({ decision }) => decision === 'block');
    const objection = blocker && `Compaction was stopped by ${blocker.by}:\n${reasonOf(blocker)}`;
    if (objection && trigger === 'manual') throw new KiwiError(objection);
    // A context that is nearly full asks again at every step.
    if (objection && objection !== this.lastObjection) this.conversation.warn(objection);
    this.lastObjection = objection;
    return !objection;
  }

  /** What hooks had told the model has just left its context. */
  async afterCompact(signal: AbortSignal): Promise<void> {
    await this.runStart(this.startFirings('compact'), signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  /** The user is needed. */
  onRequest({ kind, title }: Request): void {
    if (kind === 'approve') this.notify('permission_prompt', `Kiwi needs your permission: ${title}`);
    else if (this.conversation.turns.isBusy) this.notify('elicitation_dialog', `Kiwi asks: ${title}`);
  }

  onTurnEnd(): void {
    clearTimeout(this.idleTimer);
    if (this.conversation.requests.available)
      this.idleTimer = setTimeout(() => {
        if (!this.conversation.turns.isBusy) this.notify('idle_prompt', 'Kiwi is waiting for your input');
      }, IDLE_MS).unref();
  }

  async end(reason: EndReason): Promise<void> {
    clearTimeout(this.idleTimer);
    await this.holds.pending;
    await this.hooks.fire(this.firings('SessionEnd', { reason }, reason), new AbortController().signal);
    await this.hooks.close(UNAWAITED_GRACE_MS);
  }

  private firings(event: HookEvent, fields: object, matched?: string): Firing[] {
    if (this.conversation.project.options.isNextDoor) return [];
    const hooks = this.hooks.of(event).filter((hook) => !matched || matches(hook, [matched]));
    return hooks.map((hook) => ({ hook, fields }));
  }

  private startFirings(source: string): Firing[] {
    return this.firings(
      'SessionStart',
      { source, model: this.conversation.project.settings.current.model },
      source,
    );
  }

  private async runStart(firings: Firing[], signal: AbortSignal): Promise<void> {
    if (!firings.length) return;
    const { withEnvironmentFile } = await import('../process/environment-file.ts');
    const replies = await withEnvironmentFile(this.conversation.project.dirs.cwd, (CLAUDE_ENV_FILE) =>
      this.hooks.fire(
        firings.map((firing) => ({ ...firing, variables: { CLAUDE_ENV_FILE } })),
        signal,
      ),
    );
    for (const said of replies)
      if (said.decision === 'block') this.conversation.warn(`From ${said.by}: ${reasonOf(said)}`);
    for (const context of contextOf(replies)) this.conversation.backend.tell(context);
  }

  private notify(type: string, message: string): void {
    const fields = { notification_type: type, title: 'Kiwi', message };
    for (const firing of this.firings('Notification', fields, type)) this.hooks.fireUnawaited(firing);
  }

  private inOrder(work: () => Promise<void>): Promise<void> {
    const done = this.holds.pending?.then(work) ?? work();
    this.holds.add(done);
    return done;
  }
}
