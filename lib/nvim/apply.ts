// A change set's way through Neovim: load, take a baseline, compare-and-set, diagnose, unload.

import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { eventsOf } from '../workspace/language.ts';
import type { Applied, AppliedFile, ApplyOptions, Change } from '../workspace/workspace.ts';
import type { Snapshot } from './buffer-text.ts';
import type { Buffers } from './buffers.ts';
import type { EditorCalls } from './calls.ts';
import { Inspection } from './checks/inspection.ts';
import { applyToConverted, isConverted, type Rewrite } from './converted.ts';
import { fits, type Plan, planFor } from './plan.ts';

interface FileResult {
  snapshot?: Snapshot;
  not_saved?: string;
  warning?: string;
}

type Outcome =
  | { status: 'stale'; paths: string[] }
  | { status: 'refused'; message: string }
  | { status: 'applied'; files: FileResult[] };

/** How long after it was sent a request may still start. Each one that came too late doubles it. */
const FIRST_DEADLINE_MS = 250;
/** For the notice that a request has started to arrive. */
const NOTICE_MS = 150;

export async function applyChanges(
  calls: EditorCalls,
  buffers: Buffers,
  changes: Change[],
  options: ApplyOptions,
): Promise<Applied> {
  const lease = calls.nextId();
  const plans: Plan[] = [];
  const inspection = new Inspection(calls, buffers, lease, plans);
  const { diagnosticsTimeoutMs: timeoutMs, hurry, follow, signal } = options;
  try {
    const converted: Rewrite[] = [];
    const stale: string[] = [];
    // One at a time, so that the user's keys get their turn between two files.
    for (const change of changes) {
      const buffer = await unlessAborted(buffers.load(lease, change.path), signal);
      if (fits(change, buffer)) plans.push(await planFor(change, buffer));
      else if (change.kind === 'create' || !(await isConverted(change, buffer))) stale.push(change.path);
      else if (change.kind === 'delete') plans.push(await planFor(change, buffer));
      else converted.push(change);
    }
    if (stale.length > 0) return { status: 'stale', paths: stale };

    if (timeoutMs > 0) await inspection.begin({ timeoutMs: hurry ? 0 : timeoutMs, signal });
    const written = await applyToConverted(converted, options);
    if (written.status === 'stale') return written;
    const outcome = await compareAndSet(calls, plans, options).catch(async (error: unknown) => {
      await written.takeBack();
      throw error;
    });
    if (outcome.status !== 'applied') await written.takeBack();
    if (outcome.status === 'stale') return outcome;
    if (outcome.status === 'refused') throw new KiwiError(outcome.message);

    const files = new Map<Change, AppliedFile | undefined>(
      converted.map((change, index) => [change, written.files[index]]),
    );
    for (const [index, plan] of plans.entries()) {
      files.set(plan.change, await appliedFile(buffers, plan, outcome.files[index] ?? {}));
    }
    calls.post('servers.files_changed', changes.flatMap(eventsOf));
    return {
      status: 'applied',
      files: changes.flatMap((change) => files.get(change) ?? []),
      diagnostics: await inspection.end({ timeoutMs, signal }, follow),
    };
  } finally {
    inspection.close();
  }
}

/** After an interrupt, this ends only once it is certain whether the change was made. */
async function compareAndSet(
  calls: EditorCalls,
  plans: Plan[],
  { save, verbatim = false, signal }: ApplyOptions,
): Promise<Outcome> {
  const files = plans.map(({ file }) => file);
  for (let allowed = FIRST_DEADLINE_MS; ; allowed *= 2) {
    signal.throwIfAborted();
    const [id, deadline] = [calls.nextId(), Date.now() + allowed];
    let started = false;
    const stopListening = calls.onStart(id, () => {
      started = true;
    });
    const request = { files, save, verbatim, deadline, id, channel: calls.channel };
    const answer = calls.call<Outcome | { status: 'late' }>('apply.apply', request);
    const outcome = await unlessAborted(answer, signal)
      .catch(async (error: unknown) => {
        if (!signal.aborted) throw error;
        await Promise.race([answer, sleep(deadline + NOTICE_MS - Date.now())]);
        if (!started) throw error;
        return answer;
      })
      .finally(stopListening);
    if (outcome.status !== 'late') return outcome;
  }
}

async function appliedFile(
  buffers: Buffers,
  { change, result }: Plan,
  file: FileResult,
): Promise<AppliedFile> {
  if (change.kind === 'delete') return { path: change.path };
  const path = change.kind === 'rename' ? change.to : change.path;
  const { text } = file.snapshot ? await buffers.receive(path, file.snapshot, result) : result;
  return { path, text, notSaved: file.not_saved, warning: file.warning };
}
