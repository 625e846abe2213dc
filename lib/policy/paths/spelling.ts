// Some file systems take several spellings for one name.
import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { exists } from '../../base/real-path.ts';

/** HFS+ leaves these out when it compares names. */
const IGNORED = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** The same for all spellings of a name, in whatever case and Unicode form. */
export function fold(text: string): string {
  if (!/[^ -~]/.test(text)) return text.toLowerCase();
  // Only upper case shows that ſ is s, and lower case alone spells a sigma by what follows it.
  const lower = text.replace(IGNORED, '').normalize('NFD').toLowerCase().toUpperCase().toLowerCase();
  return lower.replaceAll('ς', 'σ').normalize('NFC');
}

/**
 * Whether another spelling of `path` may be the same file: on macOS, and on a disk that is seen to ignore case,
 * such as a Windows drive under WSL. Elsewhere a denial of `build` must leave `BUILD` alone.
 */
export function ignoresSpelling(path: string): boolean {
  if (process.platform === 'darwin') return true;
  for (let known = path; known !== dirname(known); known = dirname(known)) {
    const other = known.replace(/[a-z](?=[^/]*$)/i, (letter) =>
      letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase(),
    );
    if (other !== known && exists(known))
      return exists(other) && lstatSync(other).ino === lstatSync(known).ino;
  }
  return false;
}
