// What happens when the user starts a skill: its commands run, and the files that it mentions are read.
import type { SkillUse } from '../../core/backend.ts';
import { builtInTool } from '../../tools/index.ts';
import type { Attachment } from './editor-mentions.ts';

export interface SkillCall extends Attachment {
  /** What spares it the question, where no rule denies it or asks. */
  allowedBy?: string;
}

/** Each passes the gate, so deny rules and the mode bind a skill as they bind the model. */
export function commandAttachments({ name, commands }: SkillUse): SkillCall[] {
  return commands.map(({ line, isAllowed }) => ({
    tool: builtInTool('bash'),
    input: { command: line },
    ...(isAllowed && { allowedBy: `the skill ${name}` }),
  }));
}

export function forkAttachment(
  { agent, prompt }: NonNullable<SkillUse['fork']>,
  outputs: string[],
): Attachment {
  // Claude Code's Plan agent only looks, as Explore does.
  const own = /^(explore|plan)$/i.test(agent) ? 'explore' : agent.replace(/^general-purpose$/, 'general');
  return { tool: builtInTool('task'), input: { agent: own, prompt: [prompt, ...outputs].join('\n\n') } };
}
