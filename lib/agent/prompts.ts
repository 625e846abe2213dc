// The user's own words, when the context is too small for them. They are never cut without the user being told.
import { count, head, oneLine, tail } from '../base/text/clip.ts';
import { shortNumber } from '../core/meters.ts';
import { contextWindow } from '../models/catalog.ts';
import type { Agent } from './agent.ts';
import { estimateTokens, isFromUser, textBlock } from './history.ts';

/** Less of a prompt than this would say nothing. */
const LEAST_TOKENS = 60;
/** Estimates run high, so one must pass a limit by this much before it is believed. */
const MARGIN = 4 / 3;

export const tokensOf = (text: string): number => estimateTokens([textBlock(text)]);

/** Cuts out the middle: the task is at the start, and the present at the end. */
export function shorten(text: string, tokens: number): string {
  const length = Math.floor((text.length * tokens) / Math.max(1, tokensOf(text)));
  return length >= text.length
    ? text
    : `${head(text, Math.floor(length / 2))}\n[... cut ...]\n${tail(text, Math.floor(length / 2))}`;
}

/**
 * The prompts, word for word, for a summary. The latest may take `latestTokens`. The others share `tokens`: the
 * first, then the newest. `notice` names those that did not fit.
 */
export function quotePrompts(
  prompts: string[],
  latestTokens: number,
  tokens: number,
): { quoted: string[]; notice?: string } {
  const kept = prompts.map((text, at) => (at === prompts.length - 1 ? shorten(text, latestTokens) : ''));
  const [first, ...between] = [...prompts.entries()].slice(0, -1);
  let left = tokens;
  for (const [at, text] of first ? [first, ...between.reverse()] : []) {
    const room = Math.min(left, tokens / 2);
    if (tokensOf(text) > room && room < LEAST_TOKENS) continue;
    kept[at] = shorten(text, room);
    left -= Math.min(room, tokensOf(text));
  }
  const quoted = kept.filter(Boolean).map((text) => `The user said:\n${text}`);
  const cut = prompts.filter((text, at) => kept[at] !== text);
  if (!cut.length) return { quoted };
  const starts = cut.slice(0, 3).map((text) => `"${oneLine(text, 50)}"`);
  const notice = `To make room, Kiwi cut ${count(cut.length, 'prompt')} of yours: ${starts.join(', ')}${cut.length > 3 ? ', …' : '.'} The model no longer has all of those words, so repeat what still matters.`;
  return { quoted, notice };
}

const newWords = (agent: Agent): number => estimateTokens(agent.history.unanswered().filter(isFromUser));

/** Whether what the user has just sent is too long even by itself, so that no compaction would help. */
export const cannotFit = (agent: Agent, limit = contextWindow(agent.settings)): boolean =>
  isOver(newWords(agent), limit);

/** Whether a request of `tokens` is surely over a context of `limit`. */
export const isOver = (tokens: number, limit: number): boolean => tokens > limit * MARGIN;

/**
 * After the server has refused a request for its size. If what the user has just sent is most of it, takes that
 * back, since every later request would fail too, and says so.
 */
export async function withdrawIfTooLong(
  agent: Agent,
  signal: AbortSignal,
  limit?: number,
): Promise<string | undefined> {
  const tokens = newWords(agent);
  const rest = agent.history.tokens - tokens + tokensOf(JSON.stringify(agent.history.frame));
  if (!tokens || (tokens < rest && !cannotFit(agent, limit))) return undefined;
  await agent.startSegment({ withdraw: true }, signal);
  return (
    `Your prompt, of about ${shortNumber(tokens)} tokens, is too long for this model. Kiwi has not cut it, and the model has seen none of it. ` +
    'Send it in parts, or put the text in a file and name that.'
  );
}
