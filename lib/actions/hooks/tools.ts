// PreToolUse and PostToolUse. Loaded only where there is such a hook.

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { untilAborted } from '../../base/abort.ts';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { explain } from '../../base/logs.ts';
import { displayPath } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Hook } from '../../config/hooks.ts';
import { textOf } from '../../models/model.ts';
import { readCall } from '../../tools/calls/read-call.ts';
import { namesOf } from '../../tools/tool.ts';
import type { Actions } from '../actions.ts';
import type { ToolCall } from '../call.ts';
import { Refusal } from '../refusal.ts';
import { type Result, withinLimits } from '../result.ts';
import type { Turn } from '../turn.ts';
import { haltIfAsked, type Said } from './hooks.ts';
import { responseFor, textOfResponse, type View, viewsFor } from './views.ts';

interface Match {
  hook: Hook;
  view: View;
}

/** For each call: the id that its hooks know it by, and which of them have seen it before it ran. */
const known = new WeakMap<ToolCall, { id: string; seen: Set<string> }>();

function knownOf(call: ToolCall): { id: string; seen: Set<string> } {
  const entry = known.get(call) ?? {
    id: `toolu_${randomUUID().replaceAll('-', '')}`,
    seen: new Set<string>(),
  };
  known.set(call, entry);
  return entry;
}

function matchesOf(actions: Actions, hooks: Hook[], call: ToolCall): Match[] {
  const policy = actions.policy(call.names);
  return hooks.flatMap((hook) => viewsFor(hook, call, policy).map((view) => ({ hook, view })));
}

function fieldsOf(actions: Actions, call: ToolCall, { tool_name, tool_input }: View): object {
  return { tool_name, tool_input, tool_use_id: knownOf(call).id, agent_type: actions.actor.role?.name };
}

function rewrite(actions: Actions, call: ToolCall, { by, updatedInput }: Said, view: View): void {
  const { dirs } = actions.conversation.project;
  const writes = ({ effects }: Pick<ToolCall, 'effects'>): boolean =>
    effects.some(({ kind }) => kind === 'write');
  try {
    if (!view.isWhole) throw new KiwiError(`${call.tool.name} cannot take input for ${view.tool_name}.`);
    const { tool, input } = readCall(call.tool, updatedInput, dirs, view.tool_name);
    const effects = tool.effects(input, dirs);
    if (writes({ effects }) !== writes(call)) throw new KiwiError('It is another kind of call.');
    Object.assign(call, { tool, input, effects, names: namesOf(tool) });
  } catch (error) {
    if (!(error instanceof KiwiError)) throw error;
    // The hook did not want the call as it was, so that does not run either.
    throw new KiwiError(
      `Nothing was done: ${by} rewrote the input, and that cannot be used. ${messageOf(error)}`,
    );
  }
  call.notes.push(`A hook changed the input first, to: ${oneLine(JSON.stringify(call.input), 1000)}`);
  call.live.update({ title: call.tool.title(call.input, dirs) });
}

/**
 * Leaves the hooks' advice and input on `call`, for the gate to judge, or throws a Refusal. Called again once a
 * call's files are known, it shows each hook only what is new to it.
 */
export async function beforeTool(actions: Actions, turn: Turn, call: ToolCall, hooks: Hook[]): Promise<void> {
  const { seen } = knownOf(call);
  const keyOf = ({ hook, view }: Match): string => JSON.stringify([hook, view]);
  const found = matchesOf(actions, hooks, call).filter((match) => !seen.has(keyOf(match)));
  if (!found.length) return;
  const firings = found.map(({ hook, view }) => ({ hook, fields: fieldsOf(actions, call, view) }));
  const replies = await actions.conversation.hooks.fire(firings, turn.signal);

  const blocked = haltIfAsked(replies, turn) ?? replies.find(({ decision }) => decision === 'block');
  if (blocked) {
    const reason = blocked.reason ?? blocked.halt ?? 'It gave no reason.';
    throw new Refusal(`Refused by ${blocked.by}:\n${reason}`, `${oneLine(reason, 200)} (${blocked.by})`);
  }
  call.notes.push(...replies.flatMap(({ context }) => context ?? []));
  const last = replies.findLastIndex(
    ({ updatedInput }, at) =>
      updatedInput && JSON.stringify(updatedInput) !== JSON.stringify(found[at]?.view.tool_input),
  );
  if (last >= 0) rewrite(actions, call, replies[last] as Said, (found[last] as Match).view);
  for (const match of matchesOf(actions, hooks, call)) seen.add(keyOf(match));

  const asks = replies.find(({ decision }) => decision === 'ask');
  // A yes counts only for what that hook saw or wrote: not for another's rewrite, nor for one file of several.
  const allows = replies.find(
    ({ decision }, at) => decision === 'allow' && found[at]?.view.isWhole && (last < 0 || last === at),
  );
  if (asks) call.advice = { decision: 'ask', by: asks.by, reason: asks.reason && oneLine(asks.reason, 200) };
  else if (allows) call.advice ??= { decision: 'allow', by: allows.by };
}

/** The result, with what the hooks add to it. An interrupt leaves it as it is: the tool has run. */
export async function afterTool(
  actions: Actions,
  turn: Turn,
  call: ToolCall,
  hooks: Hook[],
  result: Result,
): Promise<Result> {
  const text = textOf(result.content, '');
  const isGone = ({ tool_input: { file_path } }: View): boolean =>
    typeof file_path === 'string' && !existsSync(file_path);
  const firings = matchesOf(actions, hooks, call)
    // A formatter would only complain of a file that was deleted.
    .filter(({ hook, view }) => !hook.matcher || !isGone(view))
    .map(({ hook, view }) => ({
      hook,
      fields: { ...fieldsOf(actions, call, view), tool_response: responseFor(hook, view, text) },
    }));
  if (!firings.length || turn.signal.aborted) return result;

  const { conversation } = actions;
  const changes = call.effects.some(({ kind }) => kind !== 'read' && kind !== 'web');
  let replies: Said[] = [];
  let news = '';
  try {
    replies = await conversation.hooks[changes ? 'fireOnFiles' : 'fire'](firings, turn.signal);
    const { workspace, dirs } = conversation.project;
    const changed = changes ? await untilAborted(actions.seen.changed(workspace), turn.signal) : [];
    if (changed.length)
      news = `Hooks ran, and this has changed since you saw it: ${changed.map((path) => displayPath(dirs, path)).join(', ')}`;
  } catch (error) {
    if (!turn.signal.aborted) conversation.warn(`A PostToolUse hook could not run: ${explain(error)}`);
  }
  haltIfAsked(replies, turn);
  const added = replies.flatMap(({ by, decision, reason, context }) => [
    decision === 'block' ? `The call ran, but ${by} objects:\n${reason ?? 'It gave no reason.'}` : [],
    context ?? [],
  ]);
  const notes = [...added.flat(), news].filter(Boolean).join('\n\n');
  if (notes) call.live.update({ body: [call.live.item.body, notes].filter(Boolean).join('\n') });
  const replaced = replies.findLast(({ updatedOutput }) => updatedOutput != null);
  const block = (text: string) => ({ type: 'text' as const, text });
  const content = replaced
    ? [block(withinLimits(textOfResponse(replaced.updatedOutput)) || '(no output)')]
    : result.content;
  return { ...result, content: notes ? [...content, block(`\n\n${notes}`)] : content };
}
