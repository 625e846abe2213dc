// Files that are not open, and that Neovim reads differently from how they are stored: an autocommand may retab
// them, say. Writing such a buffer would change bytes outside the edit, so they are changed on disk.
import { KiwiError } from '../base/errors.ts';
import { disk } from '../workspace/disk.ts';
import type { Applied, ApplyOptions, Change } from '../workspace/workspace.ts';
import type { LoadedBuffer } from './buffers.ts';

export type Rewrite = Extract<Change, { kind: 'edit' | 'rename' }>;

/** For a buffer that does not hold what the change was computed from: whether its file does. */
export async function isConverted(
  change: Exclude<Change, { kind: 'create' }>,
  { snapshot }: LoadedBuffer,
): Promise<boolean> {
  return (
    snapshot.borrowed && !snapshot.modified && (await disk.read(change.path))?.text === change.before.text
  );
}

/** They go before the buffers of their set, since only they can be taken back without a trace. */
export async function applyToConverted(
  changes: Rewrite[],
  options: ApplyOptions,
): Promise<Applied & { takeBack(): Promise<void> }> {
  if (changes[0] && options.save === 'never') {
    throw new KiwiError(
      `Neovim converts ${changes[0].path} as it reads it, and the \`save\` setting forbids writing the file itself. Ask the user to open it.`,
    );
  }
  const takeBack = async (): Promise<void> => {
    const undone = await disk.apply(changes.map(inverseOf), options);
    if (undone.status === 'applied') return;
    const paths = changes.map(({ path }) => path).join(', ');
    throw new KiwiError(
      `Only ${paths} could be changed, and something else has written there since. Read the files again.`,
    );
  };
  return { ...(await disk.apply(changes, options)), takeBack };
}

function inverseOf(change: Rewrite): Rewrite {
  const texts = { before: { ...change.before, text: change.after }, after: change.before.text };
  return change.kind === 'rename'
    ? { ...change, ...texts, path: change.to, to: change.path }
    : { ...change, ...texts };
}
