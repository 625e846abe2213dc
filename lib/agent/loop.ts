import type { Turn } from '../actions/turn.ts';
import { KiwiError } from '../base/errors.ts';
import { inputTokens } from '../core/meters.ts';
import { type CallBlock, type Reply, textOf } from '../models/model.ts';
import type { Agent } from './agent.ts';
import { compact } from './compaction.ts';
import { noteBlock } from './history.ts';
import { Repeats } from './repeats.ts';
import { nextReply } from './reply.ts';
import { runCalls } from './run-calls.ts';

const MAX_CUTS_IN_A_ROW = 3;
/** How an answer ends, or all that it is, where a local server has not recognised its model's call. */
const CALL_AS_TEXT =
  /<\/(tool_call|function)>\s*$|^\[TOOL_CALLS\]|^\s*(```json\s*)?\{\s*"name":\s*"\w+",\s*"(arguments|parameters)":/;

/** How prompts that are sent during a turn reach it. */
export interface Steering {
  /** Waits until those sent so far are in the history, with what they mention. */
  take(): Promise<void>;
  /** Whether something has come since, which the model must answer before the turn ends. */
  hasMore(): Promise<boolean>;
}

async function mayGoOn(agent: Agent, turn: Turn, why: string, stopped: string): Promise<void> {
  const { requests } = agent.conversation;
  const options = [
    { label: 'Go on', value: true },
    { label: 'Stop', value: false },
  ];
  if (agent.parts.role || !(await requests.choose(`${why} Go on?`, options, turn.signal)))
    throw new KiwiError(stopped);
}

/** Adds a reply to the history, and returns its calls. */
function keep(agent: Agent, reply: Reply): { use: CallBlock; whole: boolean }[] {
  const calls = reply.content
    .filter((block) => block.type === 'call')
    .map((use) => ({ use, whole: !reply.unfinished.includes(use.id) }));
  for (const { use } of calls) {
    use.id = agent.history.legalId(use.id);
    // A model may call an MCP tool as `server::tool`, which a provider would reject in the history.
    if (!/^[\w-]{1,64}$/.test(use.name))
      Object.assign(use, { name: 'use_tool', input: { tool_id: use.name, input: use.input } });
  }
  agent.history.addReply(
    reply.content,
    inputTokens(reply.usage) && inputTokens(reply.usage) + reply.usage.output,
  );
  agent.conversation.refresh();
  return calls;
}

/** Passes on what the language servers have said since the edits were reported. False if that is nothing. */
async function hearLateDiagnostics(agent: Agent, turn: Turn, lastChance: boolean): Promise<boolean> {
  const news = await agent.actions.late.take(turn, lastChance);
  if (news) agent.history.queue(noteBlock(news));
  return news !== undefined;
}

/** Runs one agent until it has nothing more to do, and returns its last words. */
export function runLoop(agent: Agent, turn: Turn, steering?: Steering): Promise<string> {
  return takeSteps(agent, turn, steering).finally(() => agent.actions.late.close());
}

async function takeSteps(agent: Agent, turn: Turn, steering?: Steering): Promise<string> {
  let answer = '';
  let cuts = 0;
  const repeats = new Repeats();
  for (let steps = 0; ; steps++) {
    if (steps > 0 && steps % agent.settings.maxSteps === 0)
      await mayGoOn(
        agent,
        turn,
        `This turn has taken ${steps} steps.`,
        `Stopped after ${steps} steps. Send a prompt to go on, or raise --max-steps.`,
      );
    const stuck = repeats.takeStuck();
    if (stuck) {
      const why = `The same ${stuck.name} call has failed ${stuck.times} times.`;
      await mayGoOn(agent, turn, why, `Stopped. ${why} Send a prompt to go on.`);
    }
    turn.signal.throwIfAborted();
    const told = agent.news.gather(turn.signal);
    await hearLateDiagnostics(agent, turn, false);
    const reply = await nextReply(agent, turn.signal, () => told().then(steering?.take));
    if (reply.stop === 'refusal')
      throw new KiwiError(
        `The model refused${reply.detail ? ` (${reply.detail})` : ''}. Rephrase, or take the turn back with /rewind.`,
      );

    const calls = keep(agent, reply);
    const text = textOf(reply.content, '');
    answer = cuts ? answer + text : text;
    cuts = reply.stop === 'cut' || reply.stop === 'full' ? cuts + 1 : 0;
    await agent.actions.seen.during(() => runCalls(agent, turn, calls, repeats));
    turn.signal.throwIfAborted();

    if (cuts > MAX_CUTS_IN_A_ROW)
      throw new KiwiError(
        `The reply was cut off ${cuts} times in a row. Raise the maxTokens setting, or ask for less at once.`,
      );
    if (reply.stop === 'full' && agent.settings.autoCompact)
      await compact(agent, turn.signal, { overflowed: true });
    if (cuts && !calls.length)
      agent.history.queue(noteBlock('Your reply was cut off at the length limit. Go on from exactly there.'));
    if (cuts || calls.length || reply.stop === 'pause' || (await steering?.hasMore())) continue;
    if (await hearLateDiagnostics(agent, turn, true)) continue;
    if (!answer.trim()) agent.transcript.notice('The model ended its turn without an answer.');
    if (CALL_AS_TEXT.test(answer))
      agent.conversation.warn(
        'The model wrote a tool call as text, so nothing ran. Its server did not parse the call: check its chat template and tool parser, or choose a model that can call tools.',
      );
    return answer;
  }
}
