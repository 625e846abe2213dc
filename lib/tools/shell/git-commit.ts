import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { absolutePath, type ProjectDirs } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import { literal, openRepository, type Repository } from '../../process/git.ts';
import { addArguments, rehearse, type Staged, withIndexCopy } from '../../process/git-index.ts';
import type { Result } from '../../process/jobs.ts';
import { defineTool, described, type ToolContext, type ToolOutput } from '../tool.ts';
import { readPatch } from './git-patch.ts';
import { outputOf, runInCall, withNote } from './result.ts';

/** Hooks often run a test suite. */
const TIMEOUT_SECONDS = 600;

const schema = z.object({
  message: z.string().check(z.refine((message) => message.trim() !== '', 'must not be empty')),
  paths: described(z.optional(z.array(z.string().check(z.minLength(1)))), 'Files or folders to stage first'),
  add_all: described(z.optional(z.boolean()), 'Stage everything first, untracked files too'),
});
type Input = z.output<typeof schema>;

/** The tree that the user was shown for a call. It is known by its draft, since `e` replaces its input. */
const shown = new WeakMap<ToolContext['draft'], string>();

function pathspecsOf({ paths = [], add_all }: Input, dirs: ProjectDirs): string[] {
  return add_all ? [':/'] : paths.map((path) => literal(absolutePath(dirs, path)));
}

async function stage(input: Input, { dirs, signal }: ToolContext): Promise<Staged & { root: string }> {
  const repository = await openRepository(dirs, signal);
  const lock = `${await repository.gitPath('index')}.lock`;
  if (existsSync(lock)) throw new KiwiError(`Not committed: another git is at work, or left ${lock} behind.`);
  const staged = await rehearse(repository, pathspecsOf(input, dirs));
  // A merge needs its commit even when it changes nothing.
  if (!staged.patch && !existsSync(await repository.gitPath('MERGE_HEAD')))
    throw new KiwiError(
      'Nothing to commit. Name changed files in paths, or set add_all; git_status lists them.',
    );
  return { ...staged, root: repository.root };
}

function commit(repository: Repository, input: Input, context: ToolContext): Promise<ToolOutput> {
  return withIndexCopy(repository, async (env, catchUp) => {
    // This is the user's own git, with their hooks, filters and signing.
    const git = (args: string[]): Promise<Result> =>
      runInCall({ argv: ['git', ...args], label: 'git', confinement: context.confinement, env }, context, {
        timeoutSeconds: TIMEOUT_SECONDS,
        staysInFront: true,
      });
    const before = await repository.head();
    const pathspecs = pathspecsOf(input, context.dirs);
    let result = pathspecs.length ? await git(addArguments(pathspecs)) : undefined;
    if (!result || (result.outcome === 'exited' && result.status === 0))
      result = await git(['commit', `--message=${input.message}`]);

    const output = outputOf(result, `after ${TIMEOUT_SECONDS} s`);
    const after = await repository.head();
    if (!after || after === before)
      return {
        ...output,
        isError: true,
        text: withNote(output.text, 'Nothing was committed, and the index is as it was.'),
      };
    const summary = after.slice(0, 7);
    const text = output.isError
      ? withNote(output.text, `The commit was made all the same, as ${summary}.`)
      : output.text;
    return catchUp().then(
      () => ({ text, summary }),
      (error) => ({
        text: withNote(
          text,
          `Committed, but the index is behind; \`git reset\` mends it. ${messageOf(error)}`,
        ),
        summary,
      }),
    );
  });
}

export const gitCommit = defineTool({
  name: 'git_commit',
  deferred: true,
  description: 'Make a git commit of what is staged, after staging paths or everything. Hooks run.',
  schema,
  title: ({ message }) => `Commit ${oneLine(message.trim().split('\n', 1).join())}`,
  effects: ({ paths = [] }, dirs) => [
    { kind: 'commit' },
    ...paths.map((path) => ({ kind: 'read' as const, path: absolutePath(dirs, path), search: true })),
  ],
  async preview(input, context) {
    const { tree, patch, names, root } = await stage(input, context);
    shown.set(context.draft, tree);
    const message = input.message.trim();
    const { files, notes } = readPatch(patch, names, root, context.dirs);
    return { body: `${message}\n\n${patch}`, language: 'diff', commit: { message, files }, notes };
  },
  editable: 'message',
  async run(input, context) {
    const { tree } = await stage(input, context);
    if ((shown.get(context.draft) ?? tree) !== tree)
      throw new KiwiError(
        'Not committed: files changed after the user was shown the commit. Call git_commit again.',
      );
    // Without the call's signal, since the index must catch up with a commit even after an interrupt.
    return commit(await openRepository(context.dirs), input, context);
  },
});
