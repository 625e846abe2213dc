// What an outside agent asks for in one prompt: leave to act, and files. All of it passes the gate.
import { type ReadTextFileRequest, RequestError, type WriteTextFileRequest } from '@agentclientprotocol/sdk';
import { mayWrite, runAction } from '../actions/action.ts';
import type { Actions } from '../actions/actions.ts';
import { confirm, decide, permit } from '../actions/approval.ts';
import { contextFor, openCall, type ToolCall } from '../actions/call.ts';
import { runChanges } from '../actions/changes.ts';
import { preToolUse } from '../actions/hooks/around.ts';
import { recordChanges } from '../actions/record.ts';
import { Refusal } from '../actions/refusal.ts';
import { fail, type Result } from '../actions/result.ts';
import type { Turn } from '../actions/turn.ts';
import { offerToSave } from '../actions/unsaved.ts';
import { KiwiError } from '../base/errors.ts';
import { absolutePath, displayPath } from '../base/project-dirs.ts';
import type { Habits } from '../config/outside-agents.ts';
import type { LiveItem } from '../core/transcript.ts';
import { textOf } from '../models/model.ts';
import { builtInTool } from '../tools/index.ts';
import type { Tool } from '../tools/tool.ts';
import { Draft } from '../workspace/draft.ts';
import { splitLines } from '../workspace/lines/split.ts';
import type { Change } from '../workspace/workspace.ts';
import { plainText, stageDiffs } from './diffs.ts';
import { changesFiles, meaningOf, pathsIn } from './meaning.ts';
import type { OutsideCall } from './progress.ts';

/** An approved change, which the agent may now write through Kiwi. */
interface Grant {
  changes: Change[];
  /** Has Kiwi make it, and resolves when it has. */
  use(): Promise<Result>;
}

const failed = ({ content }: Result): RequestError => new RequestError(-32603, textOf(content));

export class Permissions {
  /** The protocol gives the agent only a yes or a no. It has more to hear, which cannot wait for the user's next prompt. */
  hasUrgentNews = false;
  /** A rule refused its last request, not the user. */
  wasStopped = false;
  private readonly grants = new Set<Grant>();
  private readonly open = new Set<Promise<unknown>>();

  constructor(
    private readonly actions: Actions,
    private readonly turn: Turn,
    private readonly agent: { name: string; habits: Habits },
  ) {}

  /** Whether the agent may go on. The call is followed to its end after that. */
  ask(outside: OutsideCall): Promise<boolean> {
    return new Promise((resolve) => {
      this.wasStopped = false;
      void this.track(this.judge(outside, () => resolve(true))).finally(() => resolve(false));
    });
  }

  track<T>(work: Promise<T>): Promise<T> {
    const settled = work.catch(() => {}).finally(() => this.open.delete(settled));
    this.open.add(settled);
    return work;
  }

  async settle(): Promise<void> {
    await Promise.all(this.open);
  }

  async read({ path: typed, line, limit }: ReadTextFileRequest): Promise<string> {
    const { actions } = this;
    const path = absolutePath(actions.services.dirs, typed);
    let text: string | undefined;
    const run: Tool['run'] = async (_, { draft }) => {
      text = (await draft.read(path))?.text;
      return { text: '' };
    };
    const call = openCall(actions, { ...builtInTool('read_file'), run }, { path });
    const result = await runAction(actions, this.turn, call);
    if (result.isError) throw failed(result);
    // The agent shows the call that this read is a part of.
    call.live.remove();
    if (text === undefined && !this.agent.habits.wantsMissingAsEmpty)
      throw RequestError.resourceNotFound(path);
    const start = Math.max(0, (line ?? 1) - 1);
    const part = splitLines(text ?? '')
      .slice(start, start + (limit ?? Infinity))
      .join('');
    if (part === text) actions.seen.record(path, text);
    return part;
  }

  /** What was not approved as it is takes the road of `write_file`. */
  async write({ path: typed, content }: WriteTextFileRequest): Promise<void> {
    const { actions } = this;
    const path = absolutePath(actions.services.dirs, typed);
    const isMeant = (change: Change): boolean =>
      change.path === path && 'after' in change && plainText(change.after) === plainText(content);
    const grant = [...this.grants].find(({ changes }) => changes.some(isMeant));
    const result = await (grant?.use() ?? this.writeUnasked(path, content));
    if (result.isError) throw failed(result);
  }

  private async writeUnasked(path: string, content: string): Promise<Result> {
    const call = openCall(this.actions, builtInTool('write_file'), { path, content });
    const [result] = (await runChanges(this.actions, this.turn, [call])) as [Result];
    if (call.notes.some(Boolean)) this.tell(call.live, result, true);
    return result;
  }

  private tell({ item }: LiveItem, { content }: Result, isUrgent: boolean): void {
    this.actions.conversation.backend.tell(`About your call "${item.title}": ${textOf(content)}`);
    this.hasUrgentNews ||= isUrgent;
  }

  private refused(live: LiveItem, result: Result): void {
    const { state, summary = '' } = live.item;
    const byUser = state === 'refused' && /^refused(:|$)/.test(summary);
    this.wasStopped = !byUser;
    this.tell(live, result, byUser && textOf(result.content).includes(' said: '));
  }

  private async judge(outside: OutsideCall, allow: () => void): Promise<void> {
    const { actions, turn } = this;
    const { dirs } = actions.services;
    const live = outside.live as LiveItem;
    outside.isTakenOver = true;
    outside.isNamed = true;
    try {
      const { tool, input } = meaningOf(outside.fields, live.item.title, this.agent, dirs);
      const call = openCall(actions, tool, input, live);
      decide(actions, turn, call);
      if (changesFiles(outside.fields) && (await this.canShowInPlace(outside)))
        await this.change(outside, call, allow);
      else await this.act(outside, call, allow);
    } catch (error) {
      this.refused(live, fail(live, error, turn.signal));
    }
  }

  private async canShowInPlace({ fields }: OutsideCall): Promise<boolean> {
    const { dirs, workspace } = this.actions.conversation.project;
    if (await stageDiffs(fields, new Draft(workspace), dirs).catch(() => false)) return true;
    const paths = pathsIn(fields, dirs);
    const unsaved = (await workspace.unsaved()).find(({ path }) => paths.includes(path));
    if (!unsaved) return false;
    throw new KiwiError(
      `${displayPath(dirs, unsaved.path)} has unsaved changes that this edit does not fit. Ask the user to save it, then read it again.`,
    );
  }

  private async act(outside: OutsideCall, call: ToolCall, allow: () => void): Promise<void> {
    const { actions, turn } = this;
    const { conversation } = actions;
    const { live, input } = call;
    await preToolUse(actions, turn, call);
    if (call.input !== input) {
      const wish = JSON.stringify(call.input);
      throw new Refusal(`Not run: a hook wants this input instead: ${wish}`, 'a hook changed its input');
    }
    const context = contextFor(actions, turn, call, new Draft(conversation.project.workspace));
    await permit(actions, turn, [call], async () => ({
      title: live.item.title,
      ...(await call.tool.preview?.(input, context)),
    }));
    const isCommand = call.effects.some(({ kind }) => kind === 'command');
    const notes = isCommand ? await offerToSave(actions, turn) : [];
    for (const note of notes) conversation.backend.tell(note);
    const writes = mayWrite(call, confirm(actions, turn, call)) || changesFiles(outside.fields);
    if (isCommand) turn.ran = [...(turn.ran ?? []), { live, started: Date.now(), mayWrite: writes }];
    const run = (): Promise<void> => {
      outside.isTakenOver = false;
      allow();
      return outside.ended;
    };
    const { title } = live.item;
    await (writes
      ? recordChanges(conversation, { title, live, signal: turn.signal, isListed: isCommand }, run)
      : run());
  }

  /**
   * The user reviews it as any other change. If all of it stands, the agent makes it, on disk or through Kiwi.
   * If not, Kiwi makes what is left, and the agent gets a no and then the details.
   */
  private async change(outside: OutsideCall, call: ToolCall, allow: () => void): Promise<void> {
    const { actions, turn } = this;
    const { live } = call;
    const { conversation } = actions;
    call.tool.run = async (_, { draft, dirs }) => {
      if (await stageDiffs(outside.fields, draft, dirs))
        return { text: 'Kiwi made this change for you.', body: '' };
      throw new KiwiError('The file has changed meanwhile. Read it again.');
    };
    let isAllowed = false;
    let isOnDisk = false;
    const handOver = async (changes: Change[]): Promise<boolean> => {
      const hasUnsaved = changes.some((change) => 'before' in change && change.before.unsaved);
      if (hasUnsaved && !this.agent.habits.writesThroughClient) return false;
      const waitForWrite = (): Promise<boolean> =>
        new Promise((resolve) => {
          const use = (): Promise<Result> => {
            resolve(false);
            return landed;
          };
          const grant = { changes, use };
          this.grants.add(grant);
          void outside.ended.then(() => {
            this.grants.delete(grant);
            resolve(true);
          });
          isAllowed = true;
          allow();
        });
      const { title } = live.item;
      isOnDisk = await recordChanges(conversation, { title, live, signal: turn.signal }, waitForWrite);
      if (isOnDisk && outside.fields.status !== 'completed')
        throw new KiwiError(`${this.agent.habits.title} did not finish this change.`);
      return isOnDisk;
    };
    const landed = runChanges(actions, turn, [call], handOver).then(([result]) => result as Result);
    const result = await landed;
    if (result.isError && !isAllowed) this.refused(live, result);
    else if (!isAllowed) this.tell(live, result, true);
    else if (!isOnDisk && call.notes.some(Boolean))
      this.tell(live, result, Boolean(turn.diagnostics?.length));
  }
}
