// Getting one whole reply out of a model, through whatever goes wrong on the way.
import { setTimeout as sleep } from 'node:timers/promises';
import { KiwiError } from '../base/errors.ts';
import type { LiveItem } from '../core/transcript.ts';
import { statedLimit } from '../models/failures.ts';
import { ModelError, type Remedy, type Reply } from '../models/model.ts';
import type { Agent } from './agent.ts';
import { compact, isNearlyFull } from './compaction.ts';
import { textBlock } from './history.ts';
import { callModel } from './model-call.ts';
import { cannotFit, withdrawIfTooLong } from './prompts.ts';

const MAX_COMPACTIONS = 3;
const MAX_BACKOFF_MS = 8000;
/** A server that asks for a longer wait than this is better left to the user. */
const MAX_WAIT_MS = 300_000;

type Take = () => Promise<void>;

/** One attempt, streamed into the transcript. What a failed attempt showed is taken back. */
async function attempt(agent: Agent, signal: AbortSignal, take?: Take): Promise<Reply> {
  const frame = await agent.prepare(signal, take);
  const shown: LiveItem[] = [];
  const onText = (kind: 'text' | 'thinking', text: string): void => {
    const last = shown.at(-1);
    if (last?.item.kind === kind) last.append(text);
    else if (text.trim())
      shown.push(
        agent.transcript.add(kind, { title: kind === 'thinking' ? 'Thinking' : '', body: text.trimStart() }),
      );
  };
  try {
    const reply = await callModel(agent, frame, agent.history.messages(), { signal, onText });
    if (reply.stop === 'invalid')
      throw new ModelError('The model server discarded a malformed reply.', 'retry');
    for (const live of shown) live.update({ state: 'done' });
    return reply;
  } catch (error) {
    // What the user read before interrupting stays, and the model knows that it said it.
    for (const live of shown) signal.aborted ? live.update({ state: 'done' }) : live.remove();
    const said = shown.filter(({ item }) => item.kind === 'text').map(({ item }) => textBlock(item.body));
    if (signal.aborted && said.length) agent.history.addReply(said);
    throw error;
  }
}

async function backOff(agent: Agent, error: ModelError, retry: number, signal: AbortSignal): Promise<void> {
  const { maxRetries } = agent.settings;
  const wait = error.retryAfterMs ?? Math.min(MAX_BACKOFF_MS, 250 * 2 ** retry);
  const seconds = Math.ceil(wait / 1000);
  if (wait > MAX_WAIT_MS)
    throw new KiwiError(
      `${error.message}\nIt asks for a wait of ${seconds} s. Send a prompt after that to go on.`,
    );
  const [cause] = error.message.split('\n');
  agent.transcript.notice(`${cause}\nTrying again in ${seconds} s (${retry} of ${maxRetries}).`);
  agent.conversation.setActivity(agent, `retry ${retry} of ${maxRetries}`);
  await sleep(wait, undefined, { signal });
}

/** `take` runs before each attempt, since a prompt may come during a wait or a compaction. */
export async function nextReply(agent: Agent, signal: AbortSignal, take?: Take): Promise<Reply> {
  const tried: Record<Exclude<Remedy, 'shrink'>, number> = {
    retry: 0,
    compact: 0,
    'shed-thinking': 0,
    'drop-images': 0,
    none: 0,
  };
  const { autoCompact, maxRetries } = agent.settings;
  const allowed: Record<Exclude<Remedy, 'shrink'>, number> = {
    retry: maxRetries,
    compact: autoCompact ? MAX_COMPACTIONS : 0,
    'shed-thinking': 1,
    'drop-images': 1,
    none: 0,
  };
  await agent.prepare(signal, take);
  if (autoCompact && isNearlyFull(agent)) await compact(agent, signal);
  try {
    for (;;) {
      try {
        return await attempt(agent, signal, take);
      } catch (error) {
        if (!(error instanceof ModelError) || signal.aborted) throw error;
        const lighter = agent.history.images.length ? 'drop-images' : 'compact';
        const remedy = error.remedy === 'shrink' ? lighter : error.remedy;
        const spent = ++tried[remedy] > allowed[remedy];
        if (remedy === 'compact') {
          const limit = statedLimit(error.message);
          if (!spent && !cannotFit(agent, limit) && (await compact(agent, signal, { overflowed: true })))
            continue;
          const advice =
            (await withdrawIfTooLong(agent, signal, limit)) ??
            'Shorten the conversation with /compact or /chat new, or give the model a larger context.';
          throw new KiwiError(`${error.message}\n${advice}`);
        } else if (spent) {
          throw error;
        } else if (remedy === 'retry') {
          await backOff(agent, error, tried.retry, signal);
        } else {
          if (remedy === 'drop-images')
            agent.transcript.notice(`${error.message}\nGoing on without the images.`);
          await agent.startSegment(remedy === 'drop-images' ? { dropImages: true } : { shed: true }, signal);
        }
      }
    }
  } finally {
    agent.conversation.setActivity(agent, undefined);
  }
}
