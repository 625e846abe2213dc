import type { Settings } from '../config/settings-schema.ts';
import type { Usage } from '../protocol/messages.ts';

/** US dollars per million tokens, in and out. */
const PRICES: Record<string, [input: number, output: number]> = {
  'claude-sonnet-5-6': [2, 10],
  'claude-opus-5-6': [4, 20],
  'claude-opus-5-5': [4, 20],
  'claude-fable-5-2': [8, 40],
};
const CACHE_READ_RATE = 0.1;
const CACHE_WRITE_RATE = 1.25;

export const KNOWN_MODELS = [...Object.keys(PRICES), 'claude-haiku-5-5'];

export const isClaude = (model: string): boolean => model.startsWith('claude-');

/** The generation before adaptive thinking and the long context. */
export const isClaude45 = (model: string): boolean => /^claude-\w+-4-5/.test(model);

export function contextWindow({ contextWindow, model }: Settings): number {
  if (contextWindow) return contextWindow;
  if (!isClaude(model)) return 128_000;
  return isClaude45(model) ? 200_000 : 1_000_000;
}

export function outputLimit({ maxTokens, model }: Settings): number {
  return maxTokens ?? (isClaude(model) ? 64_000 : 8192);
}

/** Undefined where the price is not known. */
export function costOf(model: string, usage: Usage): number | undefined {
  if (!Object.hasOwn(PRICES, model)) return undefined;
  const [input = 0, output = 0] = PRICES[model] ?? [];
  const inputTokens = usage.input + usage.cacheRead * CACHE_READ_RATE + usage.cacheWrite * CACHE_WRITE_RATE;
  return (inputTokens * input + usage.output * output) / 1e6;
}
