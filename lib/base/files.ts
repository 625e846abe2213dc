// Small jobs on the disk, for callers to whom a missing file is no fault.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

function quietly<T>(look: () => T, otherwise: T): T {
  try {
    return look();
  } catch {
    return otherwise;
  }
}

/** Undefined if it cannot be read, for whatever reason. */
export const bytesOf = (path: string): Buffer | undefined => quietly(() => fs.readFileSync(path), undefined);

/** Empty if it cannot be read. */
export const textOrNothing = (path: string): string => quietly(() => fs.readFileSync(path, 'utf8'), '');

/** Empty if it cannot be listed. */
export const entriesIn = (folder: string): fs.Dirent[] =>
  quietly(() => fs.readdirSync(folder, { withFileTypes: true }), []);

/** Empty if there is no such folder. One that cannot be listed throws. */
export const namesIn = (folder: string): string[] =>
  fs.existsSync(`${folder}/`) ? fs.readdirSync(folder) : [];

export const mayWrite = (path: string): boolean =>
  quietly(() => fs.accessSync(path, fs.constants.W_OK) === undefined, false);

/** The folder is removed once `work` ends. */
export async function inTempFolder<T>(work: (folder: string) => Promise<T>, parent = tmpdir()): Promise<T> {
  const folder = fs.mkdtempSync(join(parent, 'kiwi-'));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
