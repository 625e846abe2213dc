import {
  chmodSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';

/**
 * By a rename, so that neither a crash nor a full disk leaves half a file. A symlink is kept. Without `mode` a
 * file keeps its own, and a new one is private.
 */
export function replaceFile(path: string, text: string, mode?: number): void {
  const target = existsSync(path) ? realpathSync(path) : resolve(path);
  const old = statSync(target, { throwIfNoEntry: false });
  if (old && !(old.mode & 0o200)) throw new Error('it is read-only');
  const temporary = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, text, { mode: 0o600 });
    chmodSync(temporary, mode ?? old?.mode ?? 0o600);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
