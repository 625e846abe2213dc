import { basename } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { displayPath } from '../base/project-dirs.ts';
import { count } from '../base/text/clip.ts';
import type { SlashCommand } from './command.ts';

const USAGE = '[N] [--worktree NAME]';
const WORKTREE = /(?:^|\s)--worktree[\s=]+(\S+)/;

export const fork: SlashCommand = {
  name: 'fork',
  usage: USAGE,
  summary: 'Go on in a copy, from now or N turns back',
  async run(args, { conversation, dirs, open, reply, say, lifetime }) {
    const { record, turns } = conversation;
    const name = WORKTREE.exec(args)?.[1];
    const back = args.replace(WORKTREE, '').trim() || '0';
    if (!/^\d+$/.test(back)) throw new KiwiError(`Use /fork ${USAGE}.`);
    if (!record.turns.length) throw new KiwiError('There is nothing to fork yet.');
    if (Number(back) > record.turns.length)
      throw new KiwiError(`This conversation has only ${count(record.turns.length, 'turn')}.`);

    const there = name && (await (await import('../worktrees/git.ts')).addWorktree(dirs, name, true));
    const before = record.turns[record.turns.length - Number(back)]?.turn;
    const news = [
      there &&
        `This conversation now works in a git worktree, ${there.project}, a copy of ${dirs.project}. Use paths there.`,
      before && 'Files may hold changes from later turns that this conversation no longer has.',
    ];
    const copy = record.copy({
      from: dirs.project,
      to: there ? there.project : dirs.project,
      before,
      news: news.filter(Boolean).join(' '),
    });
    const id = basename(copy, '.jsonl');
    say(
      `Forked to conversation ${id}${there ? `, in the worktree \`${displayPath(dirs, there.project)}\`` : ''}.`,
    );
    // This process cannot take the copy while it has a turn to finish, or if the copy works elsewhere.
    if (!there && !turns.isBusy) await open(copy);
    else if (lifetime) reply({ type: 'switch', conversation: id });
  },
};
