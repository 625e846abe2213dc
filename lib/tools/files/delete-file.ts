import * as z from 'zod/mini';
import { absolutePath } from '../../place.ts';
import { defineTool } from '../tool.ts';
import { filePath, labelOf } from './path-input.ts';

export const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete one file. Unlike rm, the user can undo it.',
  schema: z.object({ path: filePath }),
  schedule: () => 'batch',
  title: ({ path }, place) => `Delete ${labelOf(place, path)}`,
  effects: ({ path }, place) => [{ kind: 'write', path: absolutePath(place, path) }],
  async run({ path }, { place, draft }) {
    await draft.delete(absolutePath(place, path));
    return { text: `Deleted ${labelOf(place, path)}.` };
  },
});
