import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { hasCode, KiwiError } from '../base/errors.ts';
import { packageRoot } from '../package.ts';
import type { Converted } from './markdown.ts';

const HEAP_LIMIT_MB = 1024;

/** In a thread, as a large page takes the parsers seconds, and some shapes of HTML all their stack or memory. */
export async function convertPage(
  html: string,
  { href }: URL,
  { whole, signal, timeoutMs = 30_000 }: { whole: boolean; signal: AbortSignal; timeoutMs?: number },
): Promise<Converted> {
  const worker = new Worker(join(packageRoot, 'dist', 'markdown-worker.cjs'), {
    workerData: { html, href, whole },
    resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB },
  });
  const timer = setTimeout(() => worker.emit('error', new RangeError('Out of time')), timeoutMs);
  try {
    return (await once(worker, 'message', { signal }))[0];
  } catch (error) {
    if (!(error instanceof RangeError) && !hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY')) throw error;
    throw new KiwiError(`${href} is too large or nested too deeply to read. Try reader: true.`);
  } finally {
    clearTimeout(timer);
    // An error that is already on its way would otherwise end the process.
    void worker.on('error', () => {}).terminate();
  }
}
