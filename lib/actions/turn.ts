import type { LiveItem } from '../core/transcript.ts';
import type { Diagnostic } from '../workspace/diagnostics.ts';

/** A command that was started. Its item says how it ended. */
export interface Ran {
  live: LiveItem;
  started: number;
  mayWrite: boolean;
}

/** What holds for one turn. Subagents that the turn waits for share it. */
export interface Turn {
  signal: AbortSignal;
  /** Ends the turn as failed, for a hook. A delegated agent has no turn to end. */
  halt?(reason: string): void;
  /** The user answered `a`. */
  asWork?: boolean;
  /** Once the user has been asked about unsaved buffers: those that they agreed to save. */
  savable?: string[];
  /** For the receipt: its commands, and the diagnostics that its changes brought. */
  ran?: Ran[];
  diagnostics?: Diagnostic[];
}

/** The same turn, for a part of it that `ended` can end early. */
export function partOf(turn: Turn, ended: AbortSignal): Turn {
  const signal = AbortSignal.any([turn.signal, ended]);
  return new Proxy(turn, { get: (_, key: keyof Turn) => (key === 'signal' ? signal : turn[key]) });
}
