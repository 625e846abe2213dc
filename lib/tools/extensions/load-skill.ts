import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { wrapLongLines } from '../../base/text/runs.ts';
import { leftToModel, notTrusted, render } from '../../skills/render.ts';
import { defineTool } from '../tool.ts';

export const loadSkill = defineTool({
  name: 'load_skill',
  description: "Load a listed skill's instructions before doing a task that it covers.",
  schema: z.object({ name: z.string(), args: z.optional(z.string()) }),
  resultLimit: 100_000,
  schedule: () => 'parallel',
  title: ({ name }) => `Load the skill ${oneLine(name)}`,
  effects: () => [],
  async run({ name, args = '' }, { skills, judge, dirs, settings, subagents }) {
    const skill = skills.load(name.replace(/^\//, ''), 'model');
    const { decision, reason } = judge({ kind: 'read', path: skill.path });
    if (decision === 'deny') throw new KiwiError(`The skill ${skill.name} may not be read. ${reason}.`);
    const { values, hooks, commands } = skills.inForce(skill);
    // The model is chosen when the user starts a skill, and not in the middle of its own work.
    settings.addForTurn({
      values: new Map([...values].filter(([key]) => key.startsWith('permissions.'))),
      hooks,
    });
    const command = commands === 'off' ? notTrusted : leftToModel;
    const { text } = render(skill, { args, project: dirs.project, command });
    const fork = skill.agent && subagents ? `Give this to task, with the agent ${skill.agent}:\n\n` : '';
    return { text: wrapLongLines(fork + text) };
  },
});
