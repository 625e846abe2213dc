import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Effect } from '../../policy/effects.ts';
import { defineTool } from '../tool.ts';
import { changesFiles, destination, type Input, schema } from './input.ts';

const TITLES: Record<Input['operation'], string> = {
  definition: 'Definition of',
  references: 'References to',
  hover: 'Describe',
  diagnostics: 'Diagnose',
  implementation: 'Implementations of',
  type_definition: 'Type of',
  document_symbols: 'Outline',
  workspace_symbols: 'Find symbol',
  incoming_calls: 'Calls to',
  outgoing_calls: 'Calls from',
  rename: 'Rename',
  rename_file: 'Move',
  code_action: 'Code action',
};

export const lsp = defineTool({
  name: 'lsp',
  groups: ['code'],
  description:
    'Ask the language server; more exact than grep. Name a place by path, line and symbol. ' +
    'rename and rename_file take new_name and update every use. ' +
    'code_action lists fixes at a line; action applies one by title.',
  schema,
  unlisted: ['character'],
  schedule: (input) => (changesFiles(input) ? 'series' : 'parallel'),
  title({ operation, path, line, symbol, query, new_name, action }, dirs) {
    const file = path && displayPath(dirs, absolutePath(dirs, path)) + (line ? `:${line}` : '');
    const subject = action ?? symbol ?? query;
    const to = new_name && `to ${new_name}`;
    const words = [TITLES[operation], ...(subject ? [subject, to, file && `in ${file}`] : [file, to])];
    return oneLine(words.filter(Boolean).join(' '), 160);
  },
  effects(input, dirs) {
    if (!input.path) return [{ kind: 'read', path: dirs.project, search: true }];
    const path = absolutePath(dirs, input.path);
    const effects: Effect[] = [{ kind: 'read', path }];
    if (changesFiles(input)) effects.push({ kind: 'write', path });
    if (input.operation === 'rename_file' && input.new_name) {
      effects.push({ kind: 'write', path: destination(dirs, path, input.new_name) });
    }
    return effects;
  },
  run: async (input, context) => (await import('./run.ts')).runOperation(input, context),
});
