// One session with one outside agent's process.
import { setImmediate as nextTick } from 'node:timers/promises';
import {
  type AgentCapabilities,
  type AvailableCommand,
  type ClientConnection,
  type ContentBlock,
  client,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
} from '@agentclientprotocol/sdk';
import type { Actions } from '../actions/actions.ts';
import { partOf, type Turn } from '../actions/turn.ts';
import { GRACE_MS, unlessAborted, untilAborted } from '../base/abort.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import type { AcpCommand, Habits } from '../config/outside-agents.ts';
import type { Conversation } from '../core/conversation.ts';
import { version } from '../package.ts';
import { AgentProcess } from './child.ts';
import { Choices } from './choices.ts';
import { isLent, type LentTools, lendTools } from './lend.ts';
import { Permissions } from './permissions.ts';
import { Progress } from './progress.ts';

const START_MS = 60_000;
const COMMANDS_MS = 2000;
const SILENCE_MS = 60_000;
const AUTH_REQUIRED = -32000;

export interface OutsideAgent {
  name: string;
  acp: AcpCommand;
  habits: Habits;
}

export interface Exchange {
  stopReason: string;
  lastWords: string;
  /** It has news to hear at once, or has ended its turn at a rule's refusal without hearing why. */
  needsFollowUp: boolean;
}

/** Not yet in the stable protocol, but all four send it. */
type Counted = {
  usage?: Partial<Record<`${'input' | 'output' | 'cachedRead' | 'cachedWrite'}Tokens`, number>>;
};

export class Session {
  id = '';
  isAlive = true;
  commands: AvailableCommand[] = [];
  context = { used: 0, window: 0 };
  readonly choices: Choices;
  private capabilities: AgentCapabilities = {};
  private readonly conversation: Conversation;
  private readonly process: AgentProcess;
  private readonly connection: ClientConnection;
  private readonly progress: Progress;
  private lent?: Promise<LentTools>;
  private prompting?: { turn: Turn; permissions: Permissions };
  private cost = 0;
  private onCommands = (): void => {};
  private readonly commandsCame = new Promise<void>((resolve) => {
    this.onCommands = resolve;
  });

  constructor(
    private readonly actions: Actions,
    private readonly agent: OutsideAgent,
  ) {
    this.conversation = actions.conversation;
    const { project, warn } = this.conversation;
    this.process = new AgentProcess(agent.acp, agent.habits, project.dirs.cwd, warn);
    this.progress = new Progress(this.conversation);
    this.choices = new Choices((method, params) => this.request(method, { sessionId: this.id, ...params }));
    this.connection = client({ name: 'kiwi' })
      .onNotification('session/update', ({ params }) => this.onUpdate(params.update))
      .onRequest('session/request_permission', ({ params }) => this.onPermission(params))
      .onRequest('fs/read_text_file', async ({ params }) => {
        const { permissions } = this.inPrompt();
        return { content: await permissions.track(permissions.read(params)) };
      })
      .onRequest('fs/write_text_file', async ({ params }) => {
        const { permissions } = this.inPrompt();
        await permissions.track(permissions.write(params));
        return {};
      })
      .connect(this.process.stream);
    void this.process.gone.then(() => this.close());
  }

  get takesImages(): boolean {
    return this.capabilities.promptCapabilities?.image === true;
  }

  /** They come a moment after the session opens, if at all. */
  async awaitCommands(): Promise<void> {
    await untilAborted(this.commandsCame, AbortSignal.timeout(COMMANDS_MS)).catch(() => {});
  }

  /** Goes on with the session `earlier` if it can, and else starts one. */
  async open(earlier: string | undefined): Promise<void> {
    const late = AbortSignal.timeout(START_MS);
    try {
      await untilAborted(this.start(earlier), late);
    } catch (error) {
      await this.close();
      throw late.aborted ? this.process.failure(`did not start within ${START_MS / 1000} s`) : error;
    }
  }

  /** One prompt, to its end. Once it is sent, `keep` gets an account of it, however it ends. */
  async prompt(prompt: ContentBlock[], outer: Turn, keep: (account: string) => void): Promise<Exchange> {
    const { conversation, progress } = this;
    await unlessAborted(this.choices.makeItAsk(), outer.signal);
    // Its requests end with the prompt, also when it dies.
    const over = new AbortController();
    const turn = partOf(outer, over.signal);
    const permissions = new Permissions(this.actions, turn, this.agent);
    const watch = setInterval(() => this.showSilence(), SILENCE_MS / 10).unref();
    this.prompting = { turn, permissions };
    progress.turn = turn;
    let stopReason: string;
    let lastWords: string;
    try {
      stopReason = await this.send(prompt, outer.signal);
    } finally {
      clearInterval(watch);
      conversation.setActivity(this, undefined);
      this.prompting = undefined;
      if (progress.isRunningCall || !this.isAlive) over.abort();
      lastWords = progress.lastWords;
      keep(progress.close());
      await permissions.settle();
    }
    const needsFollowUp = permissions.hasUrgentNews || (permissions.wasStopped && !lastWords);
    return { stopReason, lastWords, needsFollowUp };
  }

  async close(): Promise<void> {
    this.isAlive = false;
    this.connection.close();
    await Promise.all([this.process.end(), this.lent?.then((lent) => lent.close())]);
  }

  /** Resolves with why the agent stopped. One that ignores an interrupt is ended. */
  private async send(prompt: ContentBlock[], signal: AbortSignal): Promise<string> {
    const sessionId = this.id;
    const cancel = (): void =>
      void this.connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
    signal.addEventListener('abort', cancel);
    try {
      const asked = this.request<{ stopReason: string } & Counted>('session/prompt', { sessionId, prompt });
      const { stopReason, usage } = await untilAborted(asked, signal, GRACE_MS).catch(
        async (error: unknown) => {
          if (error !== signal.reason) throw error;
          this.conversation.warn(this.process.failure('did not stop, so Kiwi ended it').message);
          await this.close();
          throw error;
        },
      );
      // Updates that came just before the answer may still be on their way through the SDK.
      await nextTick();
      if (usage) this.count(usage);
      signal.throwIfAborted();
      return stopReason;
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }

  private async start(earlier: string | undefined): Promise<void> {
    const { habits } = this.agent;
    const { protocolVersion, agentCapabilities = {} } = await this.request<{
      protocolVersion: number;
      agentCapabilities?: AgentCapabilities;
    }>('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'kiwi', version },
      clientCapabilities: { fs: { readTextFile: true, writeTextFile: true } },
    });
    if (protocolVersion !== PROTOCOL_VERSION)
      throw new KiwiError(
        `${habits.title} speaks version ${protocolVersion} of ACP, and Kiwi ${PROTOCOL_VERSION}.`,
      );
    this.capabilities = agentCapabilities;
    const { mcpCapabilities, sessionCapabilities, loadSession } = agentCapabilities;
    if (mcpCapabilities?.http) this.lent = this.lend();
    const mcpServers = this.lent ? [(await this.lent).entry] : [];
    const params = { cwd: this.conversation.project.dirs.cwd, mcpServers, _meta: habits.meta };
    const method = sessionCapabilities?.resume ? 'session/resume' : loadSession && 'session/load';
    const resumed =
      earlier &&
      method &&
      (await this.request<NewSessionResponse>(method, { ...params, sessionId: earlier }).then(
        (response) => ({ ...response, sessionId: earlier }),
        () => undefined,
      ));
    const session = resumed || (await this.request<NewSessionResponse>('session/new', params));
    await nextTick();
    this.id = session.sessionId;
    this.choices.learn(session);
  }

  private lend(): Promise<LentTools> {
    return lendTools({
      actions: () => this.actions,
      inTurn: (call, cancelled, run) => {
        const { turn, permissions } = this.inPrompt();
        this.progress.note(call.live);
        return permissions.track(run(partOf(turn, cancelled)));
      },
    });
  }

  private inPrompt(): NonNullable<Session['prompting']> {
    if (this.prompting) return this.prompting;
    throw new RequestError(-32603, 'Kiwi takes requests only during a turn. Wait for the next prompt.');
  }

  private async request<Response>(method: string, params: object): Promise<Response> {
    const { title, signIn = 'do that with its own program' } = this.agent.habits;
    const gone = this.process.gone.then((error) => Promise.reject(error));
    try {
      return await Promise.race([this.connection.agent.request<Response>(method, params), gone]);
    } catch (error) {
      if (this.connection.signal.aborted) {
        // It may only have closed its output.
        setTimeout(() => void this.close(), GRACE_MS).unref();
        throw await this.process.gone;
      }
      if (!(error instanceof RequestError)) throw error;
      const details = error.data ? ` ${JSON.stringify(error.data)}` : '';
      if (error.code !== AUTH_REQUIRED) throw new KiwiError(`${title} says: ${messageOf(error)}${details}`);
      // Only a new process is sure to see the new login.
      await this.close();
      throw new KiwiError(
        `${title} says: ${error.message}. To sign in, ${signIn}. Then send your prompt again.`,
      );
    }
  }

  private onUpdate(update: SessionUpdate): void {
    const { conversation, choices } = this;
    if (update.sessionUpdate === 'available_commands_update') {
      this.commands = update.availableCommands;
      this.onCommands();
    } else if (update.sessionUpdate === 'config_option_update') choices.learn(update);
    else if (update.sessionUpdate === 'current_mode_update') choices.mode = update.currentModeId;
    else if (update.sessionUpdate === 'usage_update') {
      this.context = { used: update.used, window: update.size };
      const total = update.cost?.currency === 'USD' ? update.cost.amount : this.cost;
      if (total > this.cost) this.count({}, total - this.cost);
      this.cost = total;
    }
    // Until the session is open, they replay what the transcript has already.
    else return void (this.id && this.progress.show(update));
    if (this.prompting) choices.makeItAsk().catch((error: unknown) => conversation.warn(messageOf(error)));
    conversation.refresh();
  }

  private async onPermission({
    toolCall,
    options,
  }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    // Codex sends the diff in an update just before, which must not be overtaken.
    await nextTick();
    const { prompting } = this;
    const call = this.progress.update(toolCall);
    if (!prompting) {
      call.live?.update({ state: 'refused', summary: 'asked between turns' });
      call.end();
    }
    const isAllowed = prompting && (isLent(call.fields) || (await prompting.permissions.ask(call)));
    if (!isAllowed) call.end();
    this.process.heardAt = Date.now();
    // Never "always": the next such call must come to the gate too. Codex's "cancel" also ends its turn.
    const fitting = options.filter(({ kind }) => kind === (isAllowed ? 'allow_once' : 'reject_once'));
    const option = fitting.find(({ optionId }) => optionId !== 'cancel') ?? fitting[0];
    if (!option || prompting?.turn.signal.aborted) return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }

  private count(usage: NonNullable<Counted['usage']>, cost?: number): void {
    this.conversation.record.addUsage({
      input: Number(usage.inputTokens) || 0,
      output: Number(usage.outputTokens) || 0,
      cacheRead: Number(usage.cachedReadTokens) || 0,
      cacheWrite: Number(usage.cachedWriteTokens) || 0,
      cost,
    });
  }

  private showSilence(): void {
    const minutes = Math.floor((Date.now() - this.process.heardAt) / SILENCE_MS);
    const isSilent = minutes > 0 && !this.conversation.requests.current;
    const note = `no word from ${this.agent.habits.title} for ${minutes} min`;
    this.conversation.setActivity(this, isSilent ? note : undefined);
  }
}
