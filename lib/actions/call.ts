import type * as z from 'zod/mini';
import { GRACE_MS, untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import type { LiveItem } from '../core/transcript.ts';
import type { Call } from '../policy/effects.ts';
import { judge } from '../policy/gate.ts';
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

function describeIssue(issue: z.core.$ZodIssue): string {
  const field = issue.path.join('.') || 'the input';
  if (issue.code === 'invalid_type')
    return issue.input === undefined ? `${field} is missing` : `${field} must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value') return `${field} must be one of: ${issue.values.join(', ')}`;
  if (issue.code === 'too_small' && issue.origin === 'string') return `${field} must not be empty`;
  if (issue.code === 'too_small')
    return `${field} must ${issue.origin === 'array' ? 'have' : 'be'} ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
  if (issue.code === 'too_big') return `${field} must be at most ${issue.maximum}`;
  return `${field}: ${issue.message}`;
}

export function parseInput<Input>(tool: Tool<Input>, raw: unknown): Input {
  // Models often send null for an optional field. In an MCP tool's input it may mean something.
  const given =
    tool.jsonSchema || !raw || typeof raw !== 'object'
      ? raw
      : Object.fromEntries(Object.entries(raw).filter(([, value]) => value !== null));
  const parsed = tool.schema.safeParse(given, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, 5).map(describeIssue).join('; ');
  throw new KiwiError(
    `Bad input for ${tool.name}: ${issues}.${tool.deferred ? ' tool_search gives its definition.' : ''}`,
  );
}

/** Validates the input, and shows the call. */
export function openCall(actions: Actions, tool: Tool, raw: unknown): ToolCall {
  const { dirs } = actions.conversation.services;
  const input = parseInput(tool, raw);
  const effects = tool.effects(input, dirs);
  const live = actions.actor.transcript.add('tool', { title: tool.title(input, dirs) });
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
