import { setImmediate as letOthersRun } from 'node:timers/promises';

const SLICE_MS = 8;

export interface Pacer {
  /** Cheap enough to ask for every item of a long loop. */
  isDue(): boolean;
  /** Throws once `signal` has aborted. */
  rest(signal?: AbortSignal): Promise<void>;
}

/** Keeps a long run of synchronous work from holding up keys and streams. */
export function pacer(): Pacer {
  let rested = Date.now();
  return {
    isDue: () => Date.now() - rested > SLICE_MS,
    async rest(signal) {
      await letOthersRun();
      signal?.throwIfAborted();
      rested = Date.now();
    },
  };
}
