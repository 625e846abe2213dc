// What a plugin manager runs. It installs only what the bundle needs, and keeps only what Kiwi runs.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ensurePackages, forBundle, isForDevelopment, removeBuildPackages } from './packages.js';
import { root } from './run.js';

const lock = join(root, '.tools', 'building');
/** By then the process id in a lock that was left behind may be another program's. */
const LONGEST_BUILD_MS = 300_000;

/** Two Neovims may notice a stale build at once. */
function takeLock() {
  try {
    writeFileSync(lock, JSON.stringify([process.pid, Date.now()]), { flag: 'wx' });
    return true;
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error;
  }
  try {
    const [pid, since] = JSON.parse(readFileSync(lock, 'utf8'));
    if (process.kill(pid, 0) && Date.now() - since < LONGEST_BUILD_MS) return false;
  } catch {
    // That build was killed.
  }
  rmSync(lock, { force: true });
  return takeLock();
}

mkdirSync(join(root, '.tools'), { recursive: true });
if (!takeLock()) {
  console.log('Waiting for another build of this copy');
  while (!takeLock()) await sleep(200);
}
process.on('exit', () => rmSync(lock, { force: true }));

ensurePackages(forBundle);
console.log('Bundling');
await (await import('./bundle.js')).bundle();
if (!isForDevelopment()) removeBuildPackages();
console.log('Kiwi is built');
