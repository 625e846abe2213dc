import * as z from 'zod/mini';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import { type FilePatch, parsePatch, sideOf } from '../../dialects/patch.ts';
import type { Effect } from '../../policy/effects.ts';
import { notFound } from '../files/missing.ts';
import { systemText } from '../files/path-input.ts';
import { stageWhole } from '../files/write-file.ts';
import { defineTool, type ToolContext } from '../tool.ts';
import { applyHunks } from './hunks.ts';

const schema = z.object({ input: z.string(), cwd: z.optional(systemText) });

/** With absolute paths. */
function filesOf({ input, cwd = '.' }: z.infer<typeof schema>, dirs: ProjectDirs): FilePatch[] {
  const base = { ...dirs, cwd: absolutePath(dirs, cwd) };
  return parsePatch(input).map((file) => ({
    ...file,
    path: absolutePath(base, file.path),
    moveTo: file.moveTo && absolutePath(base, file.moveTo),
  }));
}

async function stage({ kind, path, moveTo, hunks }: FilePatch, context: ToolContext): Promise<string[]> {
  const { dirs, draft } = context;
  const label = displayPath(dirs, path);
  if (kind === 'Add') {
    const lines = hunks.flatMap((hunk) => sideOf(hunk, '+'));
    return [(await stageWhole(path, lines.map((line) => `${line}\n`).join(''), context)).text];
  }
  if (kind === 'Delete') {
    await draft.delete(path);
    return [`Deleted ${label}.`];
  }
  const document = await draft.read(path);
  if (!document) throw await notFound(context, path);
  const { text, notes } = applyHunks(document.text, hunks, label);
  const to = moveTo || path;
  if (to === path && text === document.text) return [`${label} is as it was: its hunks change nothing.`];
  if (to !== path) await draft.rename(path, to);
  await draft.write(to, text);
  return [to === path ? `Edited ${label}.` : `Moved ${label} to ${displayPath(dirs, to)}.`, ...notes];
}

export const applyPatch = defineTool({
  name: 'apply_patch',
  groups: ['write'],
  deferred: true,
  description: `Create, change, move and delete files, all or nothing. input is a patch:
*** Begin Patch
*** Add File: PATH
+each line
*** Update File: PATH
*** Move to: PATH (optional)
@@ a line above the change, such as its function (optional)
 3 lines of context on each side
-old
+new
*** Delete File: PATH
*** End Patch`,
  schema,
  unlisted: ['cwd'],
  schedule: () => 'batch',
  title(input, dirs) {
    const paths = [...new Set(filesOf(input, dirs).map(({ path }) => displayPath(dirs, path)))];
    return `Patch ${paths.length > 2 ? count(paths.length, 'file') : paths.join(', ')}`;
  },
  effects: (input, dirs) =>
    filesOf(input, dirs).flatMap(({ kind, path, moveTo }): Effect[] => [
      ...(kind === 'Update' ? [{ kind: 'read', path, forEdit: true } as const] : []),
      { kind: 'write', path },
      ...(moveTo ? [{ kind: 'write', path: moveTo } as const] : []),
    ]),
  async run(input, context) {
    const told: string[] = [];
    for (const file of filesOf(input, context.dirs)) told.push(...(await stage(file, context)));
    return { text: told.join('\n') };
  },
});
