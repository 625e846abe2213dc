import { KiwiError } from '../../lib/base/errors.ts';
import { SettingsStore } from '../../lib/config/settings.ts';
import { findBuiltInTool } from '../../lib/tools/index.ts';
import type { ToolContext, ToolOutput } from '../../lib/tools/tool.ts';
import { Checkpoints } from '../../lib/workspace/checkpoints.ts';
import { type CommitOptions, commitChanges } from '../../lib/workspace/commit.ts';
import { disk } from '../../lib/workspace/disk.ts';
import { Draft } from '../../lib/workspace/draft.ts';
import { SeenFiles } from '../../lib/workspace/seen.ts';
import { WorkspaceView } from '../../lib/workspace/view.ts';
import type { Workspace } from '../../lib/workspace/workspace.ts';
import type { Scratch } from './scratch.ts';

/** The real file tools and the real road against any workspace, with no gate, model or approval. */
export function road(box: Scratch, workspace: Workspace = disk, overrides: Partial<CommitOptions> = {}) {
  const options: CommitOptions = {
    workspace: () => workspace,
    dirs: box.dirs,
    checkpoints: new Checkpoints('test'),
    turn: 1,
    seen: new SeenFiles(),
    save: 'clean',
    diagnosticsTimeoutMs: 0,
    signal: new AbortController().signal,
    ...overrides,
  };
  const run = (draft: Draft, name: string, input: unknown) => {
    const tool = findBuiltInTool(name);
    if (!tool) throw new Error(`No tool is called ${name}.`);
    const view = new WorkspaceView(workspace, box.dirs, () => true);
    const settings = new SettingsStore(box.dirs);
    const context = { ...options, settings, workspace: view, draft, confinement: {} };
    return tool.run(tool.schema.parse(input), context as unknown as ToolContext);
  };
  const commit = (draft: Draft) => commitChanges(draft.changes(), { ...options, mayRead: () => true });
  return {
    /** Change `turn` here between calls. */
    options,
    commit,
    /** Runs calls against one draft, and leaves it for `commit`. */
    async stage(...calls: [name: string, input: unknown][]) {
      const draft = new Draft(workspace);
      for (const [name, input] of calls) await run(draft, name, input);
      return draft;
    },
    /** Runs one call to its end. `text` has the notes and diagnostics that the model would get. */
    async call(name: string, input: unknown): Promise<ToolOutput> {
      try {
        const draft = new Draft(workspace);
        const output = await run(draft, name, input);
        if (draft.changes().length === 0) return output;
        const { files, diagnostics } = await commit(draft);
        const notes = [...files.values()].flatMap((file) => file.notes);
        return { ...output, text: [output.text, ...notes, diagnostics].filter(Boolean).join('\n') };
      } catch (error) {
        if (error instanceof KiwiError) return { text: error.message, isError: true };
        throw error;
      }
    },
  };
}
