import * as z from 'zod/mini';
import { absolutePath } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Effect } from '../../policy/effects.ts';
import { labelOf, systemText } from '../files/path-input.ts';
import { defineTool, described } from '../tool.ts';

const schema = z.object({
  operation: z.enum(['symbols', 'search', 'rewrite']),
  query: z.optional(described(z.string(), 'symbols: part of a name. Without it, all symbols')),
  pattern: z.optional(
    described(
      systemText,
      'search, rewrite: one whole piece of code. $A stands for one node, $$$A for any number',
    ),
  ),
  replacement: z.optional(described(systemText, "rewrite: the new code, using the pattern's $A and $$$A")),
  language: z.optional(
    described(z.string(), 'Such as typescript or python. By default, each file by its extension'),
  ),
  path: z.optional(described(systemText, 'File or folder')),
});

export type CodeInput = z.infer<typeof schema>;

export const code = defineTool({
  name: 'code',
  deferred: true,
  description:
    'List symbols, or search and rewrite code by its syntax (ast-grep), with no language server. Example: pattern "log($$$ARGS)", replacement "debug($$$ARGS)". Comments and strings never match. To rename a symbol, prefer lsp.',
  schema,
  schedule: ({ operation }) => (operation === 'rewrite' ? 'batch' : 'parallel'),
  title({ operation, query, pattern, path }, dirs) {
    const verb = { symbols: 'Symbols', search: 'Search code for', rewrite: 'Rewrite' }[operation];
    const subject = oneLine((operation === 'symbols' ? query : pattern) ?? '');
    return [verb, subject, path && `in ${labelOf(dirs, path)}`].filter(Boolean).join(' ');
  },
  effects({ operation, path: typed = '.' }, dirs) {
    const path = absolutePath(dirs, typed);
    const search: Effect = { kind: 'read', path, search: true };
    return operation === 'rewrite' ? [search, { kind: 'write', path }] : [search];
  },
  async run(input, context) {
    if (input.operation === 'symbols') return (await import('./symbols.ts')).listSymbols(input, context);
    return (await import('./patterns.ts'))[input.operation](input, context);
  },
});
