import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { defineTool, described, type Subagents, type ToolContext } from '../tool.ts';

export function subagentsOf({ subagents }: ToolContext): Subagents {
  if (!subagents) throw new KiwiError('A subagent cannot start another. Do the work yourself.');
  return subagents;
}

export const task = defineTool({
  name: 'task',
  aliases: ['subagent', 'use_subagent'],
  description:
    'Run a subagent and get its report. It sees only this prompt. For broad searches or independent work; calls in one step run at once.',
  schema: z.object({
    prompt: z.string().check(z.trim(), z.minLength(1)),
    agent: described(z.optional(z.string()), 'explore (read-only), general (default) or a named agent'),
    web: described(z.optional(z.boolean()), 'explore needs the web'),
  }),
  schedule: () => 'parallel',
  title: ({ prompt, agent = 'general' }) => `Task (${agent}): ${oneLine(prompt, 60)}`,
  effects: ({ agent = 'general', web = false }) => [{ kind: 'agent', name: agent, web }],
  preview: async ({ prompt }) => ({ body: prompt, language: 'markdown' }),
  editable: 'prompt',
  async run({ prompt, agent = 'general', web = false }, context) {
    return { text: await subagentsOf(context).run({ prompt, agent, web }, context.report) };
  },
});
