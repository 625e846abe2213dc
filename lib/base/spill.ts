import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { spillPath } from './folders.ts';

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** A fresh path for output that is too long for a result. Asking for one clears out those over a week old. */
export function newSpillPath(kind: string): string {
  mkdirSync(spillPath(), { recursive: true, mode: 0o700 });
  for (const path of readdirSync(spillPath()).map((name) => spillPath(name))) {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (stat?.isFile() && stat.mtimeMs < Date.now() - KEPT_MS) rmSync(path, { force: true });
  }
  return spillPath(`${kind}-${randomBytes(6).toString('hex')}.txt`);
}
