import type { ContentBlock } from '@agentclientprotocol/sdk';
import { Actions } from '../actions/actions.ts';
import type { Turn } from '../actions/turn.ts';
import { offerToSave } from '../actions/unsaved.ts';
import { queueContext } from '../agent/context/prompt.ts';
import { isFromUser, noteBlock, textBlock } from '../agent/history.ts';
import { untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { tail } from '../base/text/clip.ts';
import type { AgentFile } from '../config/agents.ts';
import type { Hook } from '../config/hooks.ts';
import { type AcpCommand, knownAs } from '../config/outside-agents.ts';
import type { Backend, OwnCommand, OwnModel, Prompt } from '../core/backend.ts';
import type { Conversation } from '../core/conversation.ts';
import { type Block, type Message, textOf } from '../models/model.ts';
import type { Status } from '../protocol/messages.ts';
import type { Exchange, OutsideAgent, Session } from './session.ts';

/** Prompts that Kiwi sends by itself in one turn, to say what the protocol has no other way to. */
const MAX_FOLLOW_UPS = 5;
const MAX_RETOLD = 100_000;

const STOPS: Record<string, string> = {
  max_tokens: 'reached its limit of output',
  max_turn_requests: 'reached its limit of steps',
  refusal: 'declined to go on',
};

/** Up to the last answer. */
function retold(messages: Message[]): string {
  const answered = messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const parts = answered.map(({ role, content }) => {
    const words = textOf(role === 'user' ? content.filter(isFromUser) : content);
    return words && `${role === 'user' ? 'User' : 'Assistant'}: ${words}`;
  });
  return parts.filter(Boolean).join('\n\n');
}

/** An outside agent, over the Agent Client Protocol, as a conversation's backend. Its SDK is loaded on first use. */
export class AcpBackend implements Backend {
  private readonly agent: OutsideAgent;
  private readonly actions: Actions;
  private opening?: Promise<Session>;
  private session?: Session;
  /** The session that has been told all that the log holds. */
  private caughtUp?: string;
  private isInPlan = false;
  private isClosed = false;

  constructor(
    private readonly conversation: Conversation,
    private readonly file: AgentFile,
    acp: AcpCommand,
  ) {
    const { transcript, todos } = conversation;
    this.agent = { name: file.name, acp, habits: knownAs(acp) ?? { title: file.name } };
    this.actions = new Actions(conversation, { transcript, todos, isUnconfined: true });
  }

  /** What the label names the agent by, for a resume. */
  private get key(): string {
    return this.file.foundAs ?? this.file.path;
  }

  private get wantedModel(): string | undefined {
    return (this.conversation.project.settings.overrides.model as string | undefined) ?? this.file.model;
  }

  get model(): string {
    return this.session?.choices.model ?? this.wantedModel ?? this.agent.habits.title;
  }

  get commands(): OwnCommand[] {
    return (this.session?.commands ?? []).map(({ name, description, input }) => ({
      name,
      summary: description,
      usage: input?.hint,
    }));
  }

  async start(): Promise<void> {
    await (await this.open()).awaitCommands();
  }

  async prompt(input: Prompt, turn: Turn): Promise<string> {
    const { conversation, actions } = this;
    const { history } = conversation.record;
    const { habits } = this.agent;
    // In the log at once, so that neither an interrupt nor a crash can lose it. A command must come alone.
    if (!input.isOwnCommand) history.queue(textBlock(input.text), ...(input.images ?? []));
    if (conversation.record.label.session?.agent !== this.key)
      conversation.record.noteSession({ agent: this.key });
    turn.signal.throwIfAborted();
    const session = await untilAborted(this.open(), turn.signal);
    if (this.wantedModel) await untilAborted(session.choices.useModel(this.wantedModel), turn.signal);
    if (!input.isOwnCommand)
      await untilAborted(queueContext({ conversation, actions, history }, turn, input), turn.signal);
    if (!habits.usesLentTools)
      for (const note of await offerToSave(actions, turn, habits.title)) this.tell(note);
    const { recordChanges } = await import('../actions/record.ts');
    try {
      return await recordChanges(
        conversation,
        { title: `${habits.title}, unasked`, signal: turn.signal },
        () => this.converse(session, turn, input.isOwnCommand ? input.text : undefined),
      );
    } finally {
      actions.late.close();
    }
  }

  tell(news: string): void {
    this.conversation.record.history.queue(noteBlock(news));
  }

  context(): Status['context'] {
    return this.session?.context ?? { used: 0, window: 0 };
  }

  async listModels(): Promise<OwnModel[]> {
    return (await this.open()).choices.models;
  }

  async useModel(id: string): Promise<void> {
    await (await this.open()).choices.useModel(id);
    this.conversation.project.settings.override('model', id);
  }

  /** Tool hooks are Kiwi's to run all the same, since the agent does not know Kiwi's tools by their names. */
  runsItself({ file, event }: Hook): boolean {
    return !event.endsWith('ToolUse') && this.agent.habits.runsHooksOf?.test(file) === true;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.session?.close();
  }

  /** After a crash it starts again. After a rewind it starts afresh, since no session can forget a turn. */
  private open(): Promise<Session> {
    const { conversation } = this;
    const connect = async (before?: Session): Promise<Session> => {
      const { session: noted } = conversation.record.label;
      const earlier = noted?.agent === this.key ? noted.id : undefined;
      if (before?.isAlive && (before.id !== this.caughtUp || before.id === earlier)) return before;
      await before?.close();
      conversation.project.settings.agents.checkTrusted(this.agent.acp);
      conversation.setActivity(this, `starting ${this.agent.habits.title}`);
      try {
        const { Session } = await import('./session.ts');
        if (this.isClosed) throw new KiwiError('The conversation has ended.');
        this.session = new Session(this.actions, this.agent);
        await this.session.open(earlier);
        this.caughtUp = earlier === this.session.id ? earlier : undefined;
        return this.session;
      } finally {
        conversation.setActivity(this, undefined);
      }
    };
    this.opening = (this.opening ?? Promise.resolve(undefined)).then(connect, () => connect());
    return this.opening;
  }

  private async converse(session: Session, turn: Turn, command?: string): Promise<string> {
    const { title } = this.agent.habits;
    for (let followUps = 0; ; followUps++) {
      const alone = followUps === 0 ? command : undefined;
      const { stopReason, lastWords, needsFollowUp } = await this.exchange(session, turn, alone);
      const late = await this.actions.late.take(turn, true);
      if (late) this.tell(late);
      if (STOPS[stopReason]) throw new KiwiError(`${title} ${STOPS[stopReason]}.`);
      if (!late && !needsFollowUp) return lastWords;
      if (followUps === MAX_FOLLOW_UPS)
        throw new KiwiError(
          `Kiwi sent ${title} back to work ${MAX_FOLLOW_UPS} times. Send a prompt to go on.`,
        );
      this.tell('Take this into account, and go on.');
    }
  }

  private exchange(session: Session, turn: Turn, command?: string): Promise<Exchange> {
    const { record, transcript } = this.conversation;
    const { history } = record;
    const isNew = session.id !== this.caughtUp;
    const past = isNew ? retold(history.messages()) : '';
    const notes = isNew
      ? [this.file.prompt, past && `The conversation so far:\n\n${tail(past, MAX_RETOLD)}`]
      : [];
    const introduction = notes.flatMap((note) => (note ? noteBlock(note) : []));
    this.tellOfPlanMode(isNew);
    history.deliver();
    const unheard = history.unanswered();
    if (command) {
      history.queue(textBlock(command));
      history.deliver();
      if (unheard.length) history.queue(...unheard);
    } else if (past) {
      const part = past.length > MAX_RETOLD ? 'the end of the conversation' : 'the conversation';
      transcript.notice(`${this.agent.habits.title} starts a new session, and is told ${part} so far.`);
    }
    const blocks = command ? [textBlock(command)] : [...introduction, ...unheard];
    const prompt = blocks.flatMap((block) => this.contentOf(block, session));
    return session.prompt(prompt, turn, (account) => {
      // An agent that did nothing may not have taken the prompt, which then goes again with the next.
      if (!account && !session.isAlive) return;
      history.addReply([textBlock(account || '[No answer]')]);
      if (command && introduction.length) return;
      this.caughtUp = session.id;
      record.noteSession({ agent: this.key, id: session.id });
    });
  }

  private tellOfPlanMode(isNewSession: boolean): void {
    const isInPlan = this.actions.settings.mode === 'plan';
    if (isInPlan !== (this.isInPlan && !isNewSession))
      this.tell(isInPlan ? 'Plan mode: read and propose. Changes are refused.' : 'Plan mode has ended.');
    this.isInPlan = isInPlan;
  }

  private contentOf(block: Block, session: Session): ContentBlock | [] {
    if (block.type === 'text') return { type: 'text', text: block.text };
    if (block.type !== 'image') return [];
    if (session.takesImages) return { type: 'image', mimeType: block.mediaType, data: block.data };
    this.conversation.warn(`${this.agent.habits.title} takes no images, so one was left out.`);
    return [];
  }
}
