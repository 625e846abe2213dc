import { statSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.js';

/** @param {string} path */
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Installs the npm packages, unless they are there and no older than the lock file. */
export function ensurePackages() {
  const installedAt = changedAt('node_modules/esbuild') && changedAt('node_modules/.package-lock.json');
  if (installedAt >= changedAt('package-lock.json')) return;
  run('npm', ['ci', '--global=false', '--include=dev', '--ignore-scripts']);
}
