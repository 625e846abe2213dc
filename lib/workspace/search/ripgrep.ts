import { KiwiError } from '../../base/errors.ts';
import { readRecords } from './records.ts';

/** Hands ripgrep's output to `take`, as `readRecords` does. Files that it cannot read are passed over. */
export async function ripgrep(
  args: string[],
  options: { separator: string; input?: string; signal: AbortSignal },
  take: (records: Buffer) => boolean | Promise<boolean>,
): Promise<void> {
  const { rgPath } = await import('@vscode/ripgrep').catch(() => {
    throw new KiwiError(
      'ripgrep is missing from this installation. Install Kiwi again, with optional dependencies.',
    );
  });
  const quiet = ['--no-config', '--no-messages', '--no-ignore-messages'];
  const program = { file: rgPath, args: [...quiet, ...args], cwd: '/', ...options };
  const { status, complaint } = await readRecords(program, options.separator, take);
  // Its advice is about flags, which the model cannot pass.
  if (status > 1 && complaint) throw new KiwiError(complaint.replace(/^rg: |\n+Consider enabling.*/gs, ''));
}
