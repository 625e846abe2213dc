import type { SlashCommand } from './command.ts';

export const changeCommands: SlashCommand[] = [
  {
    name: 'diff',
    summary: 'Review what this conversation has changed; a rejected hunk is reverted',
    needsIdle: () => true,
    run: async (_, context) => (await import('./changes/diff.ts')).reviewChanges(context),
  },
  {
    name: 'rewind',
    usage: '[N] [files|chat|both]',
    summary: "Go back N turns: undo Kiwi's changes to files, the chat, or both",
    needsIdle: () => true,
    complete: (words) => (words.every((word) => /^\d+$/.test(word)) ? ['files', 'chat', 'both'] : []),
    run: async (args, context) => (await import('./changes/rewind.ts')).rewind(args, context),
  },
];
