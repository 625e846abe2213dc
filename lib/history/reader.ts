import * as z from 'zod/mini';
import { UsageError } from '../base/errors.ts';
import { CONVERSATION_FORMAT, type LogRecord } from './format.ts';
import { upgradeRecord } from './upgrade.ts';

const kind = <Shape extends z.core.$ZodLooseShape>(type: string, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** Built on first use, since most runs open no saved conversation. */
const recordSchema = z.lazy(() => {
  const strings = z.array(z.string());
  const opaque = z.optional(z.record(z.string(), z.object({})));
  const text = kind('text', { text: z.string(), opaque });
  const image = kind('image', { mediaType: z.string(), data: z.string() });
  const result = kind('result', { callId: z.string(), content: z.array(z.union([text, image])) });
  const content = z.array(
    z.discriminatedUnion('type', [
      text,
      image,
      kind('thinking', { text: z.string(), opaque }),
      kind('call', { id: z.string(), name: z.string(), input: z.object({}), opaque }),
    ]),
  );
  const hunk = z.object({
    oldStart: z.number(),
    newStart: z.number(),
    removed: strings,
    added: strings,
    above: strings,
    below: strings,
  });

  return z.discriminatedUnion('type', [
    // A newer format must be known by its number, whatever else its header holds.
    kind('header', { format: z.number() }),
    kind('segment', {
      frame: z.object({ identity: z.string(), system: z.string(), tools: z.array(z.unknown()) }),
      compact: z.optional(z.object({ summary: z.string(), keep: z.number() })),
      keepImages: z.optional(z.number()),
      rewindTo: z.optional(z.number()),
      beforeReply: z.optional(z.number()),
    }),
    kind('queue', { content }),
    kind('unqueue', { text: z.string() }),
    kind('deliver', {}),
    kind('reply', { content, tokens: z.optional(z.number()) }),
    kind('result', { result }),
    kind('turn', { turn: z.number(), prompt: z.string() }),
    kind('item', {
      item: z.object({
        id: z.number(),
        kind: z.enum(['user', 'text', 'thinking', 'tool', 'notice', 'error']),
        state: z.enum(['running', 'waiting', 'done', 'failed', 'refused']),
        title: z.string(),
        summary: z.optional(z.string()),
        body: z.string(),
        diff: z.optional(
          z.array(z.object({ kind: z.string(), path: z.string(), label: z.string(), hunks: z.array(hunk) })),
        ),
      }),
    }),
    kind('remove', { id: z.number() }),
    kind('todos', {
      todos: z.array(z.object({ text: z.string(), status: z.enum(['pending', 'in_progress', 'done']) })),
    }),
    kind('usage', {
      usage: z.object({
        input: z.number(),
        output: z.number(),
        cacheRead: z.number(),
        cacheWrite: z.number(),
        cost: z.optional(z.number()),
      }),
    }),
  ]);
});

function parseRecord(line: string): LogRecord | undefined {
  try {
    const record: unknown = upgradeRecord(JSON.parse(line));
    // The record itself is kept, not zod's copy: its keys must go back to the model in the same order.
    return recordSchema.safeParse(record).success ? (record as LogRecord) : undefined;
  } catch {
    return undefined;
  }
}

/** The records of a log, and the numbers of the lines that were torn or damaged. `name` is for errors. */
export function parseLog(
  log: string,
  name: string,
): { records: LogRecord[]; damaged: number[]; format?: number } {
  const records: LogRecord[] = [];
  const damaged: number[] = [];
  log.split('\n').forEach((line, index) => {
    if (!line.trim()) return;
    const record = parseRecord(line.trim());
    if (record) records.push(record);
    else damaged.push(index + 1);
  });
  const header = records.findLast((record) => record.type === 'header');
  if (!header && !records.some((record) => record.type === 'turn'))
    throw new UsageError(`${name} is not a Kiwi conversation: it has no header line.`);
  if (header && header.format > CONVERSATION_FORMAT)
    throw new UsageError(`${name} has format ${header.format}, from a newer Kiwi. Upgrade Kiwi to open it.`);
  return { records, damaged, format: header?.format };
}
