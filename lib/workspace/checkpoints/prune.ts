import { lastUses } from '../../history/saved.ts';
import { Checkpoints } from '../checkpoints.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const KEPT_CONVERSATIONS = 200;
const KEPT_BYTES = 2 * 1024 ** 3;

/** The latest used first. A conversation that some Kiwi has open is in use for ever. */
function byUse(all: Checkpoints[]): { checkpoints: Checkpoints; used: number }[] {
  const uses = lastUses(all.map(({ conversation }) => conversation));
  return all
    .map((checkpoints) => ({
      checkpoints,
      used: Math.max(checkpoints.changed, uses.get(checkpoints.conversation) ?? 0),
    }))
    .sort((a, b) => Number(a.used < b.used) - Number(a.used > b.used));
}

/** Removes the checkpoints of conversations that have not been used for long. */
export function pruneByAge(): void {
  const all = Checkpoints.all();
  const cutoff = Date.now() - KEPT_MS;
  if (all.length <= KEPT_CONVERSATIONS && all.every(({ changed }) => changed >= cutoff)) return;
  for (const [rank, { checkpoints, used }] of byUse(all).entries()) {
    if (used < cutoff || (rank >= KEPT_CONVERSATIONS && used < Infinity)) checkpoints.delete();
  }
}

/** Removes those that do not fit beside the ones used later. It looks at every file, so start-up does not. */
export async function pruneBySize(room = KEPT_BYTES): Promise<void> {
  let total = 0;
  for (const { checkpoints, used } of byUse(Checkpoints.all())) {
    total += await checkpoints.size();
    if (total > room && used < Infinity) checkpoints.delete();
  }
}
