// The mentions that name something other than a path. Each is a small tool, so that it passes the gate.

import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import type { Project } from '../../core/project.ts';
import type { Selection } from '../../protocol/messages.ts';
import { workingTreeDiff } from '../../tools/shell/git-diff.ts';
import type { Tool, ToolContext } from '../../tools/tool.ts';
import type { Editor } from '../../workspace/workspace.ts';
import { describeSelection } from './selection.ts';

/** A call to make on the user's behalf. */
export interface Attachment {
  tool: Tool;
  input: unknown;
}

export type ReadFile = (path: string) => Attachment;

interface Mention {
  detail: string;
  attachments(
    project: Project,
    readFile: ReadFile,
    signal: AbortSignal,
  ): Promise<Attachment[]> | Attachment[];
}

function attachment(
  title: string,
  text: (context: ToolContext) => Promise<string>,
  path?: string,
): Attachment {
  const tool: Tool = {
    name: 'mention',
    groups: ['read'],
    description: title,
    schema: z.object({}),
    resultLimit: 100_000,
    title: () => title,
    effects: () => (path ? [{ kind: 'read', path }] : []),
    preview: async () => ({ body: path ?? title }),
    run: async (_input, context) => ({ text: await text(context) }),
  };
  return { tool, input: {} };
}

function editorOf(project: Project): Editor {
  const { editor } = project.workspace;
  if (!editor) throw new KiwiError('no Neovim is connected');
  return editor;
}

export function selectionAttachment(selection: Selection, dirs: ProjectDirs, what = 'Selection'): Attachment {
  const { path, startLine, endLine } = selection;
  const name = path ? displayPath(dirs, path) : 'an unnamed buffer';
  return attachment(
    `${what} ${name}:${startLine}-${endLine}`,
    (context) => describeSelection(selection, context),
    path,
  );
}

function list<T extends { path: string; line: number }>(
  title: string,
  entries: T[],
  text: (entry: T) => string,
): Attachment[] {
  const lines = async ({ workspace, dirs }: ToolContext): Promise<string> =>
    workspace
      .keepVisible(entries)
      .map((entry) => `${displayPath(dirs, entry.path)}:${entry.line}: ${text(entry)}`)
      .join('\n') || 'None.';
  return [attachment(title, lines)];
}

function diagnosticsMention(detail: string, hints: boolean): Mention {
  return {
    detail,
    attachments: async (project) =>
      list(
        'Diagnostics',
        (await editorOf(project).diagnostics()).filter(({ severity }) => hints || severity !== 'hint'),
        ({ severity, message }) => `${severity}: ${message}`,
      ),
  };
}

export const NAMED_MENTIONS: Record<string, Mention> = {
  buffer: {
    detail: 'the current file',
    async attachments(project, readFile) {
      const cursor = await editorOf(project).cursor();
      if (!cursor) throw new KiwiError('no file is open');
      return [readFile(cursor.path)];
    },
  },
  buffers: {
    detail: 'every listed file',
    attachments: async (project, readFile) => (await editorOf(project).buffers()).map(readFile),
  },
  selection: {
    detail: 'the last visual selection',
    async attachments(project) {
      const selection = await editorOf(project).selection();
      if (!selection) throw new KiwiError('nothing has been selected');
      return [selectionAttachment(selection, project.dirs)];
    },
  },
  function: {
    detail: 'the function at the cursor',
    async attachments(project, _readFile, signal) {
      const lines = await editorOf(project).enclosingFunction(signal);
      if (!lines) throw new KiwiError('the cursor is in no function');
      return [selectionAttachment(lines, project.dirs, 'Function')];
    },
  },
  terminal: {
    detail: "the output of Neovim's terminal",
    async attachments(project) {
      const text = await editorOf(project).terminal();
      if (text === undefined) throw new KiwiError('Neovim has no terminal open');
      return [attachment("Output of Neovim's terminal", async () => text)];
    },
  },
  diagnostics: diagnosticsMention("the editor's diagnostics, without hints", false),
  'diagnostics:all': diagnosticsMention("the editor's diagnostics, with hints", true),
  quickfix: {
    detail: 'the quickfix list',
    attachments: async (project) =>
      list('Quickfix list', await editorOf(project).quickfix(), ({ text }) => text),
  },
  diff: {
    detail: 'uncommitted changes',
    attachments: () => [
      attachment(
        'Uncommitted changes',
        async ({ dirs, workspace, signal }) => (await workingTreeDiff(dirs, workspace, signal)) || 'None.',
      ),
    ],
  },
  pane: {
    detail: "the neighbouring shell's output",
    attachments: (project) => [
      attachment('Output of the neighbouring shell', () => project.options.paneOutput()),
    ],
  },
};
