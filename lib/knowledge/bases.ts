// The entries of the knowledge store. Each is a folder with `base.json` and its index.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import { namesIn } from '../base/files.ts';
import { dataPath, projectKey } from '../base/folders.ts';
import { checkVersion, editJsonKeys, readJsonObject } from '../config/json-file.ts';

const VERSION = 1;

const baseSchema = z.object({
  name: z.string(),
  /** The file or folder. A note has `note` in its place. */
  root: z.optional(z.string()),
  note: z.optional(z.string()),
  /** Where `root` led through symlinks when it was added: what the leave to read it was for. */
  target: z.optional(z.string()),
  /** Absent while indexing runs, and after it was cut short. */
  indexed: z.optional(z.object({ files: z.number(), at: z.string() })),
});

export type Base = z.infer<typeof baseSchema>;

export const baseFolder = (name: string): string => dataPath('knowledge', projectKey(name));

function readBase(file: string): Base {
  const content = readJsonObject(file);
  checkVersion(file, content.version, VERSION);
  const base = baseSchema.safeParse(content).data;
  if (!base) throw new KiwiError(`${file} is damaged. Remove its folder, and add that knowledge again.`);
  return base;
}

export function listBases(): Base[] {
  const folder = dataPath('knowledge');
  return namesIn(folder)
    .map((name) => join(folder, name, 'base.json'))
    .filter((file) => existsSync(file))
    .map(readBase)
    .sort((a, b) => a.name.localeCompare(b.name));
}

export function saveBase({ name, root, target, note, indexed }: Base): void {
  const fields = Object.entries({ version: VERSION, name, root, target, note, indexed });
  editJsonKeys(
    join(baseFolder(name), 'base.json'),
    fields.map(([key, value]) => [[key], value]),
  );
}

export const removeBase = ({ name }: Base): void =>
  rmSync(baseFolder(name), { recursive: true, force: true });

export const removeAllBases = (): void => rmSync(dataPath('knowledge'), { recursive: true, force: true });
