import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import { decode, decodeChunks, isExact } from '../../base/text/codec.ts';
import { fileError, statOf } from '../../workspace/paths.ts';
import { checkRegular, MAX_EDIT_BYTES, readBytes } from '../../workspace/text-file.ts';
import { defineTool, type ToolContext, type ToolOutput } from '../tool.ts';
import { imageFormatOf, readImage } from './image.ts';
import { listFolder } from './ls.ts';
import { notFound } from './missing.ts';
import { Page, RESULT_LIMIT } from './page.ts';
import { filePath, labelOf } from './path-input.ts';

const HEAD_BYTES = 16 * 1024;

const lineNumber = z.optional(z.int().check(z.gte(1)));

export const readFile = defineTool({
  name: 'read_file',
  aliases: ['read', 'fs_read', 'fsRead'],
  description:
    'Read a file as numbered lines (number, tab, text), with unsaved edits. The range is inclusive. Also shows images and lists folders.',
  schema: z.object({
    path: filePath,
    start_line: lineNumber,
    end_line: lineNumber,
    start_column: lineNumber,
  }),
  resultLimit: RESULT_LIMIT,
  schedule: () => 'parallel',
  title: ({ path, start_line, end_line }, dirs) =>
    `Read ${labelOf(dirs, path)}${start_line || end_line ? `:${start_line ?? 1}-${end_line ?? ''}` : ''}`,
  effects: ({ path }, dirs) => [{ kind: 'read', path: absolutePath(dirs, path) }],
  async run({ path: typed, start_line: first = 1, end_line: last = Infinity, start_column }, context) {
    if (last < first) throw new KiwiError(`end_line ${last} is before start_line ${first}.`);
    const [path, label] = [absolutePath(context.dirs, typed), labelOf(context.dirs, typed)];
    const page = new Page(first, last, context.settings.current.maxFileReadLines, start_column);
    const stats = statOf(path);
    if (stats?.isDirectory()) return listFolder(path, false, context);
    if (stats) {
      checkRegular(path, stats);
      const head = readHead(path);
      const format = imageFormatOf(head);
      if (format) return readImage(path, label, format, stats.size);
      if (stats.size > MAX_EDIT_BYTES) return readLarge(path, head, page, context);
    }
    return readText(path, page, context);
  },
});

function readHead(path: string): Buffer {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    return head.subarray(0, readSync(file, head));
  } catch (error) {
    throw fileError('read', path, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

async function readText(path: string, page: Page, context: ToolContext): Promise<ToolOutput> {
  const { dirs, workspace, seen } = context;
  const document = await workspace.source.read(path).catch((error) => readUneditable(path, error));
  if (!document) throw await notFound(context, path);
  page.feed(document.text);
  const label = displayPath(dirs, path);
  if ('note' in document) return page.finish(label, true, document.note);
  const output = page.finish(
    label,
    true,
    document.unsaved ? 'From the editor, with changes that are not saved.' : undefined,
  );
  seen.record(path, document.text, page.shown);
  if (document.unsaved) seen.unsaved.add(path);
  return document.unsaved ? { ...output, summary: `${output.summary}, unsaved` } : output;
}

/** Text with bytes that are wrong for its encoding cannot be edited, but can still be shown. */
async function readUneditable(path: string, refusal: unknown): Promise<{ text: string; note: string }> {
  if (!(refusal instanceof KiwiError && statOf(path))) throw refusal;
  const bytes = readBytes(path);
  const decoded = await decode(bytes);
  if (decoded.binary || (await isExact(bytes, decoded))) throw refusal;
  return { text: decoded.text, note: refusal.message };
}

async function readLarge(
  path: string,
  head: Buffer,
  page: Page,
  { dirs, signal }: ToolContext,
): Promise<ToolOutput> {
  const label = displayPath(dirs, path);
  // Up to a line's end, so that the sample does not stop inside a character.
  const { encoding, binary } = await decode(head.subarray(0, head.lastIndexOf('\n') + 1 || undefined));
  if (binary) throw new KiwiError(`${label} is a binary file: it holds zero bytes, so it is not text.`);
  for await (const text of decodeChunks(createReadStream(path, { signal }), encoding)) {
    page.feed(text);
    if (page.hasMore) return page.finish(label, false);
  }
  return page.finish(label, true);
}
