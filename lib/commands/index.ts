import { unlessAborted } from '../base/abort.ts';
import { oneLine } from '../base/text/clip.ts';
import type { Conversation } from '../core/conversation.ts';
import { changeCommands } from './changes.ts';
import { chat, clear, resume } from './chat.ts';
import type { SlashCommand } from './command.ts';
import { compactCommand, contextCommand, cost, help } from './conversation.ts';
import { copy } from './copy.ts';
import { each } from './each.ts';
import { mcpCommand } from './extensions/mcp.ts';
import { awaitPrompts, promptCommands } from './extensions/mcp-prompts.ts';
import { memoryCommand, todoCommand } from './extensions/planning.ts';
import { skillCommands } from './extensions/run-skill.ts';
import { skillCommand } from './extensions/skill.ts';
import { fork } from './fork.ts';
import { jobsCommand } from './jobs.ts';
import { knowledgeCommand } from './knowledge.ts';
import { lifetimeCommands } from './lifetime.ts';
import { open } from './open.ts';
import { configCommand } from './settings.ts';
import { agent, mode, model, tools } from './switches.ts';
import { trustCommand } from './trust.ts';
import { worktreeCommands } from './worktrees.ts';

export const builtInCommands: SlashCommand[] = [
  help,
  mode,
  model,
  agent,
  tools,
  configCommand,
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
  jobsCommand,
  skillCommand,
  mcpCommand,
  todoCommand,
  memoryCommand,
  knowledgeCommand,
  ...lifetimeCommands,
];

/** An outside agent's. One whose name is taken goes by `/claude:name`. */
function backendCommands({ backend, project }: Conversation, others: SlashCommand[]): SlashCommand[] {
  const typeable = (backend.commands ?? []).filter(({ name }) => /^[\w:.-]+$/.test(name));
  return typeable.map(({ name, summary, usage }) => ({
    name: others.some((other) => other.name === name) ? `${project.settings.agent?.name}:${name}` : name,
    summary: oneLine(summary, 100),
    usage,
    isSkill: true,
    run: (args, { prompt }) => prompt(`/${name} ${args}`.trim(), { isOwnCommand: true }),
  }));
}

/** A skill cannot take a built-in command's name. */
export function slashCommands(conversation: Conversation): SlashCommand[] {
  const { skills, mcp } = conversation.project;
  const isTaken = (name: string): boolean => builtInCommands.some((command) => command.name === name);
  const own = [...builtInCommands, ...skillCommands(skills, isTaken), ...promptCommands(mcp)];
  return [...own, ...backendCommands(conversation, own)];
}

/** Waits for the MCP server or the outside agent that a command of this name may belong to. */
export async function awaitOwner(
  { backend, project }: Conversation,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  if (name.includes(':')) await awaitPrompts(project.mcp, name, signal);
  if (backend.start) await unlessAborted(backend.start(), signal);
}
