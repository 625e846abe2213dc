// Starts a core as a process of its own, which outlives whoever started it.

import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { KiwiError, UsageError } from '../base/errors.ts';
import { statePath } from '../base/folders.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import type { Options } from '../cli/options.ts';
import { packageRoot } from '../package.ts';
import type { Listing } from '../protocol/share.ts';

export interface Launch {
  options: Options;
  /** It goes on with nobody attached. */
  detached?: boolean;
  /** The frontend lives in a Neovim, and will name it. */
  offersEditor?: boolean;
  /** Whether to ask about a turn of this project that was cut short. */
  offerCutShort?: boolean;
}

/** The core's one message to its starter. */
export interface Started {
  listing?: Listing;
  failure?: string;
  isUsage?: boolean;
}

/**
 * The core gets this process's environment. Unless it is detached, it ends if nobody has joined it by the time
 * that `use` settles, or if this process is killed before that.
 */
export async function withNewCore<T>(
  cwd: string,
  launch: Launch,
  use: (listing: Listing) => Promise<T>,
): Promise<T> {
  if (!existsSync(cwd)) throw new KiwiError(`Kiwi cannot start in ${cwd}: the folder is gone.`);
  const from = findProjectDirs(process.cwd()).project;
  const args = [join(packageRoot, 'bin/kiwi.js'), 'serve', '--core', JSON.stringify({ ...launch, from })];
  const core = spawn(process.execPath, args, {
    cwd,
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  try {
    const { listing, failure, isUsage } = await new Promise<Started>((resolve, reject) => {
      core.once('message', resolve).once('error', reject);
      core.once('close', (code, signal) =>
        resolve({
          failure: `Kiwi's core ended as it started (${signal ?? `exit code ${code}`}). Look in ${statePath('kiwi.log')}, or run \`kiwi doctor\`.`,
        }),
      );
    });
    if (!listing) throw isUsage ? new UsageError(failure) : new KiwiError(failure);
    return await use(listing);
  } finally {
    if (core.connected) core.disconnect();
    core.unref();
  }
}
