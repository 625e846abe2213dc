import * as z from 'zod/mini';
import { describeSelection } from '../agent/context/selection.ts';
import { KiwiError } from '../base/errors.ts';
import { displayPath } from '../base/project-dirs.ts';
import { defineTool } from '../tools/tool.ts';

/** Kiwi's own agent hears of these with each prompt. One whose prompts Kiwi never sees has to ask. */
export const editorState = defineTool({
  name: 'editor_state',
  groups: ['read'],
  description:
    "What the user is looking at in Neovim: the cursor's file and line, the last selection, and the open files.",
  schema: z.object({}),
  title: () => 'Look at the editor',
  effects: (_, dirs) => [{ kind: 'read', path: dirs.project, search: true }],
  async run(_, context) {
    const { dirs, workspace } = context;
    const { editor } = workspace.source;
    if (!editor) throw new KiwiError('No Neovim is open in this project. The other tools work on the disk.');
    const [cursor, selection, buffers, unsaved] = await Promise.all([
      editor.cursor(),
      editor.selection(),
      editor.buffers(),
      workspace.source.unsaved(),
    ]);
    const mayTell = (path: string): boolean => context.judge({ kind: 'read', path }).decision === 'allow';
    const name = (path: string): string => displayPath(dirs, path);
    const files = buffers
      .filter(mayTell)
      .map((path) => name(path) + (unsaved.some((each) => each.path === path) ? ' (unsaved)' : ''));
    const lines = [
      `Cursor: ${cursor && mayTell(cursor.path) ? `${name(cursor.path)}:${cursor.line}` : 'in no file that you can read'}`,
      `Open files: ${files.join(', ') || 'none'}`,
      selection?.path && mayTell(selection.path)
        ? `Last selection: ${name(selection.path)}:${selection.startLine}-${selection.endLine}\n${await describeSelection(selection, context)}`
        : 'Last selection: none in a file that you can read',
    ];
    return { text: lines.join('\n') };
  },
});
