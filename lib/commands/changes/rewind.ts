import { KiwiError } from '../../base/errors.ts';
import { displayPath } from '../../base/project-dirs.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import { type FileStep, pathAfter, type Step, titleOf } from '../../workspace/checkpoints/steps.ts';
import { unwind } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';
import { previewOf } from './preview.ts';
import { notKept, offerRedo, section, takeBack, turnsOf } from './report.ts';
import { changingSteps, type Point, parse, pickPoint, type Target, USAGE } from './rewind-point.ts';

/** A point, found in the conversation. */
interface Span {
  turn: number;
  /** The step to go back to just before, if it is not the start of the turn. */
  first?: Step;
  /** "by 2 turns". */
  words: string;
}

interface Undone {
  steps: Step[];
  done: FileStep[];
  undone: string[];
  left: string[];
}

export async function rewind(args: string, context: CommandContext): Promise<void> {
  const { ask, signal } = context;
  const given = parse(args);
  if (context.turns().length === 0) throw new KiwiError('There is no turn to go back over yet.');
  if (!ask.available && !(given.point && given.target))
    throw new KiwiError(`Both arguments are needed. ${USAGE}`);

  const point = given.point ?? (await pickPoint(context));
  if (!point) return;
  const span = find(point, context);
  if (!reachesChat(span) && (given.target ?? 'files') !== 'files')
    throw new KiwiError('No reply in this chat asked for that step, so only the files can go back to it.');
  const isSpelledOut = given.target && (given.point || given.target === 'chat');
  const target = isSpelledOut ? given.target : await confirm(span, given.target, context);
  if (!target) return;

  const kept = keptUnheard(span, target, context);
  // They would go on editing through the rewind, and report into a chat that never started them.
  const stopped = await context.stopAgents();
  const command = `/rewind ${point.back}${point.step ? `.${point.step}` : ''} ${target}`;
  const { steps, done, undone, left } =
    target === 'chat'
      ? { steps: [], done: [], undone: [], left: [] }
      : await rewindFiles(span, command, context);
  const takesChat = target !== 'files' && !signal.aborted;
  const redo = offerRedo(context, {
    files: done,
    steps,
    ...(takesChat && { lastTurn: context.conversation.record.lastTurn }),
  });
  // The chat stays, so that the same command can finish the job.
  if (signal.aborted) throw new KiwiError('Interrupted. Run the same /rewind again to finish.');
  const prompt = takesChat && !span.first ? turnsOf(context).get(span.turn)?.prompt : undefined;
  if (takesChat) context.conversation.rewind({ rewindTo: span.turn, beforeReply: span.first?.reply });

  const report = [...section('Undone:', undone), ...section('Not undone:', left)];
  const ran = section(
    "These also ran, and what they did outside the project's files stays:",
    commandsIn(steps),
  );
  const agents = stopped > 0 ? ` Stopped ${count(stopped, 'delegated agent')}.` : '';
  context.say([headline(target, span, { undone, left }) + agents, ...report, ...ran, ...redo].join('\n\n'));
  if (prompt) context.reply({ type: 'draft', text: prompt });

  if (stopped > 0) context.tell(`The user's rewind stopped ${count(stopped, 'delegated agent')}.`);
  if (target === 'files' && undone.length > 0) {
    context.tell([`The user undid your file changes, going back ${span.words}.`, ...report].join('\n'));
  } else if (target !== 'files' && kept.length + left.length + ran.length > 0) {
    context.tell(
      [
        'The user took back a later part of this chat.',
        ...section('They kept its changes to these files. Read before you edit:', kept),
        ...section('Of that part, this remains:', left),
        ...ran,
      ].join('\n'),
    );
  }
}

/** Claims only what went back. */
function headline(target: Target, span: Span, { undone, left }: Pick<Undone, 'undone' | 'left'>): string {
  const parts = [...(undone.length > 0 ? ['the files'] : []), ...(target === 'files' ? [] : ['the chat'])];
  const rewound = parts.length > 0 ? [`Rewound ${parts.join(' and ')} ${span.words}.`] : [];
  const none = left.length > 0 ? 'Nothing could be undone in the files.' : 'No file had a change to undo.';
  return [...rewound, ...(target !== 'chat' && undone.length === 0 ? [none] : [])].join(' ');
}

const reachesChat = ({ first }: Span): boolean => !first || first.reply !== undefined;

/** The files that stay changed by calls which the model will no longer remember. */
function keptUnheard(span: Span, target: Target, { checkpoints, dirs }: CommandContext): string[] {
  const { turn, first } = span;
  // One reply can ask for several steps, and goes as a whole.
  const forgotten = checkpoints
    .steps()
    .filter((step) => step.turn > turn || (step.turn === turn && (step.reply ?? 0) >= (first?.reply ?? 0)));
  const kept = forgotten.filter(({ number }) => target === 'chat' || number < (first?.number ?? 0));
  const paths = new Set(kept.flatMap(({ files }) => files.map(pathAfter)));
  return [...paths].map((path) => inlineCode(displayPath(dirs, path)));
}

function find({ back, step }: Point, { turns, checkpoints, dirs }: CommandContext): Span {
  const turn = turns().at(-back)?.turn;
  if (turn === undefined) throw new KiwiError(`The chat has only ${count(turns().length, 'turn')}.`);
  if (!step) return { turn, words: `by ${count(back, 'turn')}` };
  const steps = changingSteps(checkpoints.steps(), turn);
  const first = steps[step - 1];
  if (!first) throw new KiwiError(`That turn has ${count(steps.length, 'step')} with changes to undo.`);
  return { turn, first, words: `to just before ${inlineCode(oneLine(titleOf(first, dirs)))}` };
}

function stepsOf({ turn, first }: Span, { checkpoints }: CommandContext): Step[] {
  return checkpoints.steps().filter((step) => step.turn >= turn && step.number >= (first?.number ?? 0));
}

/** What no rewind of these steps can undo. */
function beyondReach(steps: Step[], { turn }: Span, context: CommandContext): string[] {
  const lasting = new Set(steps.flatMap(({ irreversible }) => irreversible ?? []));
  return [
    ...notKept(steps, turn, context),
    ...[...lasting].map((what) => `${inlineCode(oneLine(what))}: its effects stay`),
  ];
}

function commandsIn(steps: Step[]): string[] {
  const named = new Set(steps.map(({ irreversible }) => irreversible));
  const titles = new Set(steps.flatMap(({ ran }) => (ran === undefined || named.has(ran) ? [] : ran)));
  return [...titles].map((title) => inlineCode(oneLine(title)));
}

/** Shows what would change, and asks what to rewind. */
async function confirm(
  span: Span,
  given: Target | undefined,
  context: CommandContext,
): Promise<Target | undefined> {
  const steps = stepsOf(span, context);
  const tracks = await unwind(steps, context.checkpoints, context.workspace());
  const { blocks, size = 'no file changes' } = previewOf(tracks, beyondReach(steps, span, context), context);
  const options: { value: Target; label: string; detail: string }[] = [
    { value: 'both', label: 'Files and chat', detail: size },
    { value: 'files', label: 'Files', detail: `${size}; the chat stays` },
    { value: 'chat', label: 'Chat', detail: 'the files stay' },
  ];
  const only = reachesChat(span) ? given : 'files';
  const preview = context.conversation.transcript.notice(
    [`Rewinding the files ${span.words} would do this:`, ...blocks].join('\n\n'),
  );
  try {
    return await context.ask.choose(
      `Rewind ${span.words.replaceAll('`', '')}`,
      options.filter(({ value }) => value === (only ?? value)),
    );
  } finally {
    preview.remove();
  }
}

async function rewindFiles(span: Span, command: string, context: CommandContext): Promise<Undone> {
  const { checkpoints } = context;
  const steps = stepsOf(span, context);
  const tracks = await unwind(steps, checkpoints, context.workspace());
  const { done, failed, undone, left } = await takeBack(tracks, context, { command });
  checkpoints.forget(steps, (file) => failed.has(file));
  return { steps, done, undone, left: [...left, ...beyondReach(steps, span, context)] };
}
