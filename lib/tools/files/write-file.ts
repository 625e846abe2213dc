import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath } from '../../base/project-dirs.ts';
import { withoutBom } from '../../base/text/codec.ts';
import { adoptLineEnds } from '../../workspace/lines/ends.ts';
import { defineTool } from '../tool.ts';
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
  async run(input, { dirs, draft, seen }) {
    const [path, label] = [absolutePath(dirs, input.path), labelOf(dirs, input.path)];
    if (input.path.endsWith('/'))
      throw new KiwiError(`${input.path} names a folder. Give the path of a file.`);
    const original = await draft.original(path);
    if (original?.text && !seen.isCurrent(path, original.text)) {
      throw new KiwiError(
        `${label} exists, and you have not seen all of its current text: it is unread, or has changed since. Read it first, or use edit_file.`,
      );
    }
    const current = await draft.read(path);
    const text = original ? adoptLineEnds(original.text, withoutBom(input.content)) : input.content;
    if (text === current?.text) return { text: `${label} already holds this text.`, summary: 'unchanged' };
    await draft.write(path, text);
    return { text: `${current ? 'Replaced' : 'Created'} ${label}.` };
  },
});
