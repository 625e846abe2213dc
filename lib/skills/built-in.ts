import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { textOrNothing } from '../base/files.ts';
import { configPath } from '../base/folders.ts';
import { replaceFile } from '../base/replace-file.ts';
import { jsonIn } from '../base/text/json.ts';
import { packageRoot } from '../package.ts';

const FORMAT = 1;

/** The hash of what Kiwi last wrote, by skill, or REMOVED. */
type Written = Record<string, string>;
const REMOVED = '';

// Beside the copies, so that it travels with a config folder that is kept among dotfiles.
const recordPath = (): string => configPath('skills', '.built-in.json');
const hashOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

function readRecord(): Written {
  // Without a record every copy that differs counts as the user's, so nothing is overwritten.
  const record: { version?: number; written?: Written } = jsonIn(textOrNothing(recordPath())) ?? {};
  if ((record.version ?? FORMAT) > FORMAT)
    throw new KiwiError(`${recordPath()} has format ${record.version}, from a newer Kiwi`);
  return { ...record.written };
}

function saveRecord(written: Written): void {
  replaceFile(recordPath(), `${JSON.stringify({ version: FORMAT, written }, null, 2)}\n`);
}

/** The skills that ship with Kiwi, and their copies in the config folder. */
export class BuiltInSkills {
  constructor(readonly folder = join(packageRoot, 'skills')) {}

  names(): string[] {
    return readdirSync(this.folder).map((file) => basename(file, '.md'));
  }

  original(name: string): string {
    return join(this.folder, `${name}.md`);
  }

  copy(name: string): string {
    return configPath('skills', `${name}.md`);
  }

  isEdited(name: string): boolean {
    return !readFileSync(this.original(name)).equals(readFileSync(this.copy(name)));
  }

  /**
   * Copies what is new and refreshes what is untouched. Each file is replaced whole and the record comes last,
   * so a second Kiwi, or a start after a crash, finds at worst a current copy that is not yet recorded.
   */
  sync(): void {
    const before = readRecord();
    const written = { ...before };
    for (const name of this.names()) {
      const shipped = readFileSync(this.original(name));
      const path = this.copy(name);
      const stats = lstatSync(path, { throwIfNoEntry: false });
      // A link is the user's own arrangement, whatever it leads to.
      if (stats ? !stats.isFile() : written[name] === REMOVED) continue;
      const copy = stats && readFileSync(path);
      if (!copy?.equals(shipped)) {
        if (copy && hashOf(copy) !== written[name]) continue;
        replaceFile(path, shipped.toString());
      }
      written[name] = hashOf(shipped);
    }
    if (JSON.stringify(written) !== JSON.stringify(before)) saveRecord(written);
  }

  /** Keeps a skill from being copied again, as one whose file is merely missing would be. */
  markRemoved(name: string): void {
    saveRecord({ ...readRecord(), [name]: REMOVED });
  }

  isRemoved(name: string): boolean {
    return !existsSync(this.copy(name));
  }

  restore(name: string): void {
    replaceFile(this.copy(name), readFileSync(this.original(name), 'utf8'));
    this.sync();
  }
}

/** For a look that writes nothing. */
export class UncopiedSkills extends BuiltInSkills {
  override sync(): void {}
}
