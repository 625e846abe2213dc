// Skills and command files, as slash commands.
import { displayPath } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import type { SkillUse } from '../../core/backend.ts';
import { askForTrust } from '../../core/trust.ts';
import { notTrusted, render } from '../../skills/render.ts';
import type { Skills } from '../../skills/skills.ts';
import type { CommandContext, SlashCommand } from '../command.ts';

async function run(name: string, args: string, context: CommandContext): Promise<void> {
  const { skills, conversation, dirs } = context;
  const skill = skills.load(name, 'command');
  if (skill.source === 'project' && skills.inForce(skill).off && context.ask.available)
    await askForTrust(conversation, context.signal, true);
  const { off, commands, ...setUp } = skills.inForce(skill);
  if (off) conversation.warn(`Part of ${displayPath(dirs, skill.path)} ${off}.`);

  const use: SkillUse = { name, setUp, body: skill.body, commands: [] };
  const { text, rest } = render(skill, {
    args,
    project: dirs.project,
    session: conversation.id,
    command(line, isAsWritten) {
      if (commands === 'off') return notTrusted(line);
      use.commands.push({ line, isAllowed: commands === 'allowed' && isAsWritten });
      return `[the output of ${inlineCode(oneLine(line))} is attached below]`;
    },
  });
  const prompt =
    `Follow the ${name} skill, which is loaded here.\n\n<skill name="${name}">\n${text}\n</skill>\n\n${rest}`.trim();
  if (!skill.agent) return context.prompt(prompt, { skill: use });
  const handover = `The user ran /${name} ${args}`.trim();
  context.prompt(`${handover}\n\nA subagent has done that work, and its report follows. Pass it on.`, {
    skill: { ...use, fork: { agent: skill.agent, prompt } },
  });
}

/** One for each skill that the user may start. A name that `isTaken` becomes skill:NAME. */
export function skillCommands(skills: Skills, isTaken: (name: string) => boolean): SlashCommand[] {
  return skills.all
    .filter((skill) => skill.invocable)
    .map(({ name, description, usage }) => ({
      name: isTaken(name) ? `skill:${name}` : name,
      isSkill: true,
      usage,
      summary: oneLine(description, 120),
      run: (args, context) => run(name, args, context),
    }));
}
