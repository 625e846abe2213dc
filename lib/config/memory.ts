import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode, KiwiError, messageOf } from '../base/errors.ts';
import { dataPath, projectKey } from '../base/folders.ts';
import { mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { replaceFile } from '../base/replace-file.ts';
import { head } from '../base/text/clip.ts';
import { redactKeys } from './credentials.ts';

export const MEMORY_SCOPES = ['project', 'user'] as const;
export type MemoryScope = (typeof MEMORY_SCOPES)[number];

const FORMAT = 1;
const HEADER = `<!-- kiwi memory, format ${FORMAT} -->\n`;
const ANY_HEADER = /^<!-- kiwi memory, format (\d+) -->\n?/gm;
/** Memory goes into every request. */
const MAX_LENGTH = 16_000;

export function memoryPath(dirs: ProjectDirs, scope: MemoryScope): string {
  if (scope === 'user') return dataPath('memory', 'user.md');
  const fileOf = (checkout: string): string => dataPath('memory', `${projectKey(checkout)}.md`);
  // A linked worktree shares the main checkout's, unless it already has notes of its own.
  return fileOf(existsSync(fileOf(dirs.project)) ? dirs.project : mainCheckout(dirs));
}

function readRaw(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return '';
    throw new KiwiError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** The Markdown, without its format line. */
export function readMemory(dirs: ProjectDirs, scope: MemoryScope): string {
  const path = memoryPath(dirs, scope);
  const text = readRaw(path).replace(ANY_HEADER, (_line, format) => {
    if (Number(format) > FORMAT)
      throw new KiwiError(`${path} has format ${format}, from a newer Kiwi. Update Kiwi.`);
    return '';
  });
  return text.trim();
}

/** False if the note is there already. It is appended, so that two Kiwis lose nothing of each other's. */
export function addMemory(dirs: ProjectDirs, scope: MemoryScope, text: string): boolean {
  const words = redactKeys(text)
    .trim()
    .replace(/^[-*] +/, '');
  if (!words) throw new KiwiError('The note is empty. Give the text to remember.');
  const note = `- ${words.replace(/\r?\n/g, '\n  ')}\n`;
  const memory = readMemory(dirs, scope);
  if (`\n${memory}\n`.includes(`\n${note}`)) return false;
  if (memory.length + note.length > MAX_LENGTH)
    throw new KiwiError(
      `The ${scope} memory holds at most ${MAX_LENGTH} characters. Shorten the note, or prune it with /memory.`,
    );
  const path = memoryPath(dirs, scope);
  const raw = readRaw(path);
  const lead = raw ? '\n'.repeat(Number(!raw.endsWith('\n'))) : HEADER;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendFileSync(path, lead + note, { mode: 0o600 });
  return true;
}

/** Saves the user's edit of `before`, with the notes that were added while they were editing. */
export function editMemory(dirs: ProjectDirs, scope: MemoryScope, before: string, edited: string): void {
  const known = new Set(before.split('\n'));
  const added = readMemory(dirs, scope)
    .split('\n')
    .filter((line) => !known.has(line));
  const text = redactKeys([edited.trim(), ...added].join('\n')).trim();
  replaceFile(memoryPath(dirs, scope), text ? `${HEADER}${text}\n` : HEADER);
}

export function memorySection(dirs: ProjectDirs, scope: MemoryScope): string {
  const title = scope === 'user' ? 'Remembered about the user' : 'Remembered about this project';
  try {
    const memory = readMemory(dirs, scope);
    const cut = memory.length > MAX_LENGTH ? '\n[The rest is cut. The user can prune it with /memory.]' : '';
    return memory && `${title}:\n${head(memory, MAX_LENGTH)}${cut}`;
  } catch (error) {
    return `${title}: not available. ${messageOf(error)}`;
  }
}

/** What was remembered for the user and this project, for the instructions. Empty if nothing. */
export function memoryInstructions(dirs: ProjectDirs): string {
  return [memorySection(dirs, 'user'), memorySection(dirs, 'project')].filter(Boolean).join('\n\n');
}
