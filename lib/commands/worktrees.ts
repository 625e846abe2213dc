import { KiwiError } from '../base/errors.ts';
import { displayPath, mainCheckout } from '../base/project-dirs.ts';
import { count } from '../base/text/clip.ts';
import { inlineCode } from '../base/text/markdown.ts';
import type { Listing } from '../protocol/share.ts';
import type { Services } from '../tools/tool.ts';
import { disk } from '../workspace/disk.ts';
import { listWorktrees, type Worktree } from '../worktrees/folders.ts';
import type { CommandContext, SlashCommand } from './command.ts';
import { actionOnOne, commandWith, confirm } from './extensions/actions.ts';

const names = ({ dirs }: Services): string[] => listWorktrees(dirs).map(({ name }) => name);

async function runningIn({ path }: Worktree): Promise<Listing[]> {
  const { listConversations } = await import('../protocol/remote.ts');
  return (await listConversations()).filter(({ status }) => status.project === path);
}

/** Judged against the disk, since what is only in a buffer can still be lost. */
async function unmerged(worktree: Worktree, { dirs, signal }: CommandContext): Promise<number> {
  const { planMerge, sizeOf } = await import('../worktrees/merge.ts');
  return sizeOf(await planMerge(worktree, mainCheckout(dirs), disk, signal));
}

const mergeOne = actionOnOne('Merge a worktree', names, async (name, { dirs, conversation, signal, say }) => {
  const worktree = (await import('../worktrees/git.ts')).findWorktree(dirs, name);
  if (dirs.project === worktree.path)
    throw new KiwiError(
      `This conversation works in ${name} itself. Run /merge in one of the main checkout: /chats.`,
    );
  if ((await runningIn(worktree)).some(({ status }) => status.state !== 'idle'))
    say(`A conversation is still at work in ${inlineCode(name)}. This merges what it has done so far.`);
  const { mergeWorktree } = await import('../actions/merge.ts');
  const typed = `/merge ${name}`;
  conversation.turns.send(
    { typed, text: typed, perform: (turn) => mergeWorktree(conversation, worktree, turn) },
    signal,
  );
});

const merge: SlashCommand = {
  name: 'merge',
  usage: 'NAME',
  summary: "Bring a worktree's changes into this checkout",
  needsIdle: () => true,
  complete: (words, services) => (words.length ? [] : names(services)),
  run: mergeOne.run,
};

async function list(_args: string, context: CommandContext): Promise<void> {
  const rows: string[] = [];
  for (const worktree of listWorktrees(context.dirs)) {
    const [files, [running]] = await Promise.all([unmerged(worktree, context), runningIn(worktree)]);
    const facts = [files ? `${count(files, 'file')} to merge` : 'nothing to merge', running?.status.state];
    const path = inlineCode(displayPath(context.dirs, worktree.path));
    rows.push(`- ${inlineCode(worktree.name)}: ${facts.filter(Boolean).join(', ')}, in ${path}`);
  }
  context.say(
    rows.join('\n') || 'There is no worktree. `kiwi --worktree NAME` or `/fork --worktree NAME` makes one.',
  );
}

async function remove(args: string, context: CommandContext): Promise<void> {
  const { dirs, ask, say, conversation } = context;
  const { findWorktree, removeWorktree } = await import('../worktrees/git.ts');
  const name = args.replace(/\s*--force\s*/, '');
  const worktree = findWorktree(dirs, name);
  const [running] = await runningIn(worktree);
  if (running || dirs.project === worktree.path) {
    const id = running?.status.conversation ?? conversation.id;
    throw new KiwiError(`Conversation ${id} runs in ${name}. End it first: \`kiwi send --id ${id} /stop\`.`);
  }
  if (conversation.backend.hasAgents)
    throw new KiwiError('A delegated agent is at work, and may be there. Wait, or interrupt it.');
  const files = name === args ? await unmerged(worktree, context) : 0;
  const loss = `${name} has unmerged changes in ${count(files, 'file')}`;
  if (files && !ask.available)
    throw new KiwiError(`${loss}. Use /merge ${name}, or add --force to lose them.`);
  if (files && !(await confirm(loss, 'Remove it, and lose what is not committed', context))) return;
  const branchWent = await removeWorktree(dirs, worktree);
  say(
    `Removed the worktree ${inlineCode(name)}${branchWent ? ' and its branch' : '. Its branch stays, as it has commits of its own'}.`,
  );
}

const worktree = commandWith(
  { name: 'worktree', usage: '[list|remove NAME]', summary: "List Kiwi's worktrees, or remove one" },
  { list: { run: list }, remove: actionOnOne('Remove a worktree', names, remove) },
);

export const worktreeCommands = [merge, worktree];
