import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { wrapLongLines } from '../../base/text/runs.ts';
import { skillInstructions } from '../../skills/skills.ts';
import { defineTool } from '../tool.ts';

export const loadSkill = defineTool({
  name: 'load_skill',
  description: "Load a listed skill's instructions before doing a task that it covers.",
  schema: z.object({ name: z.string() }),
  resultLimit: 100_000,
  schedule: () => 'parallel',
  title: ({ name }) => `Load the skill ${oneLine(name)}`,
  effects: () => [],
  async run({ name }, { skills, judge }) {
    const skill = skills.load(name.replace(/^\//, ''));
    const { decision, reason } = judge({ kind: 'read', path: skill.path });
    if (decision === 'deny') throw new KiwiError(`The skill ${skill.name} may not be read. ${reason}.`);
    return { text: wrapLongLines(skillInstructions(skill)) };
  },
});
