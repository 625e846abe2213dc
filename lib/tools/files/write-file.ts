import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import { withoutBom } from '../../base/text/codec.ts';
import { adoptLineEnds } from '../../workspace/lines/ends.ts';
import { defineTool, type ToolContext, type ToolOutput } from '../tool.ts';
import { filePath, labelOf } from './path-input.ts';

export const writeFile = defineTool({
  name: 'write_file',
  aliases: ['write', 'fs_write', 'fsWrite'],
  description:
    'Create a file, with its folders, or replace one that you have read whole. To change part of a file use edit_file.',
  schema: z.object({ path: filePath, content: z.string() }),
  schedule: () => 'batch',
  title: ({ path }, dirs) => `Write ${labelOf(dirs, path)}`,
  effects: ({ path }, dirs) => [{ kind: 'write', path: absolutePath(dirs, path) }],
  async run({ path, content }, context) {
    if (path.endsWith('/')) throw new KiwiError(`${path} names a folder. Give the path of a file.`);
    return stageWhole(absolutePath(context.dirs, path), content, context);
  },
});

/** Creates a file, or replaces one that the model has seen. */
export async function stageWhole(
  path: string,
  content: string,
  { dirs, draft, seen }: ToolContext,
): Promise<ToolOutput> {
  const label = displayPath(dirs, path);
  const [original, current] = [await draft.original(path), await draft.read(path)];
  if (current && original?.text && !seen.isCurrent(path, original.text)) {
    throw new KiwiError(
      `${label} exists, and you have not seen all of its current text: it is unread, was read only in part or in this same step, or has changed since. Read it first, or use edit_file.`,
    );
  }
  const text = original ? adoptLineEnds(original.text, withoutBom(content)) : content;
  if (text === current?.text) return { text: `${label} already holds this text.`, summary: 'unchanged' };
  await draft.write(path, text);
  return { text: `${current ? 'Replaced' : 'Created'} ${label}.` };
}
