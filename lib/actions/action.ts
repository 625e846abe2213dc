// A call that stages no file change: judged and approved before it runs.

import { untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import type { Decision } from '../policy/effects.ts';
import { parseInput } from '../tools/calls/read-call.ts';
import type { ToolOutput } from '../tools/tool.ts';
import { Draft } from '../workspace/draft.ts';
import { HIDDEN_KEY, holdsHiddenKey } from '../workspace/markers.ts';
import type { Actions } from './actions.ts';
import { confirm, decide, noteAsked, permit } from './approval.ts';
import { contextFor, runTool, type ToolCall } from './call.ts';
import { postToolUse, preToolUse } from './hooks/around.ts';
import { sharePlaces } from './places.ts';
import { fail, finish, type Result } from './result.ts';
import { prepareSandbox } from './sandbox.ts';
import type { Turn } from './turn.ts';
import { offerToSave } from './unsaved.ts';

/** Asks if need be, and takes on what the user rewrote. */
async function approve(actions: Actions, turn: Turn, call: ToolCall, draft: Draft): Promise<void> {
  const { tool, live } = call;
  const { dirs } = actions.conversation.services;
  const fields = call.input as Record<string, unknown>;
  const editable = tool.editable ? String(fields[tool.editable]) : undefined;
  const answer = await permit(actions, turn, [call], async () => ({
    title: live.item.title,
    ...((await tool.preview?.(call.input, contextFor(actions, turn, call, draft))) ?? {
      body: JSON.stringify(call.input, null, 2),
      language: 'json',
    }),
    ...(editable && { editable }),
  }));
  const rewritten = answer?.text?.trimEnd();
  if (!tool.editable || rewritten === undefined || rewritten === editable?.trimEnd()) return;

  call.input = parseInput(tool, { ...fields, [tool.editable]: rewritten });
  call.effects = tool.effects(call.input, dirs);
  call.notes.push(`The user changed the ${tool.editable} first. What ran was:\n${rewritten}`);
  live.update({ title: tool.title(call.input, dirs) });
  // The user wrote it, so it needs no second yes, but deny rules and blocked commands still hold.
  noteAsked(actions, turn, call);
}

export const mayWrite = ({ effects }: ToolCall, decision: Decision): boolean =>
  effects.some((effect) =>
    effect.kind === 'command'
      ? decision.class !== 'read-only'
      : effect.kind === 'commit' || ('readOnly' in effect && !effect.readOnly),
  );

/** Records the call's changes to files, and notes for /rewind that it may have had other effects. */
async function recorded(
  actions: Actions,
  { signal }: Turn,
  { live, effects }: ToolCall,
  run: () => Promise<ToolOutput>,
): Promise<ToolOutput> {
  const { recordChanges } = await import('./record.ts');
  const { conversation } = actions;
  const { record, jobs } = conversation;
  const { title } = live.item;
  const known = new Set(jobs.list().map(({ id }) => id));
  const isCommand = effects.some(({ kind }) => kind === 'command');
  if (!isCommand) record.checkpoints.noteIrreversible(record.lastTurn, title);
  const output = await recordChanges(conversation, { title, signal, live, isListed: isCommand }, run);
  // What a job does from here on cannot be told from what the user does.
  if (jobs.list().some(({ id }) => !known.has(id)))
    record.checkpoints.noteIrreversible(record.lastTurn, title);
  return output;
}

export async function runAction(actions: Actions, turn: Turn, call: ToolCall): Promise<Result> {
  return postToolUse(actions, turn, call, await attempt(actions, turn, call));
}

async function attempt(actions: Actions, turn: Turn, call: ToolCall): Promise<Result> {
  const { conversation } = actions;
  const has = (kind: string): boolean => call.effects.some((effect) => effect.kind === kind);
  const draft = new Draft(conversation.project.workspace);
  try {
    await prepareSandbox(actions, call);
    // No hook sees a call that is denied, so none can rewrite it into one that is not.
    decide(actions, turn, call);
    await preToolUse(actions, turn, call);
    if (mayWrite(call, decide(actions, turn, call))) {
      if (holdsHiddenKey(JSON.stringify(call.input)))
        throw new KiwiError(`Not run. ${HIDDEN_KEY} Leave that text where it is.`);
      // The first copy is made while the user decides.
      if (conversation.requests.available) (await conversation.project.recorder()).warm();
    }
    // A commit's approval shows what will be committed, so saving comes before it.
    if (has('commit')) call.notes.push(...(await offerToSave(actions, turn)));
    await approve(actions, turn, call, draft);
    if (has('command')) call.notes.push(...(await offerToSave(actions, turn)));
    // The mode may have become `auto` meanwhile.
    await prepareSandbox(actions, call);

    const run = async (): Promise<ToolOutput> => {
      // Recording may have had to wait.
      const decision = confirm(actions, turn, call);
      if (has('command'))
        turn.ran = [
          ...(turn.ran ?? []),
          { live: call.live, started: Date.now(), mayWrite: mayWrite(call, decision) },
        ];
      const output = await runTool(call, contextFor(actions, turn, call, draft));
      await sharePlaces(actions, call, output);
      return output;
    };
    if (mayWrite(call, confirm(actions, turn, call)))
      return finish(call, await recorded(actions, turn, call, run));
    const output = await run();
    // The output is the call's result even if the editor cannot reload just now.
    if (has('mcp')) await untilAborted(conversation.project.workspace.reload(), turn.signal).catch(() => {});
    return finish(call, output);
  } catch (error) {
    return fail(call.live, error, turn.signal);
  }
}
