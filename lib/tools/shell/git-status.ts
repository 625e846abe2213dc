import { join } from 'node:path';
import * as z from 'zod/mini';
import { count } from '../../base/text/clip.ts';
import { fields, type glanceAtRepository, openRepository, SHALLOW_SUBMODULES } from '../../process/git.ts';
import { defineTool, type ToolContext } from '../tool.ts';

const quoted = (name: string): string => (/[\s"\\\p{Cc}]/u.test(name) ? JSON.stringify(name) : name);

export const gitStatus = defineTool({
  name: 'git_status',
  deferred: true,
  description: 'Show the git branch and the changed files, in porcelain format.',
  schema: z.object({}),
  schedule: () => 'parallel',
  title: () => 'Git status',
  effects: (_, dirs) => [{ kind: 'read', path: dirs.project, search: true }],
  async run(_, context) {
    const { branch, lines, notes, changes } = await statusOf(context);
    return {
      text: [branch, ...lines, ...notes].join('\n'),
      summary: changes ? count(changes, 'change') : 'clean',
    };
  },
});

interface Status {
  branch: string;
  /** One for each changed file that may be seen. */
  lines: string[];
  notes: string[];
  changes: number;
}

export async function statusOf(
  { dirs, workspace, signal }: Pick<ToolContext, 'dirs' | 'workspace' | 'signal'>,
  open: typeof glanceAtRepository = openRepository,
): Promise<Status> {
  const { root, git } = await open(dirs, signal);
  const [branch = '', ...records] = fields(
    await git(['status', '--porcelain=v1', '-z', '--branch', SHALLOW_SUBMODULES]),
  );
  const entries: { path: string; line: string }[] = [];
  for (let at = 0; at < records.length; at++) {
    const record = records[at] as string;
    const [state, name] = [record.slice(0, 2), record.slice(3)];
    // A rename's old name is a record of its own.
    const origin = /[RC]/.test(state) ? (records[++at] as string) : undefined;
    const showsOrigin = origin && workspace.visible(join(root, origin));
    entries.push({
      path: join(root, name),
      line: `${state} ${showsOrigin ? `${quoted(origin)} -> ` : ''}${quoted(name)}`,
    });
  }
  const lines = workspace.keepVisible(entries).map(({ line }) => line);
  const notes = [
    entries.length > lines.length &&
      `[${count(entries.length - lines.length, 'denied or secret file')} not shown]`,
    lines.length && root !== dirs.cwd && `[paths start at ${root}]`,
  ];
  return { branch, lines, notes: notes.filter((note) => typeof note === 'string'), changes: entries.length };
}
