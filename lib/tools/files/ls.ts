import { type Dirent, readdirSync, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod/mini';
import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import { fileError } from '../../workspace/paths.ts';
import { defineTool, type ToolContext, type ToolOutput } from '../tool.ts';
import { checkFolder } from './missing.ts';
import { labelOf, systemText } from './path-input.ts';

const MAX_ENTRIES = 1000;

export const ls = defineTool({
  name: 'ls',
  aliases: ['list_directory'],
  groups: ['read'],
  description: 'List a folder (default: the current one), without ignored files.',
  schema: z.object({ path: z.optional(systemText), recursive: z.optional(z.boolean()) }),
  schedule: () => 'parallel',
  title: ({ path }, dirs) => `List ${labelOf(dirs, path)}`,
  effects: ({ path = '.' }, dirs) => [{ kind: 'read', path: absolutePath(dirs, path), search: true }],
  run: ({ path = '.', recursive = false }, context) =>
    listFolder(absolutePath(context.dirs, path), recursive, context),
});

export async function listFolder(
  folder: string,
  recursive: boolean,
  context: ToolContext,
): Promise<ToolOutput> {
  await checkFolder(context, folder);
  const { names, cut } = await (recursive ? filesBelow : entriesOf)(folder, context);
  if (names.length === 0) {
    return {
      text: `${displayPath(context.dirs, folder)} is empty, or all in it is ignored.`,
      summary: 'empty',
    };
  }
  const note = cut ? [`[Cut at ${MAX_ENTRIES} entries. List a subfolder, or use glob.]`] : [];
  return {
    text: [...names, ...note].join('\n'),
    summary: `${cut ? 'over ' : ''}${count(names.length, 'entry', 'entries')}`,
  };
}

interface Listing {
  names: string[];
  cut: boolean;
}

async function filesBelow(folder: string, { workspace, signal }: ToolContext): Promise<Listing> {
  const { paths, cut } = await workspace.files(folder, { limit: MAX_ENTRIES, signal });
  return { names: paths.map((path) => relative(folder, path)), cut };
}

export async function entriesOf(
  folder: string,
  { workspace }: Pick<ToolContext, 'workspace'>,
): Promise<Listing> {
  const scope = await workspace.scope(folder);
  const entries = new Map(
    readFolder(folder).map((entry): [string, Dirent | undefined] => [entry.name, entry]),
  );
  for (const { path } of await scope.unsaved(workspace.source)) {
    const name = relative(folder, path);
    if (!name.includes('/') && !entries.has(name)) entries.set(name, undefined);
  }
  const names: string[] = [];
  for (const name of [...entries.keys()].sort()) {
    const [entry, path] = [entries.get(name), join(folder, name)];
    if (!scope.covers(path, entry?.isDirectory())) continue;
    if (names.length === MAX_ENTRIES) return { names, cut: true };
    if (entry?.isSymbolicLink()) names.push(`${name} -> ${readlinkSync(path)}`);
    else names.push(entry?.isDirectory() ? `${name}/` : name);
  }
  return { names, cut: false };
}

function readFolder(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw fileError('list', folder, error);
  }
}
