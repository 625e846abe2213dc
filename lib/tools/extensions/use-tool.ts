import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { defineTool } from '../tool.ts';

/** The runner replaces a call of this with a call of the tool that it names, before anything is judged. */
export const useTool = defineTool({
  name: 'use_tool',
  description: 'Call a tool found with tool_search. input must fit its schema.',
  schema: z.object({ tool_id: z.string(), input: z.optional(z.looseObject({})) }),
  title: ({ tool_id }) => `Use ${tool_id}`,
  effects: () => [],
  async run() {
    throw new KiwiError('use_tool cannot call itself. Give the id of the tool that you want as tool_id.');
  },
});
