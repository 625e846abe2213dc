// A call that stages no file change: judged and approved before it runs.

import { untilAborted } from '../base/abort.ts';
import { Draft } from '../workspace/draft.ts';
import type { Actions } from './actions.ts';
import { confirm, decide, noteAsked, permit } from './approval.ts';
import { contextFor, parseInput, runTool, type ToolCall } from './call.ts';
import { fail, finish, type Result } from './result.ts';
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

export async function runAction(actions: Actions, turn: Turn, call: ToolCall): Promise<Result> {
  const { conversation } = actions;
  const has = (kind: string): boolean => call.effects.some((effect) => effect.kind === kind);
  const draft = new Draft(conversation.project.workspace);
  try {
    decide(actions, turn, call);
    // A commit's approval shows what will be committed, so saving comes before it.
    if (has('commit')) call.notes.push(...(await offerToSave(actions, turn)));
    await approve(actions, turn, call, draft);
    if (has('command')) call.notes.push(...(await offerToSave(actions, turn)));

    const decision = confirm(actions, turn, call);
    const mayWrite = has('commit') || (has('command') && decision.class !== 'read-only');
    const changesService = call.effects.some((effect) => 'readOnly' in effect && !effect.readOnly);
    if (mayWrite || changesService)
      conversation.record.checkpoints.noteIrreversible(conversation.record.lastTurn, call.live.item.title);
    const output = await runTool(call, contextFor(actions, turn, call, draft));
    // The output is the call's result even if the editor cannot reload just now.
    if (mayWrite || has('mcp'))
      await untilAborted(conversation.project.workspace.reload(), turn.signal).catch(() => {});
    return finish(call, output);
  } catch (error) {
    return fail(call.live, error, turn.signal);
  }
}
