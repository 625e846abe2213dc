import * as z from 'zod/mini';
import { oneLine } from '../../base/text/clip.ts';
import { defineTool } from '../tool.ts';

export const thinking = defineTool({
  name: 'thinking',
  description: 'Reason through a hard step in a note. It changes nothing, and the user sees it folded.',
  deferred: true,
  schema: z.object({ thought: z.string() }),
  schedule: () => 'parallel',
  title: ({ thought }) => `Think: ${oneLine(thought, 60)}`,
  effects: () => [],
  run: async ({ thought }) => ({ text: 'Noted.', body: thought }),
});
