import type { SlashCommand } from './command.ts';

export const changeCommands: SlashCommand[] = [];
