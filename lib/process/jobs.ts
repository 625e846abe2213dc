import type { Place } from '../place.ts';

/** `read-only` is for `plan` and `explore`, where bubblewrap works; `workspace` refuses to run without it. */
export interface Confinement {
  readOnly: boolean;
  workspace: boolean;
}

/** Every command that this Kiwi has running. */
export declare class Jobs {
  constructor(place: Place, listener: { onEnd(news: string): void; onForegroundChange(): void });
  /** Whether a foreground command is running. */
  readonly canBackground: boolean;
  /** Moves the running foreground commands to the background. */
  background(): void;
  /** Ends every process. */
  close(): Promise<void>;
}
