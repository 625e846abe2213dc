import type { Status, Usage } from '../protocol/messages.ts';

/** 950, 12k, 1.2M. By hand, because loading Intl's data costs more than all the rest of a step. */
export function shortNumber(amount: number): string {
  const [unit, suffix] = amount >= 999_500 ? [1e6, 'M'] : amount >= 1000 ? [1e3, 'k'] : [1, ''];
  return `${Number((amount / unit).toFixed(amount / unit < 10 ? 1 : 0))}${suffix}`;
}

export const dollars = (cost: number): string => `$${cost.toFixed(cost > 0 && cost < 0.1 ? 3 : 2)}`;

export const percent = (part: number, whole: number): string =>
  `${whole ? Math.round((100 * part) / whole) : 0}%`;

export const inputTokens = (usage: Usage): number => usage.input + usage.cacheRead + usage.cacheWrite;

export function metersOf(usage: Usage, context: Status['context']): string[] {
  return [
    `ctx ${percent(context.used, context.window)}`,
    ...(usage.cost === undefined ? [] : [dollars(usage.cost)]),
    `${shortNumber(inputTokens(usage))} in ${shortNumber(usage.output)} out`,
    `cache ${percent(usage.cacheRead, inputTokens(usage))}`,
  ];
}
