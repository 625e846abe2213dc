// An entry's index: one JSON line for each file. Indexing only appends, so a kill costs at most one line.
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { appendFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { jsonIn } from '../base/text/json.ts';
import { type Base, baseFolder } from './bases.ts';
import type { Chunk } from './chunks.ts';

export interface FileRecord {
  /** Empty for a note. */
  path: string;
  /** Differs whenever the file has changed. */
  stamp: string;
  /** The embeddings endpoint and model that made the chunks' vectors. */
  space?: string;
  chunks: Chunk[];
}

const indexFile = ({ name }: Base): string => join(baseFolder(name), 'index.jsonl');

/** Some versions of readline also end a line at the two Unicode separators. */
const lineOf = (record: FileRecord): string =>
  `${JSON.stringify(record).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;

function parseRecord(line: string): FileRecord | undefined {
  const record = jsonIn(line);
  return Array.isArray(record?.chunks) ? record : undefined;
}

/** Oldest first: a later record of a path replaces an earlier one. A torn line is passed over. */
export async function* readRecords(base: Base, signal: AbortSignal): AsyncGenerator<FileRecord> {
  if (!existsSync(indexFile(base))) return;
  const input = createReadStream(indexFile(base));
  try {
    for await (const line of createInterface({ input })) {
      signal.throwIfAborted();
      const record = line && parseRecord(line);
      if (record) yield record;
    }
  } finally {
    input.destroy();
  }
}

/** Starts on a fresh line, in case the last was torn. */
export const appendRecords = (base: Base, records: FileRecord[]): Promise<void> =>
  appendFile(indexFile(base), `\n${records.map(lineOf).join('')}`, { mode: 0o600 });

/** Rewrites the index with only the records that pass. */
export async function keepRecords(
  base: Base,
  keep: (record: FileRecord) => boolean,
  signal: AbortSignal,
): Promise<void> {
  const temporary = `${indexFile(base)}.tmp`;
  async function* kept(): AsyncGenerator<string> {
    for await (const record of readRecords(base, signal)) if (keep(record)) yield lineOf(record);
  }
  await pipeline(kept, createWriteStream(temporary, { mode: 0o600 }));
  await rename(temporary, indexFile(base));
}
