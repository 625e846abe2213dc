// Symlinks and files that are not text can be deleted, though no buffer can hold them.
import { lstatSync, readlinkSync } from 'node:fs';
import { orElse } from '../base/errors.ts';
import { realPath } from '../base/real-path.ts';
import { digest } from './digest.ts';
import { signatureOf, statOf } from './paths.ts';
import { checkRegular, MAX_EDIT_BYTES, readBytes, readTextFile } from './text-file.ts';
import type { Document, Workspace } from './workspace.ts';

/** A text that says what is there, and differs when that does. */
export function standIn(content: Buffer | { link: string }): string {
  return 'link' in content
    ? `(symlink to ${content.link})\n`
    : `(${content.length} bytes, not shown; checksum ${digest(content).slice(0, 12)})\n`;
}

/** The file with a stand-in for its text. Undefined for a plain text file, and for nothing. */
export async function readOpaque(path: string, workspace: Workspace): Promise<Document | undefined> {
  const stats = statOf(path, lstatSync);
  if (!stats) return undefined;
  if (!stats.isSymbolicLink()) checkRegular(path, stats);
  if (stats.isFile() && (await isText(path))) return undefined;
  const text =
    stats.size > MAX_EDIT_BYTES
      ? `(${stats.size} bytes, not shown; too large for /rewind to bring back)\n`
      : standIn(stats.isSymbolicLink() ? { link: readlinkSync(path) } : readBytes(path));
  const real = realPath(path);
  const unsaved = (await workspace.unsaved()).some((document) => realPath(document.path) === real);
  return { path, text, signature: signatureOf(stats), unsaved, opaque: true };
}

const isText = (path: string): Promise<boolean> => readTextFile(path).then(() => true, orElse(false));
