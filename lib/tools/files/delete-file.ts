import { lstatSync } from 'node:fs';
import * as z from 'zod/mini';
import { absolutePath } from '../../base/project-dirs.ts';
import { statOf } from '../../workspace/paths.ts';
import { defineTool } from '../tool.ts';
import { notFound } from './missing.ts';
import { filePath, labelOf } from './path-input.ts';

export const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete one file. Unlike rm, the user can undo it.',
  schema: z.object({ path: filePath }),
  schedule: () => 'batch',
  title: ({ path }, dirs) => `Delete ${labelOf(dirs, path)}`,
  effects: ({ path }, dirs) => [{ kind: 'write', path: absolutePath(dirs, path) }],
  async run({ path }, context) {
    const { dirs, draft } = context;
    const absolute = absolutePath(dirs, path);
    if (!statOf(absolute, lstatSync) && !(await draft.read(absolute)))
      throw await notFound(context, absolute);
    await draft.delete(absolute);
    return { text: `Deleted ${labelOf(dirs, path)}.` };
  },
});
