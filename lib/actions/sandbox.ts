// Joins the sandbox of `auto` mode to the gate and to the user.
import { KiwiError } from '../base/errors.ts';
import { type Endpoint, hostRuleFor } from '../base/http/hosts.ts';
import { sandboxedPaths } from '../policy/paths/sandboxed.ts';
import type { Confinement } from '../process/sandbox/limits.ts';
import type { Actions } from './actions.ts';
import { permit } from './approval.ts';
import type { ToolCall } from './call.ts';
import { Refusal } from './refusal.ts';
import type { Turn } from './turn.ts';

/** The user's answers about hosts, which hold for the turn. An install makes hundreds of connections. */
const answers = new WeakMap<Turn, Map<string, Promise<void>>>();

export const withoutSandbox = (fault: string): string =>
  `There is no sandbox here, so auto mode asks before each command that is not read-only. ${fault}`;

/** Finds out whether commands can be confined, before one is judged. Says so once if they cannot. */
export async function prepareSandbox(actions: Actions, { effects }: ToolCall): Promise<void> {
  if (
    actions.settings.mode !== 'auto' ||
    !effects.some(({ kind }) => kind === 'command' || kind === 'commit')
  )
    return;
  const { jobs, announce } = actions.conversation;
  const fault = await jobs.sandbox.prepare();
  if (fault) announce(withoutSandbox(fault));
}

async function askAboutHost(
  actions: Actions,
  turn: Turn,
  call: ToolCall,
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<void> {
  const name = hostRuleFor(endpoint);
  // The command may outlive its call and its turn, so the question belongs to neither.
  const live = Object.assign(Object.create(call.live), { update() {} });
  const waiting = { ...turn, signal, asWork: turn.asWork && !turn.signal.aborted };
  try {
    await permit(
      actions,
      waiting,
      [{ ...call, live, advice: undefined, effects: [{ kind: 'host', ...endpoint }] }],
      async () => ({
        title: `Connect to ${name}`,
        ...bodyOf(call),
      }),
    );
    turn.asWork ||= waiting.asWork;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const remedy = actions.conversation.requests.available
      ? ''
      : ` The user can add ${name} to network.allowedHosts.`;
    throw new KiwiError(`No connection to ${name}. ${error.message}${remedy}`);
  }
}

function bodyOf({ effects, live }: ToolCall): { body: string; language?: string } {
  const command = effects.find((effect) => effect.kind === 'command')?.command;
  return command ? { body: command, language: 'bash' } : { body: live.item.title };
}

function permitHost(
  actions: Actions,
  turn: Turn,
  call: ToolCall,
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<void> {
  const known = answers.get(turn) ?? new Map<string, Promise<void>>();
  answers.set(turn, known);
  const name = hostRuleFor(endpoint);
  const answer = known.get(name) ?? askAboutHost(actions, turn, call, endpoint, signal);
  if (!known.has(name)) answer.catch(() => signal.aborted && known.delete(name));
  known.set(name, answer);
  return answer;
}

export function confinementFor(actions: Actions, turn: Turn, call: ToolCall): Confinement {
  const { mode, sandbox } = actions.settings;
  const policy = actions.policy(call.names);
  const letOut = call.effects.some((effect) => effect.kind === 'command' && effect.unsandboxed);
  const auto: Confinement['auto'] = () => ({
    ...sandboxedPaths(policy),
    allowedHosts: policy.rules.network.allowedHosts,
    permit: (endpoint, signal) => permitHost(actions, turn, call, endpoint, signal),
  });
  return {
    readOnly: mode === 'plan' || Boolean(actions.actor.role?.explore),
    workspace: sandbox === 'workspace',
    ...(policy.sandboxed && !letOut && { auto }),
  };
}
