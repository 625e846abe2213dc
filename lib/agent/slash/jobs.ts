import type { SlashCommand } from './command.ts';

export const jobCommands: SlashCommand[] = [];
