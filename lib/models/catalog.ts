// What is known of each model: its context, output limit, way of thinking and prices.
import type { Settings } from '../config/settings-schema.ts';
import type { Usage } from '../protocol/messages.ts';
import { CATALOG, type Row } from './catalog-data.ts';
import { chosenModel } from './choice.ts';
import { servedContext } from './context-size.ts';
import { EFFORTS, type Effort } from './model.ts';

const EVERY_EFFORT = EFFORTS.join(' ');
const UNKNOWN_CONTEXT = 128_000;
const UNKNOWN_OUTPUT = 8192;
/** More is seldom used, and some services reserve credit or context for all that is asked. */
const MAX_OUTPUT = 64_000;

/** What the catalogue lacks. Their cache rates are taken to be those of the 5.5 models. */
const ADDED: Record<string, Row> = {
  'claude-sonnet-5-6': [1_000_000, 128_000, EVERY_EFFORT, [0, 2, 10, 0.1, 2.5]],
  'claude-opus-5-6': [1_000_000, 128_000, EVERY_EFFORT, [0, 4, 20, 0.2, 5]],
};
const ROWS = { ...ADDED, ...CATALOG };

export const KNOWN_MODELS = Object.keys(ROWS).filter((id) => /^claude-\w+-5/.test(id));

/** Without what gateways add: `anthropic/claude-opus-4.6:nitro`, `us.anthropic.claude-haiku-4-5-20251001-v1:0`. */
const plainId = (id: string): string =>
  id
    .toLowerCase()
    .replace(/^.*(\/|anthropic\.)/, '')
    .replace(/(-v\d+)?([:@[].*)?$/, '')
    .replace(/-(\d{8}|\d{4}-\d\d-\d\d)$/, '')
    .replaceAll('.', '-');

const byPlainId = new Map(Object.entries(ROWS).map(([id, row]) => [plainId(id), row]));

export const isClaude = (model: string): boolean => plainId(model).startsWith('claude-');

function rowOf(model: string): Row | undefined {
  const id = plainId(model);
  const row = byPlainId.get(id);
  if (row || !isClaude(id)) return row;
  // A Claude that is not listed is either retired or newer than the table.
  if (/^claude-\w+-4-5/.test(id)) return [200_000, 64_000, 'budget', []];
  return /^claude-([a-z]+-)?[34]\b/.test(id)
    ? [200_000, UNKNOWN_OUTPUT, '', []]
    : [1_000_000, 128_000, EVERY_EFFORT, []];
}

/** A service also lists its models for speech, pictures and embeddings, which are not in the catalogue. */
export const knownFirst = (ids: string[]): string[] =>
  ids.toSorted((a, b) => Number(!rowOf(a)) - Number(!rowOf(b)));

/** Whether it thinks at a level of effort, within a number of tokens, or not at all. Undefined if unknown. */
export function thinkingOf(model: string): 'effort' | 'budget' | 'none' | undefined {
  const thinking = rowOf(model)?.[2];
  if (thinking === undefined || thinking === 'budget') return thinking;
  return thinking ? 'effort' : 'none';
}

/** The nearest level that the model has, the lower one first. An unknown model is taken to have `assumed`. */
export function effortFor(
  model: string,
  wanted: Effort | undefined,
  assumed: readonly Effort[] = ['low', 'medium', 'high'],
): Effort | undefined {
  if (!wanted) return undefined;
  const named: readonly string[] = rowOf(model)?.[2].split(' ') ?? assumed;
  const levels = EFFORTS.filter((level) => named.includes(level));
  return levels.findLast((level) => EFFORTS.indexOf(level) <= EFFORTS.indexOf(wanted)) ?? levels[0];
}

export function contextWindow(settings: Settings): number {
  const choice = chosenModel(settings);
  return choice.contextWindow ?? servedContext(choice) ?? rowOf(choice.model)?.[0] ?? UNKNOWN_CONTEXT;
}

export function outputLimit(settings: Settings): number {
  const { maxTokens, model } = chosenModel(settings);
  if (maxTokens) return maxTokens;
  const limit = Math.min(MAX_OUTPUT, rowOf(model)?.[1] ?? UNKNOWN_OUTPUT);
  // Other servers refuse a request unless its prompt and its longest reply fit in the context together.
  return isClaude(model) ? limit : Math.min(limit, Math.ceil(contextWindow(settings) / 4));
}

/** Undefined where the price is not known, or the model runs on the user's own machine. */
export function costOf(settings: Settings, usage: Usage): number | undefined {
  const choice = chosenModel(settings);
  if (servedContext(choice)) return undefined;
  const prices = rowOf(choice.model)?.[3] ?? [];
  const sent = usage.input + usage.cacheRead + usage.cacheWrite;
  const tier = prices.findLastIndex((above, at) => at % 5 === 0 && (at === 0 || sent > above));
  if (tier < 0) return undefined;
  const [input = 0, output = 0, read = 0, write = 0] = prices.slice(tier + 1);
  const cached = usage.cacheRead * (read || input) + usage.cacheWrite * (write || input);
  return (usage.input * input + usage.output * output + cached) / 1e6;
}
