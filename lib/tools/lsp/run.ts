import { KiwiError } from '../../base/errors.ts';
import { WorkspaceView } from '../../workspace/view.ts';
import { NeedsEarlierCalls, type ToolContext, type ToolOutput } from '../tool.ts';
import { codeAction } from './actions.ts';
import { diagnostics } from './diagnostics.ts';
import type { Input } from './input.ts';
import type { Inquiry } from './inquiry.ts';
import { calls, hover, locations } from './navigate.ts';
import { rename, renameFile } from './rename.ts';
import { documentSymbols, workspaceSymbols } from './symbols.ts';

const OPERATIONS: Record<Input['operation'], (inquiry: Inquiry) => Promise<ToolOutput>> = {
  definition: (inquiry) => locations(inquiry, 'definition'),
  references: (inquiry) => locations(inquiry, 'references'),
  implementation: (inquiry) => locations(inquiry, 'implementation'),
  type_definition: (inquiry) => locations(inquiry, 'typeDefinition'),
  hover,
  diagnostics,
  document_symbols: documentSymbols,
  workspace_symbols: workspaceSymbols,
  incoming_calls: (inquiry) => calls(inquiry, 'incoming'),
  outgoing_calls: (inquiry) => calls(inquiry, 'outgoing'),
  rename,
  rename_file: renameFile,
  code_action: codeAction,
};

/** In a larger project, looking at every file before each call would cost more than it is worth. */
const MAX_FOLLOWED_FILES = 20_000;

export async function runOperation(input: Input, context: ToolContext): Promise<ToolOutput> {
  const { dirs, signal } = context;
  // These paths only go to the servers, which must know the files that the model may not read too.
  const everything = new WorkspaceView(context.workspace.source, dirs, () => true);
  const [language, { paths, cut }] = await Promise.all([
    context.language(),
    everything.files(dirs.project, { limit: MAX_FOLLOWED_FILES, signal }),
  ]);
  if (!cut) language.followDisk(paths);

  const notes = new Set<string>();
  const timeoutMs = context.settings.current.lsp.timeout * 1000;
  const isFirst = context.draft.changes().length === 0;
  const output = await language
    .session({ timeoutMs, signal }, (session) =>
      OPERATIONS[input.operation]({ input, context, language, session, projectFiles: paths, notes }),
    )
    .catch((error: unknown) => {
      // It may name what an earlier refactoring has yet to bring about.
      throw error instanceof KiwiError && !isFirst && !signal.aborted ? new NeedsEarlierCalls() : error;
    });
  return { ...output, text: [output.text, ...notes].join('\n') };
}
