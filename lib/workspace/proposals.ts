import type { Place } from '../place.ts';
import type { Proposal, Verdict } from '../protocol/messages.ts';
import type { Change } from './workspace.ts';

export declare function propose(changes: Change[], place: Place): Proposal[];

/** The changes that the user kept, and per path a note that tells the model which hunks were kept, refused or rewritten. */
export declare function applyVerdicts(
  changes: Change[],
  verdicts: Verdict[],
  place: Place,
): { changes: Change[]; notes: Map<string, string> };
