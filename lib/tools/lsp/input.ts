import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { absolutePath, type ProjectDirs } from '../../base/project-dirs.ts';

export const schema = z.object({
  operation: z.enum([
    'definition',
    'references',
    'hover',
    'diagnostics',
    'implementation',
    'type_definition',
    'document_symbols',
    'workspace_symbols',
    'incoming_calls',
    'outgoing_calls',
    'rename',
    'rename_file',
    'code_action',
  ]),
  path: z.optional(z.string()),
  line: z.optional(z.int()),
  character: z.optional(z.int()),
  symbol: z.optional(z.string()),
  query: z.optional(z.string()),
  new_name: z.optional(z.string()),
  action: z.optional(z.string()),
  hints: z.optional(z.boolean()),
});

export type Input = z.infer<typeof schema>;

/** Without `action`, code_action only lists. */
export function changesFiles({ operation, action }: Input): boolean {
  return (
    operation === 'rename' || operation === 'rename_file' || (operation === 'code_action' && Boolean(action))
  );
}

/** Where rename_file moves `path`. A bare name stays in the same folder. */
export function destination(dirs: ProjectDirs, path: string, newName: string): string {
  return newName.includes('/') ? absolutePath(dirs, newName) : join(dirname(path), newName);
}
