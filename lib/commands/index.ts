import type { Services } from '../tools/tool.ts';
import { changeCommands } from './changes.ts';
import { chat, clear, resume } from './chat.ts';
import type { SlashCommand } from './command.ts';
import { compactCommand, contextCommand, cost, help } from './conversation.ts';
import { copy } from './copy.ts';
import { each } from './each.ts';
import { promptCommands } from './extensions/mcp-prompts.ts';
import { skillCommands } from './extensions/run-skill.ts';
import { extensionCommands } from './extensions.ts';
import { fork } from './fork.ts';
import { jobCommands } from './jobs.ts';
import { knowledgeCommands } from './knowledge.ts';
import { lifetimeCommands } from './lifetime.ts';
import { open } from './open.ts';
import { settingsCommands } from './settings.ts';
import { agent, mode, model, tools } from './switches.ts';
import { trustCommand } from './trust.ts';
import { worktreeCommands } from './worktrees.ts';

export const builtInCommands: SlashCommand[] = [
  help,
  mode,
  model,
  agent,
  tools,
  ...settingsCommands,
  chat,
  clear,
  resume,
  copy,
  fork,
  ...worktreeCommands,
  compactCommand,
  cost,
  contextCommand,
  trustCommand,
  ...changeCommands,
  each,
  open,
  ...jobCommands,
  ...extensionCommands,
  ...knowledgeCommands,
  ...lifetimeCommands,
];

/** A skill cannot take a built-in command's name. */
export function slashCommands({ skills, mcp }: Pick<Services, 'skills' | 'mcp'>): SlashCommand[] {
  const isTaken = (name: string): boolean => builtInCommands.some((command) => command.name === name);
  return [...builtInCommands, ...skillCommands(skills, isTaken), ...promptCommands(mcp)];
}
