import type { Place } from '../place.ts';
import type { Language } from '../workspace/language.ts';

/** Starts a headless Neovim with the user's configuration. It follows the disk, and ends with Kiwi. */
export declare function startHiddenNvim(
  place: Place,
): Promise<{ language: Language; closed: Promise<void>; close(): void }>;
