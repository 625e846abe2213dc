import type { Answer, Input, Pick, Review } from './messages.ts';

/** Puts questions to the user, in whichever frontends are there. Undefined means cancelled. */
export interface Asker {
  /** False under -p, where every question comes back cancelled. */
  readonly available: boolean;
  pick(question: Omit<Pick, 'kind'>, signal?: AbortSignal): Promise<Answer | undefined>;
  /** One of `options`, by its `value`. */
  choose<T>(
    title: string,
    options: { label: string; detail?: string; value: T }[],
    signal?: AbortSignal,
  ): Promise<T | undefined>;
  input(question: Omit<Input, 'kind'>, signal?: AbortSignal): Promise<string | undefined>;
  review(question: Omit<Review, 'kind'>, signal?: AbortSignal): Promise<Answer | undefined>;
}
