import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isInside } from '../../base/project-dirs.ts';
import { withoutBom } from '../../base/text/codec.ts';
import { statOf } from '../paths.ts';

export const KIWI_IGNORE_FILES = ['.klausignore', '.kiwiignore'];
export const GIT_IGNORE_FILES = ['.git/info/exclude', '.gitignore'];

/** The ignore files with these names in `top` and the folders below it, read as they are needed. */
export class IgnoreRules {
  /** Per folder: the rules in force, innermost first, or null if the folder is itself ignored. */
  private readonly folders = new Map<string, { prefix: number; rules: Ignore }[] | null>();

  constructor(
    private readonly top: string,
    private readonly names: string[],
  ) {}

  ignores(path: string, isFolder = false): boolean {
    if (path === this.top || !isInside(this.top, path)) return false;
    const inForce = this.rulesIn(dirname(path));
    if (!inForce) return true;
    for (const { prefix, rules } of inForce) {
      const { ignored, unignored } = rules.test(path.slice(prefix) + (isFolder ? '/' : ''));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  private rulesIn(folder: string): { prefix: number; rules: Ignore }[] | null {
    let inForce = this.folders.get(folder);
    if (inForce !== undefined) return inForce;
    inForce = null;
    if (!this.ignores(folder, true)) {
      const outer = folder === this.top ? [] : (this.rulesIn(dirname(folder)) ?? []);
      const text = this.names.map((name) => readIgnoreFile(join(folder, name))).join('\n');
      const rules = text.trim() && ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
      inForce = rules ? [{ prefix: join(folder, '/').length, rules }, ...outer] : outer;
    }
    this.folders.set(folder, inForce);
    return inForce;
  }
}

/** Like git, passes over one that cannot be read. */
export function readIgnoreFile(path: string): string {
  try {
    return statOf(path)?.isFile() ? withoutBom(readFileSync(path, 'utf8')) : '';
  } catch {
    return '';
  }
}
