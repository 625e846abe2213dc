// Where a call meets its hooks. Without any, it costs nothing and loads nothing.
import type { Actions } from '../actions.ts';
import type { ToolCall } from '../call.ts';
import type { Result } from '../result.ts';
import type { Turn } from '../turn.ts';

/** What the user attaches to a prompt is no call of the model's. */
const isMention = ({ tool }: ToolCall): boolean => tool.name === 'mention';

/** Throws a Refusal, or leaves the hooks' advice and input on `call`. The gate must judge it afterwards. */
export async function preToolUse(actions: Actions, turn: Turn, call: ToolCall): Promise<void> {
  if (isMention(call)) return;
  const hooks = await actions.conversation.hooks.confirmed(
    'PreToolUse',
    turn.signal,
    actions.actor.role?.file?.hooks,
  );
  if (hooks.length) await (await import('./tools.ts')).beforeTool(actions, turn, call, hooks);
}

export async function postToolUse(
  actions: Actions,
  turn: Turn,
  call: ToolCall,
  result: Result,
): Promise<Result> {
  if (result.isError || isMention(call)) return result;
  const hooks = actions.conversation.hooks.of('PostToolUse', actions.actor.role?.file?.hooks);
  return hooks.length ? (await import('./tools.ts')).afterTool(actions, turn, call, hooks, result) : result;
}
