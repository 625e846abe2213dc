import { constants } from 'node:os';

/** Resolves with the exit code that a shell would report for the first signal that asks Kiwi to end. */
export function endingSignal(ignored: (signal: NodeJS.Signals) => boolean = () => false): Promise<number> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const)
      process.on(signal, () => ignored(signal) || resolve(128 + constants.signals[signal]));
  });
}
