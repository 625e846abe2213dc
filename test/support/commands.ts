import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { type Confinement, type Foreground, Jobs, shellLaunch } from '../../lib/process/jobs.ts';
import type { Scratch } from './scratch.ts';

export const UNCONFINED: Confinement = { readOnly: false, workspace: false };

/** Runs commands in the project as the tools do, with no gate in front. */
export function startJobs(box: Scratch, confinement = UNCONFINED) {
  const news: string[] = [];
  const streamed: string[] = [];
  const jobs = new Jobs(box.dirs, { onEnd: (line) => news.push(line), onForegroundChange() {} });
  onTestFinished(() => jobs.close());
  const { signal } = new AbortController();
  return {
    jobs,
    news,
    streamed: () => streamed.join(''),
    run: (line: string, options: Partial<Foreground> = {}) =>
      jobs.run(shellLaunch(line, confinement), {
        timeoutSeconds: 100,
        signal,
        write: (text) => streamed.push(text),
        ...options,
      }),
    start: (line: string) => jobs.startInBackground(shellLaunch(line, confinement), signal),
  };
}

/** A zombie that nobody has reaped counts as gone. */
export function isAlive(pid: number | string): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
