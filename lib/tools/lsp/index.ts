import { absolutePath, displayPath } from '../../place.ts';
import type { Effect } from '../../policy/effects.ts';
import { oneLine } from '../../text/clip.ts';
import { defineTool, type Tool } from '../tool.ts';
import { changesFiles, destination, schema } from './input.ts';

const lsp = defineTool({
  name: 'lsp',
  groups: ['code'],
  description:
    'Ask the language server; more exact than grep. Name a place by path, line and symbol. ' +
    'rename and rename_file take new_name and update every use. ' +
    'code_action lists fixes at a line; action applies one by title.',
  schema,
  schedule: (input) => (changesFiles(input) ? 'serial' : 'parallel'),
  title({ operation, path, line, symbol, query, new_name, action }, place) {
    const name = operation.charAt(0).toUpperCase() + operation.slice(1).replace('_', ' ');
    const file = path && displayPath(place, absolutePath(place, path)) + (line ? `:${line}` : '');
    const subject = action ?? symbol ?? query;
    const words = [name, subject, subject && file && 'in', file, new_name && `to ${new_name}`];
    return oneLine(words.filter(Boolean).join(' '), 160);
  },
  effects(input, place) {
    if (!input.path) return [{ kind: 'read', path: place.project, search: true }];
    const path = absolutePath(place, input.path);
    const effects: Effect[] = [{ kind: 'read', path }];
    if (changesFiles(input)) effects.push({ kind: 'write', path });
    if (input.operation === 'rename_file' && input.new_name) {
      effects.push({ kind: 'write', path: destination(place, path, input.new_name) });
    }
    return effects;
  },
  run: async (input, context) => (await import('./run.ts')).runOperation(input, context),
});

export const lspTools: Tool[] = [lsp];
