import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { pathNamedBy } from '../../knowledge/value.ts';
import { defineTool, described } from '../tool.ts';

export const knowledge = defineTool({
  name: 'knowledge',
  description:
    'Keep notes, files and folders across conversations, and search them by relevance. update reads changed files again; show lists the entries.',
  deferred: true,
  schema: z.object({
    command: z.enum(['add', 'search', 'show', 'update', 'remove', 'clear']),
    name: z.optional(described(z.string(), 'One entry. Without it, search, show and update cover all')),
    value: z.optional(described(z.string(), 'To add: a note, or the path of a file or folder')),
    query: z.optional(z.string()),
  }),
  schedule: ({ command }) => (command === 'search' || command === 'show' ? 'parallel' : 'serial'),
  title: ({ command, name, value, query }) =>
    oneLine(`Knowledge: ${command} ${query ?? value ?? name ?? ''}`),
  effects({ command, name, value }, dirs) {
    if (command === 'clear') return [{ kind: 'personal', what: 'removing all knowledge' }];
    if (command === 'remove')
      return [{ kind: 'personal', what: `removing "${oneLine(name || value || '')}" from knowledge` }];
    const path = command === 'add' && value && pathNamedBy(value, dirs);
    return path ? [{ kind: 'read', path, search: true }] : [];
  },
  async run({ command, name, value, query }, { dirs, settings, signal, view, report }) {
    const commands = await import('../../knowledge/commands.ts');
    const context = { dirs, settings: settings.current, signal, view, progress: report };
    const needed = (text: string | undefined, field: string): string => {
      if (!text?.trim()) throw new KiwiError(`${command} needs \`${field}\`.`);
      return text;
    };
    const done = (text: string): { text: string; summary: string } => ({ text, summary: oneLine(text, 60) });
    switch (command) {
      case 'add':
        return done(await commands.add(needed(value, 'value'), name, context));
      case 'update':
        return done(await commands.update(name || value, context, name && value));
      case 'show':
        return { text: commands.show(name, dirs) };
      case 'remove':
        return done(commands.remove(needed(name || value, 'name'), dirs));
      case 'clear':
        return done(commands.clear());
      case 'search': {
        const { hits, remarks } = await commands.search(needed(query, 'query'), name, context);
        const parts = [...hits.map(({ passage }) => passage), ...remarks];
        return { text: parts.join('\n\n'), summary: count(hits.length, 'passage') };
      }
    }
  },
});
