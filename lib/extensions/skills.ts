import type { Place } from '../place.ts';

export declare class Skills {
  /** Copies and refreshes the built-in skills, then loads all. Never throws. */
  constructor(place: Place);
  /** Where skills' files are; the model may read them unasked. */
  readonly folders: readonly string[];
  /** Names and descriptions, for the instructions. */
  index(): string;
}
