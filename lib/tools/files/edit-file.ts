import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import type { Effect } from '../../policy/effects.ts';
import { defineTool, type ToolContext, type ToolOutput } from '../tool.ts';
import { notFound } from './missing.ts';
import { filePath, labelOf } from './path-input.ts';
import { type Replacement, replace } from './replace.ts';

const replacement = { old_string: z.string(), new_string: z.string(), replace_all: z.optional(z.boolean()) };

function readAndWrite(dirs: ProjectDirs, typed: string): Effect[] {
  const path = absolutePath(dirs, typed);
  return [
    { kind: 'read', path, forEdit: true },
    { kind: 'write', path },
  ];
}

export const editFile = defineTool({
  name: 'edit_file',
  groups: ['write'],
  description:
    'Replace old_string, which must match exactly (indentation too, no line numbers) and only once unless replace_all is set.',
  schema: z.object({ path: filePath, ...replacement }),
  schedule: () => 'batch',
  title: ({ path }, dirs) => `Edit ${labelOf(dirs, path)}`,
  effects: ({ path }, dirs) => readAndWrite(dirs, path),
  run: (input, context) => edit(input.path, [input], context),
});

export const multiEdit = defineTool({
  name: 'multi_edit',
  groups: ['write'],
  description: 'Several edit_file replacements in one file: in order, all or nothing.',
  schema: z.object({ path: filePath, edits: z.array(z.object(replacement)).check(z.minLength(1)) }),
  schedule: () => 'batch',
  title: ({ path }, dirs) => `Edit ${labelOf(dirs, path)}`,
  effects: ({ path }, dirs) => readAndWrite(dirs, path),
  run: ({ path, edits }, context) => edit(path, edits, context),
});

async function edit(typed: string, replacements: Replacement[], context: ToolContext): Promise<ToolOutput> {
  const { dirs, draft } = context;
  const [path, label] = [absolutePath(dirs, typed), labelOf(dirs, typed)];
  const document = await draft.read(path);
  // In other agents, an empty old_string is how an edit makes a file.
  if (!document && replacements[0]?.old_string !== '')
    throw await notFound(context, path, 'Use write_file to create it, or glob to find it.');
  const { text, places } = replaceEach(document?.text, replacements, label);
  await draft.write(path, text);
  if (!document) return { text: `Created ${label}.` };
  return { text: `Edited ${label}${places > 1 ? ` in ${count(places, 'place')}` : ''}.` };
}

function replaceEach(
  before: string | undefined,
  replacements: Replacement[],
  label: string,
): { text: string; places: number } {
  let [text, places] = [before ?? '', 0];
  for (const [index, each] of replacements.entries()) {
    try {
      const replaced = replace(text, each, label);
      [text, places] = [replaced.text, places + replaced.places];
    } catch (error) {
      if (replacements.length === 1 || !(error instanceof KiwiError)) throw error;
      throw new KiwiError(
        `Edit ${index + 1} of ${replacements.length} failed, so none was made. ${error.message}`,
      );
    }
  }
  if (text === before)
    throw new KiwiError(`This would leave ${label} as it is: the new text equals the old.`);
  return { text, places };
}
