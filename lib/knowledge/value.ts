import { existsSync } from 'node:fs';
import { absolutePath, type ProjectDirs } from '../base/project-dirs.ts';

/** The file or folder that a value to add names. Undefined for a note. */
export function pathNamedBy(value: string, dirs: ProjectDirs): string | undefined {
  const typed = value.trim();
  const path = absolutePath(dirs, typed);
  // A mistyped path must be an error, not a note.
  const looksLikePath = /^[^\s:]*(\/[^\s:]*|\.[a-z]{1,5})$/.test(typed);
  return typed && (looksLikePath || existsSync(path)) ? path : undefined;
}
