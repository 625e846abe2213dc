import type { Row } from '../draw/cells.ts';

/** What the pane needs of a terminal. */
export interface Terminal {
  /** Undefined while the pane is not on the screen. */
  readonly size: { width: number; height: number } | undefined;
  paint(rows: Row[]): void;
  /** Forgets what is on the screen, so that the next frame is sent whole. */
  clear(): void;
  /** `bytes` are those of a notification, in place of the plain bell. */
  bell(bytes?: string): void;
  /** Puts text on the user's clipboard. */
  copy(text: string): Promise<void>;
  /** Hands the terminal to another program for as long as `work` takes. */
  lend<T>(work: () => Promise<T>): Promise<T>;
}
