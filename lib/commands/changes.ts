import type { SlashCommand } from './command.ts';

export const changeCommands: SlashCommand[] = [
  {
    name: 'diff',
    usage: '[last]',
    complete: (words) => (words.length > 0 ? [] : ['last']),
    summary: 'Review what this conversation, or its last turn, has changed; a rejected hunk is reverted',
    needsIdle: () => true,
    run: async (args, context) => (await import('./changes/diff.ts')).reviewChanges(args, context),
  },
  {
    name: 'rewind',
    usage: '[N[.STEP]] [files|chat|both]',
    summary: 'Go back N turns, or to a step in one: undo the changes to files, the chat, or both',
    needsIdle: () => true,
    complete: (words) => (words.every((word) => /^\d+$/.test(word)) ? ['files', 'chat', 'both'] : []),
    run: async (args, context) => (await import('./changes/rewind.ts')).rewind(args, context),
  },
  {
    name: 'redo',
    summary: 'Take back the last rewind',
    needsIdle: () => true,
    run: async (_, context) => (await import('./changes/redo.ts')).redo(context),
  },
  {
    name: 'why',
    usage: 'PATH:LINE',
    summary: 'Show the prompt and step that wrote a line, and offer to undo that step',
    needsIdle: () => true,
    run: async (args, context) => (await import('./changes/why.ts')).why(args, context),
  },
];
