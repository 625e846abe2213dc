import { GRACE_MS, untilAborted } from '../base/abort.ts';
import type { LiveItem } from '../core/transcript.ts';
import type { Call } from '../policy/effects.ts';
import { judge } from '../policy/gate.ts';
import { parseInput } from '../tools/calls/read-call.ts';
import { namesOf, type Tool, type ToolContext, type ToolOutput } from '../tools/tool.ts';
import type { Draft } from '../workspace/draft.ts';
import type { Actions } from './actions.ts';
import { confinementFor } from './sandbox.ts';
import type { Turn } from './turn.ts';

/** One use of a tool on its way through the gate. */
export interface ToolCall extends Call {
  tool: Tool;
  input: unknown;
  live: LiveItem;
  /** What the model must hear besides the tool's own output. */
  notes: string[];
}

/** Validates the input, and shows the call. A call that a model wrote goes through `readCall` first. */
export function openCall(actions: Actions, tool: Tool, raw: unknown, shown?: LiveItem): ToolCall {
  const { dirs } = actions.conversation.services;
  const input = parseInput(tool, raw);
  const effects = tool.effects(input, dirs);
  const fields = {
    title: tool.title(input, dirs),
    ...(effects.some(({ kind }) => kind === 'command') && { isCommand: true as const }),
  };
  shown?.update(fields);
  const live = shown ?? actions.actor.transcript.add('tool', fields);
  return { tool, input, names: namesOf(tool), effects, live, notes: [] };
}

export function contextFor(actions: Actions, turn: Turn, call: ToolCall, draft: Draft): ToolContext {
  const { services } = actions;
  return {
    ...services,
    signal: turn.signal,
    workspace: actions.view(call),
    view: (root) => actions.searchView(call.names, root),
    draft,
    seen: actions.seen,
    confinement: confinementFor(actions, turn, call),
    rules: actions.policy(call.names).rules,
    todos: actions.actor.todos,
    subagents: actions.actor.subagents?.(turn),
    deferredTools: () => actions.actor.deferredTools?.() ?? [],
    isOn: actions.isOn,
    judge: (effect) => judge({ names: call.names, effects: [effect] }, actions.policy(call.names, turn)),
    write: (text) => call.live.append(text),
    report: (summary) => call.live.update({ summary }),
  };
}

export async function runTool(call: ToolCall, context: ToolContext): Promise<ToolOutput> {
  context.signal.throwIfAborted();
  return untilAborted(call.tool.run(call.input, context), context.signal, GRACE_MS);
}

/** A call that only reads and writes files works on a draft. One that also runs or reaches something cannot. */
export function stagesChanges({ effects }: ToolCall): boolean {
  return (
    effects.some(({ kind }) => kind === 'write') &&
    effects.every(({ kind }) => kind === 'read' || kind === 'write')
  );
}
