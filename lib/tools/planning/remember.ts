import * as z from 'zod/mini';
import { oneLine } from '../../base/text/clip.ts';
import { addMemory, MEMORY_SCOPES } from '../../config/memory.ts';
import { defineTool, described } from '../tool.ts';

export const remember = defineTool({
  name: 'remember',
  description:
    'Save a lasting fact or preference for later conversations. One short note a call; never a secret, or what the code already says.',
  deferred: true,
  schema: z.object({
    text: z.string(),
    scope: z.optional(described(z.enum(MEMORY_SCOPES), 'project (default), or user for every project')),
  }),
  title: ({ text, scope }) => `Remember${scope === 'user' ? ' in every project' : ''}: ${oneLine(text, 160)}`,
  effects: ({ scope }) =>
    scope === 'user' ? [{ kind: 'personal', what: 'remembering something for every project' }] : [],
  preview: async ({ text }) => ({ body: text, language: 'markdown' }),
  editable: 'text',
  async run({ text, scope = 'project' }, { dirs }) {
    const added = addMemory(dirs, scope, text);
    return {
      text: added ? `Saved to the ${scope} memory.` : `The ${scope} memory already holds this.`,
      summary: added ? '/memory edits it' : 'already known',
      body: text,
    };
  },
});
