import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.js';

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

/** Installs the npm packages, unless those of the lock file are all there. */
export function ensurePackages() {
  const installed = packagesIn('node_modules/.package-lock.json');
  const complete = Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
  // `npm install -g git+URL` runs this with its own --global still in force, and without dev dependencies.
  if (!complete) run('npm', ['ci', '--global=false', '--include=dev', '--ignore-scripts']);
}

/**
 * Installs the programs of test/SUITE/npm into .tools, and returns the folder that holds them.
 * @param {string} suite
 * @param {string[]} flags
 */
export function ensureTestPrograms(suite, flags = []) {
  const [source, folder] = [join(root, 'test', suite, 'npm'), join(root, '.tools', suite)];
  const stamp = join(folder, 'installed.json');
  const lock = join(source, 'package-lock.json');
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== readFileSync(lock, 'utf8')) {
    cpSync(source, folder, { recursive: true });
    run('npm', ['ci', ...flags], { cwd: folder });
    cpSync(lock, stamp);
  }
  return join(folder, 'node_modules', '.bin');
}
