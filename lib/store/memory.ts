import type { Place } from '../place.ts';

/** What was remembered for the user and this project, for the instructions. Empty if nothing. */
export declare function memoryInstructions(place: Place): string;
