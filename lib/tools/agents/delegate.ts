import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { defineTool, described } from '../tool.ts';
import { subagentsOf } from './task.ts';

export const delegate = defineTool({
  name: 'delegate',
  description:
    'Run a subagent in the background, past the end of this turn. You are told its result when it ends, so do not poll.',
  deferred: true,
  schema: z.object({
    operation: z.enum(['launch', 'status', 'list', 'cancel']),
    prompt: described(z.optional(z.string()), 'For launch: the whole task'),
    agent: described(z.optional(z.string()), 'explore (read-only), general (default) or a named agent'),
    id: described(z.optional(z.coerce.number()), 'For status and cancel'),
  }),
  title: ({ operation, prompt = '', agent = 'general', id = '' }) =>
    operation === 'launch'
      ? `Delegate (${agent}): ${oneLine(prompt, 60)}`
      : `Delegated agents: ${operation} ${id}`,
  effects: ({ operation, agent = 'general' }) =>
    operation === 'launch' ? [{ kind: 'agent', name: agent, web: false }] : [],
  preview: async ({ prompt = '' }) => ({ body: prompt, language: 'markdown' }),
  editable: 'prompt',
  async run({ operation, prompt, agent = 'general', id }, context) {
    const subagents = subagentsOf(context);
    if (operation === 'launch') {
      if (!prompt?.trim()) throw new KiwiError('launch needs a prompt.');
      const launched = subagents.launch({ prompt, agent, web: false });
      return {
        text: `Started agent ${launched}. You will be told when it ends.`,
        summary: `agent ${launched}`,
      };
    }
    if (operation !== 'cancel') return { text: subagents.describe(operation === 'list' ? undefined : id) };
    if (id === undefined) throw new KiwiError('cancel needs an id. The operation "list" shows them.');
    await subagents.cancel(id);
    return { text: subagents.describe(id) };
  },
});
