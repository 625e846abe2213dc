import { expect } from 'vitest';
import { KiwiError } from '../../lib/base/errors.ts';
import { coversHost, hostRuleFor } from '../../lib/base/http/hosts.ts';
import { sandboxedPaths } from '../../lib/policy/paths/sandboxed.ts';
import type { Limits } from '../../lib/process/sandbox/limits.ts';
import { startJobs } from './commands.ts';
import type { gate, Setup } from './policy.ts';

/** Runs commands in the sandbox of auto mode, with no gate in front. A host that is not allowed is refused. */
export async function startSandbox(box: ReturnType<typeof gate>, setup: Setup = {}) {
  const allowedHosts: string[] = [];
  const auto = (): Limits => ({
    ...sandboxedPaths(box.policy({ dirs: box.dirs, ...setup })),
    allowedHosts,
    async permit(endpoint) {
      if (!allowedHosts.some((rule) => coversHost(rule, endpoint)))
        throw new KiwiError(`No connection to ${hostRuleFor(endpoint)}.`);
    },
  });
  const started = startJobs(box, { readOnly: false, workspace: false, auto });
  expect(await started.jobs.sandbox.prepare()).toBeUndefined();
  return {
    ...started,
    allowedHosts,
    /** The output of a line that must succeed. */
    async ok(line: string) {
      const result = await started.run(line);
      expect(result.status, `${line}\n${result.output}`).toBe(0);
      return result.output;
    },
  };
}

/** A line that prints what a URL answers: through the proxy, or as a program that ignores it. */
export const get = (url: string, { direct = false } = {}) =>
  `curl -sS ${direct ? "--noproxy '*'" : "--noproxy ''"} ${url}`;
