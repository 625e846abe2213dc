import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { KiwiError } from '../base/errors.ts';
import { decode } from '../base/text/codec.ts';
import { redactKeys, secretValues } from '../config/credentials.ts';
import { type Base, saveBase } from './bases.ts';
import { type Chunk, chunksOf } from './chunks.ts';
import { type Embedder, embedderFor, packVector } from './embeddings.ts';
import { appendRecords, type FileRecord, keepRecords, readRecords } from './records.ts';
import { type KnowledgeContext, stampOf } from './sources.ts';

const MAX_FILE_BYTES = 2 * 1024 * 1024;
/** How many chunks are embedded and written together. */
const BATCH_CHUNKS = 128;
const TICK_CHUNKS = 16;
const PROGRESS_INTERVAL_MS = 200;

export interface Tally {
  read: number;
  unchanged: number;
  removed: number;
  /** Empty, binary, unreadable or too large. */
  skipped: number;
  /** Why some files have no vectors. */
  embeddingFailure?: string;
}

async function textOf(path: string): Promise<string> {
  // A file that went away or may not be opened is counted as skipped, and tried again once it changes.
  const bytes = await stat(path)
    .then(({ size }) => (size <= MAX_FILE_BYTES ? readFile(path) : undefined))
    .catch(() => undefined);
  const decoded = bytes && (await decode(bytes));
  return decoded && !decoded.binary ? decoded.text : '';
}

async function addVectors(records: FileRecord[], embedder: Embedder, signal: AbortSignal): Promise<void> {
  const chunks = records.flatMap((record) => record.chunks);
  const vectors = await embedder.embed(
    chunks.map(({ text }) => text),
    signal,
  );
  for (const [index, vector] of vectors.entries())
    Object.assign(chunks[index] ?? {}, { vector: packVector(vector) });
  for (const record of records) record.space = embedder.space;
}

/** Reads what is new or changed, and forgets what is gone or hidden. It goes on where an earlier run was cut short. */
export async function indexBase(base: Base, sources: Set<string>, context: KnowledgeContext): Promise<Tally> {
  const { signal } = context;
  const tally: Tally = { read: 0, unchanged: 0, removed: 0, skipped: 0 };
  const secrets = secretValues();
  let embedder = embedderFor(context.settings);
  saveBase({ ...base, indexed: undefined });

  const latest = new Map<string, { stamp: string; space?: string; empty: boolean }>();
  let stored = 0;
  const note = ({ path, stamp, space, chunks }: FileRecord): void => {
    latest.set(path, { stamp, space, empty: !chunks.length });
    stored++;
  };
  for await (const record of readRecords(base, signal)) note(record);

  let batch: FileRecord[] = [];
  let batchChunks = 0;
  async function flush(): Promise<void> {
    try {
      if (embedder) await addVectors(batch, embedder, signal);
    } catch (error) {
      if (signal.aborted || !(error instanceof KiwiError)) throw error;
      // Text search needs no vectors, and the next update adds them.
      tally.embeddingFailure = error.message;
      embedder = undefined;
    }
    await appendRecords(base, batch);
    batch.forEach(note);
    [batch, batchChunks] = [[], 0];
  }

  let reportAt = 0;
  for (const [done, path] of [...sources].entries()) {
    if (Date.now() >= reportAt) {
      context.progress(`${base.name}: ${done} of ${sources.size} files`);
      reportAt = Date.now() + PROGRESS_INTERVAL_MS;
    }
    await nextTick(undefined, { signal });
    const [stamp, old] = [stampOf(path) ?? 'gone', latest.get(path)];
    if (old?.stamp === stamp && (!embedder || old.empty || old.space === embedder.space)) {
      tally[old.empty ? 'skipped' : 'unchanged']++;
      continue;
    }
    const text = redactKeys(base.note ?? (await textOf(path)), secrets);
    const chunks: Chunk[] = [];
    for (const chunk of chunksOf(text, basename(path) || base.name))
      if (chunks.push(chunk) % TICK_CHUNKS === 0) await nextTick(undefined, { signal });
    tally[chunks.length ? 'read' : 'skipped']++;
    batch.push({ path, stamp, chunks });
    batchChunks += chunks.length;
    if (batchChunks >= BATCH_CHUNKS) await flush();
  }
  if (batch.length) await flush();

  tally.removed = [...latest.keys()].filter((path) => !sources.has(path)).length;
  if (stored > sources.size) {
    const isLatest = ({ path, stamp, space }: FileRecord): boolean =>
      latest.get(path)?.stamp === stamp && latest.get(path)?.space === space && latest.delete(path);
    await keepRecords(base, (record) => sources.has(record.path) && isLatest(record), signal);
  }
  saveBase({ ...base, indexed: { files: tally.read + tally.unchanged, at: new Date().toISOString() } });
  return tally;
}
