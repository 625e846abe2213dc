import type { SlashCommand } from './command.ts';

export const knowledgeCommands: SlashCommand[] = [];
