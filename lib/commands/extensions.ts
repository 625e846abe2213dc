import { oneLine } from '../base/text/clip.ts';
import { type Skills, skillInstructions } from '../skills/skills.ts';
import type { SlashCommand } from './command.ts';
import { mcpCommand } from './extensions/mcp.ts';
import { memoryCommand, todoCommand } from './extensions/planning.ts';
import { skillCommand } from './extensions/skill.ts';

export const extensionCommands: SlashCommand[] = [skillCommand, mcpCommand, todoCommand, memoryCommand];

/** One command per invocable skill. */
export function skillCommands(skills: Skills): SlashCommand[] {
  return skills.all
    .filter((skill) => skill.invocable)
    .map(({ name, description }) => ({
      name,
      isSkill: true,
      usage: '[TEXT]',
      summary: oneLine(description, 120),
      run(args, context) {
        const skill = skills.load(name);
        const request = skill.body.includes('$ARGUMENTS') ? '' : args;
        const instructions = `<skill name="${name}">\n${skillInstructions(skill, args)}\n</skill>`;
        context.prompt(
          `Follow the ${name} skill, which is loaded here.\n\n${instructions}\n\n${request}`.trim(),
        );
      },
    }));
}
