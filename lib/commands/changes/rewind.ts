import { KiwiError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import type { Step } from '../../workspace/checkpoints/steps.ts';
import { unwind } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';
import { notKept, section, takeBack } from './report.ts';

const USAGE = 'Use /rewind [N] [files|chat|both], where N is how many turns to go back.';

const TARGETS = [
  { value: 'both', label: 'Files and chat' },
  { value: 'files', label: 'Files', detail: 'the chat stays' },
  { value: 'chat', label: 'Chat', detail: 'the files stay' },
] as const;

type Target = (typeof TARGETS)[number]['value'];

export async function rewind(args: string, context: CommandContext): Promise<void> {
  const { ask, signal } = context;
  const given = parse(args);
  const turns = context.turns();
  if (turns.length === 0) throw new KiwiError('There is no turn to go back over yet.');
  if (!ask.available && !(given.back && given.target))
    throw new KiwiError(`Both arguments are needed. ${USAGE}`);

  const back = given.back ?? (await pickTurn(context));
  if (back === undefined) return;
  const turn = turns.at(-back)?.turn;
  if (turn === undefined) throw new KiwiError(`The chat has only ${count(turns.length, 'turn')}.`);
  const target = given.target ?? (await ask.choose(`Rewind ${count(back, 'turn')}`, [...TARGETS], signal));
  if (target === undefined) return;

  // They would go on editing through the rewind, and report into a chat that never started them.
  const stopped = await context.stopAgents();
  const since = context.checkpoints.steps().filter((step) => step.turn >= turn);
  const { undone, left } =
    target === 'chat'
      ? { undone: [], left: [] }
      : await rewindFiles(since, turn, `/rewind ${back} ${target}`, context);
  // The chat stays, so that the same command can finish the job.
  if (signal.aborted) throw new KiwiError('Interrupted. Run the same /rewind again to finish.');
  if (target !== 'files') context.rewindChat(turn);

  const report = [...section('Undone:', undone), ...section('Not undone:', left)];
  const what = { both: 'the files and the chat', files: 'the files', chat: 'the chat' }[target];
  const nothing = target !== 'chat' && report.length === 0 ? ' No file had a change to undo.' : '';
  const agents = stopped > 0 ? ` Stopped ${count(stopped, 'delegated agent')}.` : '';
  context.say([`Rewound ${what} by ${count(back, 'turn')}.${nothing}${agents}`, ...report].join('\n\n'));

  if (stopped > 0) context.tell(`The user's rewind stopped ${count(stopped, 'delegated agent')}.`);
  if (target === 'files' && undone.length > 0) {
    context.tell(
      [`The user undid your file changes of the last ${count(back, 'turn')}.`, ...report].join('\n'),
    );
  } else if (target === 'chat' && since.some((step) => step.files.length > 0)) {
    context.tell(
      'The user took back later turns of this chat, but kept their changes to files. Read before you edit.',
    );
  } else if (target === 'both' && left.length > 0) {
    context.tell(
      section('The user took back later turns of this chat. Of those, this remains:', left).join(),
    );
  }
}

function parse(args: string): { back?: number; target?: Target } {
  const given: { back?: number; target?: Target } = {};
  for (const word of args.toLowerCase().split(/\s+/).filter(Boolean)) {
    const target = TARGETS.find(({ value }) => value === word)?.value;
    if (target && !given.target) given.target = target;
    else if (/^[1-9]\d*$/.test(word) && !given.back) given.back = Number(word);
    else throw new KiwiError(`"${word}" does not fit here. ${USAGE}`);
  }
  return given;
}

function pickTurn(context: CommandContext): Promise<number | undefined> {
  const steps = context.checkpoints.steps();
  const options = context
    .turns()
    .toReversed()
    .map(({ turn, prompt }, index) => {
      const files = new Set(
        steps.flatMap((step) => (step.turn === turn ? step.files.map(({ path }) => path) : [])),
      );
      const detail = files.size > 0 ? `changed ${count(files.size, 'file')}` : undefined;
      return { label: oneLine(prompt, 60), detail, value: index + 1 };
    });
  return context.ask.choose('Go back to just before', options, context.signal);
}

async function rewindFiles(
  steps: Step[],
  turn: number,
  command: string,
  context: CommandContext,
): Promise<{ undone: string[]; left: string[] }> {
  const { checkpoints } = context;
  const tracks = await unwind(steps, checkpoints, context.workspace());
  const { failed, undone, left } = await takeBack(tracks, context, { command });
  checkpoints.forget(steps, (file) => failed.has(file));
  const commands = new Set(steps.flatMap(({ irreversible }) => irreversible ?? []));
  return {
    undone,
    left: [
      ...left,
      ...notKept(steps, turn, context),
      ...[...commands].map((what) => `${inlineCode(oneLine(what))}: its effects stay`),
    ],
  };
}
