import type { SlashCommand } from './command.ts';

export const settingsCommands: SlashCommand[] = [];
