import * as z from 'zod/mini';
import { absolutePath } from '../../base/project-dirs.ts';
import { defineTool } from '../tool.ts';
import { filePath, labelOf } from './path-input.ts';

export const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete one file. Unlike rm, the user can undo it.',
  schema: z.object({ path: filePath }),
  schedule: () => 'batch',
  title: ({ path }, dirs) => `Delete ${labelOf(dirs, path)}`,
  effects: ({ path }, dirs) => [{ kind: 'write', path: absolutePath(dirs, path) }],
  async run({ path }, { dirs, draft }) {
    await draft.delete(absolutePath(dirs, path));
    return { text: `Deleted ${labelOf(dirs, path)}.` };
  },
});
