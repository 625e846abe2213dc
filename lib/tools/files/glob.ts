import * as z from 'zod/mini';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { defineTool, described } from '../tool.ts';
import { checkFolder } from './missing.ts';
import { filePath, labelOf, systemText } from './path-input.ts';

const MAX_PATHS = 500;

const schema = z.object({
  pattern: described(filePath, 'Such as src/**/*.ts. With no slash it matches names at any depth'),
  base_path: z.optional(systemText),
});

export const glob = defineTool({
  name: 'glob',
  aliases: ['glob_search'],
  description: 'Find files by name, without ignored ones.',
  schema,
  schedule: () => 'parallel',
  title: ({ pattern, base_path }, dirs) =>
    `Glob ${oneLine(pattern)}${base_path ? ` in ${labelOf(dirs, base_path)}` : ''}`,
  effects: (input, dirs) => [{ kind: 'read', path: locate(input, dirs).root, search: true }],
  async run(input, context) {
    const { dirs, workspace, signal } = context;
    const { root, pattern } = locate(input, dirs);
    await checkFolder(context, root);
    const { paths, cut } = await workspace.files(root, { pattern, limit: MAX_PATHS, signal });
    if (paths.length === 0)
      return { text: 'No files match. Ignored files are left out.', summary: 'no files' };
    const note = cut ? [`[Cut at ${MAX_PATHS} files. Narrow the pattern or base_path.]`] : [];
    return {
      text: [...paths.map((path) => displayPath(dirs, path)), ...note].join('\n'),
      summary: `${cut ? 'over ' : ''}${count(paths.length, 'file')}`,
    };
  },
});

/** A pattern that starts outside the base, with `/`, `~/` or `../`, is searched and judged from where it leads. */
function locate(
  { pattern, base_path = '.' }: z.infer<typeof schema>,
  dirs: ProjectDirs,
): { root: string; pattern: string } {
  const base = absolutePath(dirs, base_path);
  const folders = /^(?=\/|~\/|\.\.\/)(?:[^*?[{(!/]*\/)+/.exec(pattern)?.[0];
  if (!folders) return { root: base, pattern };
  return {
    root: absolutePath({ ...dirs, cwd: base }, folders),
    pattern: `./${pattern.slice(folders.length) || '*'}`,
  };
}
