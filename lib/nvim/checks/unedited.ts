// Checks of changes that no buffer takes: proposals, and those that go straight to the disk.

import { unlessAborted } from '../../base/abort.ts';
import type { Precheck } from '../../workspace/diagnostics.ts';
import { disk } from '../../workspace/disk.ts';
import { eventsOf } from '../../workspace/language.ts';
import type { Applied, ApplyOptions, Change } from '../../workspace/workspace.ts';
import type { Buffers } from '../buffers.ts';
import type { EditorCalls, Patience } from '../calls.ts';
import { fits, type Plan, planFor } from '../plan.ts';
import { Inspection } from './inspection.ts';

/** A larger set would fill Neovim with buffers for a moment's look. */
const MAX_FILES = 50;

async function inspecting<T>(
  calls: EditorCalls,
  buffers: Buffers,
  changes: Change[],
  signal: AbortSignal,
  use: (inspection: Inspection, plans: Plan[]) => Promise<T>,
): Promise<T> {
  const lease = calls.nextId();
  const plans: Plan[] = [];
  const inspection = new Inspection(calls, buffers, lease, plans);
  try {
    for (const change of changes.slice(0, MAX_FILES)) {
      const buffer = await unlessAborted(buffers.load(lease, change.path), signal);
      if (change.kind !== 'create' || fits(change, buffer)) plans.push(await planFor(change, buffer));
    }
    return await use(inspection, plans);
  } finally {
    inspection.close();
  }
}

export function precheck(
  calls: EditorCalls,
  buffers: Buffers,
  changes: Change[],
  patience: Patience,
): Promise<Precheck | undefined> {
  const texts = changes.filter((change) => change.kind === 'create' || !change.before.opaque);
  if (texts.length > MAX_FILES) return Promise.resolve({ servers: [], why: `over ${MAX_FILES} files` });
  return inspecting(calls, buffers, texts, patience.signal, (inspection) => inspection.pretend(patience));
}

/** Changes the files themselves, with a hidden Neovim looking on. Its trouble is never the edit's. */
export async function applyWatched(
  calls: EditorCalls,
  buffers: Buffers,
  changes: Change[],
  options: ApplyOptions,
): Promise<Applied> {
  const { diagnosticsTimeoutMs: timeoutMs, signal } = options;
  if (timeoutMs === 0) return disk.apply(changes, options);
  let applying: Promise<Applied> | undefined;
  return inspecting(calls, buffers, changes, signal, async (inspection, plans) => {
    await inspection.begin({ timeoutMs, signal });
    applying = disk.apply(changes, options);
    const applied = await applying;
    if (applied.status === 'stale') return applied;
    const files = plans.map(({ file: { hunks: _, ...file } }) => file);
    calls.post('servers.files_changed', changes.flatMap(eventsOf));
    calls.post('move.catch_up', files);
    calls.post('sync.refresh_all');
    calls.post(
      'servers.saved',
      files.map(({ buf }) => buf),
    );
    return { ...applied, diagnostics: await inspection.end({ timeoutMs, signal }, options.follow) };
  }).catch(() => {
    if (!applying) signal.throwIfAborted();
    return applying ?? disk.apply(changes, options);
  });
}
