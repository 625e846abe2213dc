// Runs the calls of one step: reads side by side, the rest in order, consecutive file changes together.

import { runAction } from '../actions/action.ts';
import { openCall, type ToolCall } from '../actions/call.ts';
import { runChanges } from '../actions/changes.ts';
import { fail, type Result } from '../actions/result.ts';
import type { Turn } from '../actions/turn.ts';
import { untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import type { ToolUseBlock } from '../models/model.ts';
import type { Agent } from './agent.ts';
import { toolResult } from './history.ts';

export interface Requested {
  use: ToolUseBlock;
  /** Whether its arguments arrived whole. */
  whole: boolean;
}

/** `use_tool` is only an envelope: the tool in it is judged and shown as itself. */
async function open(agent: Agent, turn: Turn, { use, whole }: Requested): Promise<ToolCall> {
  turn.signal.throwIfAborted();
  if (!whole)
    throw new KiwiError(
      'This call was cut off, or its arguments were not valid JSON, so it did not run. Send it again; if it is long, in smaller parts.',
    );
  const tool = await agent.toolbox.find(use.name, turn.signal);
  if (tool.name !== 'use_tool' || !agent.toolbox.isOn([tool.name]))
    return openCall(agent.actions, tool, use.input);
  const { tool_id: id, input } = use.input as { tool_id?: unknown; input?: unknown };
  if (typeof id !== 'string')
    throw new KiwiError('Bad input for use_tool: tool_id is missing. tool_search gives the ids.');
  return openCall(agent.actions, await agent.toolbox.find(id, turn.signal), input ?? {});
}

/** A call that only reads and writes files works on a draft. One that also runs or reaches something cannot. */
function stagesChanges({ effects }: ToolCall): boolean {
  return (
    effects.some(({ kind }) => kind === 'write') &&
    effects.every(({ kind }) => kind === 'read' || kind === 'write')
  );
}

export async function runCalls(agent: Agent, turn: Turn, requested: Requested[]): Promise<void> {
  const running: Promise<void>[] = [];
  let batch: { id: string; call: ToolCall }[] = [];

  const record = async (id: string, { content, isError }: Result, call?: ToolCall): Promise<void> => {
    agent.history.addResult(toolResult(id, content, isError));
    if (call && call.live.item.state !== 'refused')
      await untilAborted(agent.noticeFolders(call.effects), turn.signal).catch((error: unknown) => {
        if (!turn.signal.aborted) throw error;
      });
  };
  const flushBatch = async (): Promise<void> => {
    const entries = batch;
    batch = [];
    if (!entries.length) return;
    const results = await runChanges(
      agent.actions,
      turn,
      entries.map(({ call }) => call),
    );
    for (const [index, { id, call }] of entries.entries()) await record(id, results[index] as Result, call);
  };

  for (const request of requested) {
    const { id, name } = request.use;
    let call: ToolCall;
    try {
      call = await open(agent, turn, request);
    } catch (error) {
      await record(id, fail(agent.transcript.add('tool', { title: name }), error, turn.signal));
      continue;
    }
    const schedule = call.tool.schedule?.(call.input) ?? 'serial';
    if (schedule !== 'batch') await flushBatch();
    if (schedule !== 'parallel') await Promise.all(running.splice(0));

    if (schedule === 'batch' || stagesChanges(call)) batch.push({ id, call });
    else running.push(runAction(agent.actions, turn, call).then((result) => record(id, result, call)));
    if (schedule === 'serial') await Promise.all([flushBatch(), ...running.splice(0)]);
  }
  await Promise.all([flushBatch(), ...running]);
}
