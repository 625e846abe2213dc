// What a hook's exit status and output mean.
import { oneLine } from '../../base/text/clip.ts';
import { jsonIn } from '../../base/text/json.ts';
import type { Hook } from '../../config/hooks.ts';
import { isRecord } from '../../config/json-file.ts';
import type { Ran } from './run.ts';

export interface HookReply {
  /** Completes "the hook ...". Nothing else is set then, and the work goes on. */
  failure?: string;
  decision?: 'block' | 'ask' | 'allow';
  reason?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  message?: string;
  /** Why the whole turn must end. */
  halt?: string;
  updatedInput?: Record<string, unknown>;
  updatedOutput?: unknown;
}

const BLOCKS = 2;
const DECISIONS = new Map<unknown, HookReply['decision']>([
  ['block', 'block'],
  ['deny', 'block'],
  ['ask', 'ask'],
  ['allow', 'allow'],
  ['approve', 'allow'],
]);

const textOf = (value: unknown): string | undefined =>
  (typeof value === 'string' && value.trim()) || undefined;

const objectIn = (stdout: string): Record<string, unknown> | undefined =>
  stdout.startsWith('{') ? jsonIn(stdout) : undefined;

function fromJson(json: Record<string, unknown>, { dialect }: Hook): HookReply {
  const own = isRecord(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
  const decision = DECISIONS.get(own.permissionDecision) ?? DECISIONS.get(json.decision);
  return {
    // In Kiro, allow only means that the hook does not object.
    decision: dialect === 'kiro' && decision === 'allow' ? undefined : decision,
    reason: textOf(own.permissionDecisionReason) ?? textOf(json.reason) ?? textOf(json.message),
    context: textOf(own.additionalContext) ?? textOf(json.additionalContext),
    message: textOf(json.systemMessage),
    halt: json.continue === false ? (textOf(json.stopReason) ?? 'It gave no reason.') : undefined,
    updatedInput: isRecord(own.updatedInput) ? own.updatedInput : undefined,
    updatedOutput: own.updatedToolOutput ?? own.updatedMCPToolOutput,
  };
}

export function readReply(hook: Hook, ran: Ran): HookReply {
  if ('failure' in ran) return ran;
  const { code, stdout, stderr } = ran;
  const takesText = hook.event === 'UserPromptSubmit' || hook.event === 'SessionStart';
  const json = takesText && hook.dialect === 'kiro' ? undefined : objectIn(stdout);
  const reply = json ? fromJson(json, hook) : {};
  if (code === BLOCKS && (hook.dialect === 'claude' || hook.event === 'PreToolUse'))
    return {
      ...reply,
      decision: 'block',
      reason: (reply.decision === 'block' && reply.reason) || textOf(stderr),
    };
  if (code !== 0) {
    const how = code === null ? 'was killed' : `failed with status ${code}`;
    // A guard that says no and then exits with 1 still means no.
    return reply.decision === 'block' ? reply : { failure: `${how}${stderr && `: ${oneLine(stderr, 400)}`}` };
  }
  if (json) return reply;
  if (takesText) return { context: textOf(stdout) };
  return /^\{\s*"/.test(stdout) && /"(decision|hookSpecificOutput)"/.test(stdout)
    ? { failure: 'printed JSON that does not parse' }
    : {};
}
