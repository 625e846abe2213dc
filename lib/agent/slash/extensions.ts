import type { SlashCommand } from './command.ts';

export const extensionCommands: SlashCommand[] = [];

/** One command per invocable skill. */
export declare function skillCommands(skills: import('../../extensions/skills.ts').Skills): SlashCommand[];
