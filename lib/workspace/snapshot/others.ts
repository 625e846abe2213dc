import { pathAfter } from '../checkpoints/steps.ts';
import { Checkpoints } from '../checkpoints.ts';
import { digest } from '../digest.ts';
import type { DiskChange, Snapshot } from './snapshot.ts';

/** Leaves out the files that are just as another conversation's edit, made since `time`, left them. */
export function withoutOthersEdits(
  changes: DiskChange[],
  snapshot: Snapshot,
  own: Checkpoints,
  time: number,
): DiskChange[] {
  const left = new Map<string, string | undefined>();
  for (const other of Checkpoints.all()) {
    if (other.conversation === own.conversation) continue;
    for (const file of other.stepsSince(time).flatMap(({ files }) => files)) {
      if (file.kind === 'mode') continue;
      left.set(file.path, undefined);
      if (file.kind !== 'delete') left.set(pathAfter(file), file.after);
    }
  }
  return changes.filter(({ path, after }) => {
    if (!left.has(path)) return true;
    const bytes = after && snapshot.bytesOf(after);
    return left.get(path) !== (after && digest(bytes ?? ''));
  });
}
