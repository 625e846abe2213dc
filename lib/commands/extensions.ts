import type { SlashCommand } from './command.ts';
import { mcpCommand } from './extensions/mcp.ts';
import { memoryCommand, todoCommand } from './extensions/planning.ts';
import { skillCommand } from './extensions/skill.ts';

export const extensionCommands: SlashCommand[] = [skillCommand, mcpCommand, todoCommand, memoryCommand];
