import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { shellWord } from '../../base/text/shell.ts';
import type { Effect } from '../../policy/effects.ts';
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
    worktree: described(
      z.optional(z.string()),
      'For launch: a new branch name. It works in a git worktree, apart from these files, until the user runs /merge',
    ),
    id: described(z.optional(z.coerce.number()), 'For status and cancel'),
  }),
  title: ({ operation, prompt = '', agent = 'general', id = '', worktree }) =>
    operation === 'launch'
      ? `Delegate (${agent}${worktree ? `, in the worktree ${worktree}` : ''}): ${oneLine(prompt, 60)}`
      : `Delegated agents: ${operation} ${id}`,
  effects: ({ operation, agent = 'general', worktree }) => {
    if (operation !== 'launch') return [];
    const start: Effect = { kind: 'agent', name: agent, web: false };
    return worktree ? [start, { kind: 'command', command: `git branch ${shellWord(worktree)}` }] : [start];
  },
  preview: async ({ prompt = '' }) => ({ body: prompt, language: 'markdown' }),
  editable: 'prompt',
  async run({ operation, prompt, agent = 'general', id, worktree: name }, context) {
    const subagents = subagentsOf(context);
    if (operation === 'launch') {
      if (!prompt?.trim()) throw new KiwiError('launch needs a prompt.');
      const dirs =
        name && (await (await import('../../worktrees/git.ts')).addWorktree(context.dirs, name, true));
      const launched = subagents.launch({
        prompt,
        agent,
        web: false,
        ...(name && dirs && { worktree: { name, dirs } }),
      });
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
