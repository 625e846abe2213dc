// Replaces the older part of a history with a summary. The log keeps all of it.

import { displayPath } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { shortNumber } from '../core/meters.ts';
import { contextWindow } from '../models/catalog.ts';
import { type Block, type Message, ModelError, textOf } from '../models/model.ts';
import type { Agent } from './agent.ts';
import { skillsToReload } from './context/skills.ts';
import { estimateTokens, isFromUser, isPrompt, noteBlock } from './history.ts';
import { callModel } from './model-call.ts';
import { cannotFit, quotePrompts, shorten } from './prompts.ts';

const NEARLY_FULL = 0.8;
/** The summary and the recent messages each get this share of the room, up to a fixed number of tokens. */
const SHARE = 0.15;
const MAX_PART_TOKENS = 20_000;
/** The prompt that is being worked on stays whole up to this share. */
const PROMPT_SHARE = 0.4;

const SUMMARY_REQUEST = `This conversation is about to be replaced by your summary of it. Call no tool. Write what you need to go on:
1. The user's task and every standing instruction, in their words.
2. Decisions, with their reasons, and approaches that failed.
3. What is done, with paths and names, and the state of tests.
4. What remains, and the very next step.`;

export function isNearlyFull(agent: Agent): boolean {
  return agent.history.tokens > contextWindow(agent.settings) * NEARLY_FULL;
}

const sizeOf = (messages: Message[]): number =>
  estimateTokens(messages.flatMap((message) => message.content));

/** How many of the last messages fit in `tokens`, without parting a result from its call. */
function recentCount(messages: Message[], tokens: number): number {
  let keep = 0;
  let size = 0;
  for (const [index, message] of messages.slice(1).reverse().entries()) {
    size += estimateTokens(message.content);
    if (size > tokens) break;
    if (message.content[0]?.type !== 'result') keep = index + 1;
  }
  return keep;
}

const SUMMARY_START = 'The conversation was compacted. Files must be read again before they are changed.';

const isSummary = (block: Block): boolean =>
  block.type === 'text' && block.text.startsWith(`<kiwi>${SUMMARY_START}`);

/** A summary that needs no model: all that was said and called, without the tools' output. */
function digest(messages: Message[]): string {
  const lines = messages.flatMap(({ role, content }) =>
    content.flatMap((block) => {
      if (block.type === 'call') return `Called ${block.name} ${oneLine(JSON.stringify(block.input), 160)}`;
      if (block.type !== 'text') return [];
      if (isSummary(block))
        return block.text.slice(`<kiwi>${SUMMARY_START}`.length, -'</kiwi>'.length).trim();
      if (role === 'assistant') return `You: ${block.text}`;
      // The prompts themselves are quoted apart.
      return isPrompt(block) ? `User: ${oneLine(block.text, 80)}` : [];
    }),
  );
  return lines.join('\n');
}

async function askForSummary(agent: Agent, signal: AbortSignal, focus = ''): Promise<string | undefined> {
  const frame = await agent.prepare(signal);
  const messages = agent.history.messages();
  const request = noteBlock(
    focus ? `${SUMMARY_REQUEST}\nThe user wants it to keep: ${focus}` : SUMMARY_REQUEST,
  );
  const last = messages.at(-1)?.role === 'user' ? messages.pop() : undefined;
  messages.push({ role: 'user', content: [...(last?.content ?? []), request] });
  try {
    const reply = await callModel(agent, frame, messages, { signal, onText() {} });
    const text = textOf(reply.content, '').trim();
    return reply.stop === 'end' && text ? text : undefined;
  } catch (error) {
    if (error instanceof ModelError) return undefined;
    throw error;
  }
}

/** What must survive whatever the summary says. */
async function facts(agent: Agent, tokens: number): Promise<string[]> {
  const { record, services } = agent.conversation;
  const todos = agent.parts.todos.get().map((todo) => `- [${todo.status}] ${todo.text}`);
  const files = (await record.checkpoints.paths()).map((path) => displayPath(services.dirs, path));
  return [
    todos.length ? `Todo list:\n${todos.join('\n')}` : '',
    files.length ? `Files changed so far: ${shorten(files.join(', '), tokens / 4)}` : '',
  ].filter(Boolean);
}

export interface CompactOptions {
  /** What the user wants kept. */
  focus?: string;
  /** The server has refused this history, so it cannot summarise it either. */
  overflowed?: boolean;
}

/** Whether the history shrank. If not, or if interrupted, it is as it was. */
export async function compact(
  agent: Agent,
  signal: AbortSignal,
  { focus, overflowed }: CompactOptions = {},
): Promise<boolean> {
  const lifecycle = agent.parts.role ? undefined : agent.conversation.lifecycle;
  if (lifecycle && !(await lifecycle.mayCompact(focus, signal))) return false;
  await agent.prepare(signal);
  const messages = agent.history.messages();
  const before = sizeOf(messages);
  const room = Math.min(contextWindow(agent.settings), before * (overflowed ? 1 : 2));
  const tokens = Math.min(MAX_PART_TOKENS, room * SHARE);
  const keep = recentCount(messages, tokens);
  const older = messages.slice(0, messages.length - keep);
  // What the model has yet to answer is the user's to shorten, never Kiwi's.
  const isLonePrompt = older.length < 2 && !(overflowed && older[0]?.content.some(isSummary));
  if (isLonePrompt || cannotFit(agent)) return false;
  const unanswered = agent.history.unanswered();
  const carried = !keep && unanswered.some(isFromUser) ? unanswered : [];
  const recent: Message[] = [{ role: 'user', content: carried }, ...messages.slice(older.length)];
  const stillThere = recent.flatMap(({ role, content }) =>
    role === 'user' ? content.filter(isPrompt) : [],
  ).length;
  const earlier = agent.history.prompts.slice(0, agent.history.prompts.length - stillThere);
  const { quoted, notice } = quotePrompts(earlier, stillThere ? tokens : room * PROMPT_SHARE, tokens);

  const live = agent.transcript.add('tool', { title: 'Compact the conversation' });
  try {
    const written = overflowed ? undefined : await askForSummary(agent, signal, focus);
    const story = written
      ? shorten(written, Math.max(tokens, Math.min(before / 2, MAX_PART_TOKENS)))
      : shorten(digest(older), tokens);
    const summary = [
      SUMMARY_START,
      story,
      ...quoted,
      ...(await facts(agent, tokens)),
      skillsToReload(agent, older),
    ]
      .filter(Boolean)
      .join('\n\n');
    const after = estimateTokens([noteBlock(summary)]) + sizeOf(recent);
    signal.throwIfAborted();
    if (after >= before) {
      live.update({ state: 'failed', summary: 'it would be no shorter' });
      return false;
    }
    // News may have been delivered while the model wrote, and belongs to the recent part.
    const kept = agent.history.messages().length - older.length;
    await agent.startSegment({ compact: { summary, keep: kept, carry: carried.length > 0 } }, signal);
    const how = written ? '' : ', by dropping old output';
    live.update({
      state: 'done',
      body: summary,
      summary: `about ${shortNumber(before)} to ${shortNumber(after)} tokens${how}`,
    });
    if (notice) agent.transcript.notice(notice, 'Warning');
    await lifecycle?.afterCompact(signal);
    agent.conversation.refresh();
    return true;
  } catch (error) {
    live.update({ state: 'failed', summary: signal.aborted ? 'interrupted' : 'failed' });
    throw error;
  }
}
