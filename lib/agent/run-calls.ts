// Runs the calls of one step: reads side by side, the rest in order, consecutive file changes together.

import { runAction } from '../actions/action.ts';
import { openCall, stagesChanges, type ToolCall } from '../actions/call.ts';
import { runChanges } from '../actions/changes.ts';
import { fail, type Result } from '../actions/result.ts';
import type { Turn } from '../actions/turn.ts';
import { untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import type { CallBlock } from '../models/model.ts';
import { textOf } from '../models/model.ts';
import { readCall, unwrap } from '../tools/calls/read-call.ts';
import { withSameNames } from '../tools/calls/same-name.ts';
import type { Agent } from './agent.ts';
import { queueNamedTools } from './context/skills.ts';
import { textBlock, toolResult } from './history.ts';
import { NOTE_AT, type Repeats } from './repeats.ts';

export interface Requested {
  use: CallBlock;
  /** Whether its arguments arrived whole. */
  whole: boolean;
}

/** `use_tool` is only an envelope: the tool in it is judged and shown as itself. */
async function open(
  agent: Agent,
  turn: Turn,
  { use, whole }: Requested,
  batch: ToolCall[],
): Promise<ToolCall> {
  turn.signal.throwIfAborted();
  if (!whole)
    throw new KiwiError(
      'This call was cut off, or its arguments were not valid JSON, so it did not run. Send it again; if it is long, in smaller parts.',
    );
  const { dirs, workspace } = agent.conversation.project;
  let { name, input }: { name: string; input: unknown } = use;
  let tool = await agent.toolbox.find(name, turn.signal);
  if (tool.name === 'use_tool' && agent.toolbox.isOn([tool.name])) {
    ({ name, input } = unwrap(input));
    tool = await agent.toolbox.find(name, turn.signal);
  }
  const isComing = async (path: string): Promise<boolean> =>
    [...batch.flatMap(({ effects }) => effects), ...(await workspace.unsaved())].some(
      (each) => 'path' in each && each.path === path,
    );
  const meant = await withSameNames(readCall(tool, input, dirs, name), dirs, isComing);
  return { ...openCall(agent.actions, meant.tool, meant.input), notes: meant.notes };
}

export async function runCalls(
  agent: Agent,
  turn: Turn,
  requested: Requested[],
  repeats: Repeats,
): Promise<void> {
  const running: Promise<void>[] = [];
  let batch: { use: Requested['use']; call: ToolCall }[] = [];
  let batchKind: string | undefined;

  const record = async (
    use: Requested['use'],
    { content, isError }: Result,
    call?: ToolCall,
  ): Promise<void> => {
    const outcome = isError ? 'failed' : call && stagesChanges(call) ? 'changed' : 'worked';
    const times = repeats.add(call?.tool.name ?? use.name, call?.input ?? use.input, outcome);
    const note = `This same call has now failed ${times} times. Sending it again will not help: change it, take another way, or tell the user what is in the way.`;
    agent.history.addResult(
      toolResult(use.id, times < NOTE_AT ? content : [...content, textBlock(note)], isError),
    );
    if (call?.tool.name === 'load_skill' && !isError) queueNamedTools(agent, textOf(content));
    if (call && call.live.item.state !== 'refused')
      await untilAborted(agent.noticeFolders(call.effects, turn.signal), turn.signal).catch(
        (error: unknown) => {
          if (!turn.signal.aborted) throw error;
        },
      );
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
    for (const [index, { use, call }] of entries.entries()) await record(use, results[index] as Result, call);
  };

  for (const request of requested) {
    const { use } = request;
    let call: ToolCall;
    try {
      call = await open(
        agent,
        turn,
        request,
        batch.map((entry) => entry.call),
      );
    } catch (error) {
      await record(use, fail(agent.transcript.add('tool', { title: use.name }), error, turn.signal));
      continue;
    }
    const schedule = call.tool.schedule?.(call.input) ?? 'serial';
    if (schedule !== batchKind) await flushBatch();
    batchKind = schedule;
    if (schedule !== 'parallel') await Promise.all(running.splice(0));

    if (schedule === 'batch' || stagesChanges(call)) batch.push({ use, call });
    else running.push(runAction(agent.actions, turn, call).then((result) => record(use, result, call)));
    if (schedule === 'serial') await Promise.all([flushBatch(), ...running.splice(0)]);
  }
  await Promise.all([flushBatch(), ...running]);
}
