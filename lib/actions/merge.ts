// Brings a worktree's changes in by the road that every change takes.
import { chmodSync, cpSync, rmSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import { displayPath } from '../base/project-dirs.ts';
import { exists } from '../base/real-path.ts';
import { count } from '../base/text/clip.ts';
import { fenced, inlineCode } from '../base/text/markdown.ts';
import type { Conversation } from '../core/conversation.ts';
import { builtInTool } from '../tools/index.ts';
import { namesOf, type Tool } from '../tools/tool.ts';
import { hunksBetween, unified } from '../workspace/file-diff.ts';
import type { Worktree } from '../worktrees/folders.ts';
import { type MergePlan, noteMerged, planMerge, sizeOf } from '../worktrees/merge.ts';
import { runAction } from './action.ts';
import { openCall } from './call.ts';
import { runChanges } from './changes.ts';
import { recordChanges } from './record.ts';
import type { Turn } from './turn.ts';

const MAX_CONFLICT_LINES = 40;

/** Judged under the rules of `write_file`. */
function mergeTool(title: string, parts: Pick<Tool, 'effects' | 'run' | 'preview'>): Tool {
  const groups = namesOf(builtInTool('write_file'));
  return { name: 'merge', groups, description: title, schema: z.object({}), title: () => title, ...parts };
}

function textTool({ name }: Worktree, { texts }: MergePlan): Tool {
  return mergeTool(`Merge ${name}`, {
    effects: () => [],
    async run(_input, { draft }) {
      for (const { path, seen, text } of texts) {
        if ((await draft.read(path))?.text !== seen)
          throw new KiwiError(`${path} has just changed. Run /merge again.`);
        await (text === undefined ? draft.delete(path) : draft.write(path, text));
      }
      return { text: '', summary: count(texts.length, 'file') };
    },
  });
}

function restTool(conversation: Conversation, { name }: Worktree, { copies, modes }: MergePlan): Tool {
  const title = `Merge ${name}: file modes, links and binary files`;
  const label = (path: string): string => displayPath(conversation.project.dirs, path);
  const body = [
    ...copies.map(({ path, from }) => `${from ? 'copy' : 'delete'} ${label(path)}`),
    ...modes.map(({ path, isExecutable }) => `chmod ${isExecutable ? '+x' : '-x'} ${label(path)}`),
  ].join('\n');
  const write = async (): Promise<void> => {
    for (const { path, from } of copies) {
      // Or a link here would be written through.
      rmSync(path, { force: true });
      if (from) cpSync(from, path, { verbatimSymlinks: true });
    }
    for (const { path, isExecutable } of modes) {
      const { mode } = statSync(path);
      chmodSync(path, isExecutable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111);
    }
  };
  return mergeTool(title, {
    effects: () => [...copies, ...modes].map(({ path }) => ({ kind: 'write', path })),
    preview: async () => ({ body }),
    async run(_input, { signal }) {
      await recordChanges(conversation, { title, signal }, write);
      return { text: body };
    },
  });
}

function describeConflicts(conversation: Conversation, worktree: Worktree, { conflicts }: MergePlan): string {
  const { actions, project } = conversation;
  const mayRead = actions.mayRead();
  const parts = conflicts.map(({ path, why, base = '', theirs = '' }) => {
    const hunks = mayRead(path) ? hunksBetween(base, theirs) : [];
    const change = hunks.length
      ? ` The worktree's change:\n\n${fenced(unified(hunks, MAX_CONFLICT_LINES), 'diff')}`
      : '';
    return `Conflict in ${inlineCode(displayPath(project.dirs, path))}: ${why.replace(/\.$/, '')}.${change}`;
  });
  return [...parts, `The worktree is in ${inlineCode(worktree.path)}.`].join('\n\n');
}

/** Runs as a turn of its own, so that /rewind takes it back whole. Conflicts end it as a failure. */
export async function mergeWorktree(
  conversation: Conversation,
  worktree: Worktree,
  turn: Turn,
): Promise<string> {
  const { actions, project, backend } = conversation;
  const plan = await planMerge(worktree, project.dirs.project, project.workspace, turn.signal);
  const { texts, copies, conflicts } = plan;
  if (sizeOf(plan) === 0)
    throw new KiwiError(`The worktree ${worktree.name} has nothing that is not here already.`);
  if (conflicts.length) conversation.announce(describeConflicts(conversation, worktree, plan));

  const refused = new KiwiError(`The merge of ${worktree.name} was not completed.`);
  if (texts.length) {
    const [result] = await runChanges(actions, turn, [openCall(actions, textTool(worktree, plan), {})]);
    turn.signal.throwIfAborted();
    if (result?.isError) throw refused;
    await noteMerged(worktree, plan);
    const paths = texts.map(({ path }) => displayPath(project.dirs, path));
    backend.tell(
      `The user merged the worktree ${worktree.name}, which may have changed: ${paths.join(', ')}`,
    );
  }
  // A new file that the user rejected has no mode to set.
  const modes = plan.modes.filter(({ path }) => exists(path));
  if (copies.length || modes.length) {
    const call = openCall(actions, restTool(conversation, worktree, { ...plan, modes }), {});
    if ((await runAction(actions, turn, call)).isError) throw refused;
    await noteMerged(worktree, plan);
  }
  if (conflicts.length)
    throw new KiwiError(
      `${count(conflicts.length, 'file')} with conflicts stayed unchanged. Mend by hand, or ask the model to.`,
    );
  return `Merged ${worktree.name}.`;
}
