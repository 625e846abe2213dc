import { displayPath } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import { keepRewrites } from '../../workspace/rewrites.ts';
import { afterVerdict, netChanges } from '../../workspace/undo/review.ts';
import { unwind } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';
import { asMarkdown, notKept, offerRedo, section, takeBack } from './report.ts';

const MAX_PRINTED_LINES = 2000;

export async function reviewChanges(args: string, context: CommandContext): Promise<void> {
  const { dirs, checkpoints, ask } = context;
  const all = checkpoints.steps();
  const isLast = args.toLowerCase() === 'last';
  if (args && !isLast)
    context.say(`"${args}" means nothing here, so this is the whole conversation. Use /diff [last].`);
  const first = isLast ? (all.findLast(({ files, unkept }) => files.length > 0 || unkept)?.turn ?? 0) : 0;
  const steps = all.filter(({ turn }) => turn >= first);
  const tracks = await unwind(steps, checkpoints, context.workspace());
  const changes = netChanges(tracks, dirs);
  const lost = tracks.flatMap(({ path, isLost, problems }) =>
    isLost ? `${inlineCode(displayPath(dirs, path))}: ${problems.at(-1)}` : [],
  );
  const [missing] = section('Changed, but not in the review:', [...lost, ...notKept(steps, first, context)]);
  if (missing) context.say(missing);
  if (changes.length === 0)
    return void (missing || context.say("No file holds a change of this conversation's."));
  if (!ask.available)
    return void context.say(
      asMarkdown(
        changes.map(({ proposal }) => proposal),
        MAX_PRINTED_LINES,
      ),
    );

  const title = `Changes to ${count(changes.length, 'file')} in ${isLast ? 'the last turn' : 'this conversation'}`;
  const answer = await ask.review({ title, files: changes.map(({ proposal }) => proposal) });
  const verdicts = answer?.choice === 'yes' ? (answer.files ?? []) : [];
  const decided = changes.flatMap((change) => {
    const verdict = verdicts.find(({ path }) => path === change.proposal.path);
    const after = verdict && afterVerdict(change, verdict, dirs);
    return after ? { ...after, verdict } : [];
  });
  if (decided.length === 0) return void context.say('All changes are kept.');

  const { results, done, undone, left } = await takeBack(
    decided.map(({ track }) => track),
    context,
    { command: '/diff' },
  );
  const redo = offerRedo(context, { files: done, steps: [] });
  context.say([...section('Taken back:', undone), ...section('Left as it is:', left), ...redo].join('\n\n'));
  const failed = decided.filter(({ track }) =>
    results.some((result) => result.track === track && result.error),
  );
  for (const kept of keepRewrites(failed.map(({ verdict }) => verdict))) context.say(kept);
  const notes = decided.flatMap(({ track, note }) =>
    results.some((result) => result.track === track && !result.error) ? note : [],
  );
  if (notes.length > 0) {
    context.tell(['The user reviewed your earlier changes, and took some back.', ...notes].join('\n'));
  }
}
