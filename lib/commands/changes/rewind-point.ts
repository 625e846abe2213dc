// Where /rewind goes back to: as it was typed, or as the user picks it.
import { KiwiError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { pathAfter, type Step, titleOf } from '../../workspace/checkpoints/steps.ts';
import type { CommandContext } from '../command.ts';

export const USAGE = 'Use /rewind [N[.STEP]] [files|chat|both], where N is how many turns to go back.';

export const TARGETS = ['both', 'files', 'chat'] as const;
export type Target = (typeof TARGETS)[number];

export interface Point {
  /** How many turns back. */
  back: number;
  /** Which of that turn's steps with changes, from 1. Without one, the whole turn. */
  step?: number;
}

export function parse(args: string): { point?: Point; target?: Target } {
  const given: { point?: Point; target?: Target } = {};
  for (const word of args.toLowerCase().split(/\s+/).filter(Boolean)) {
    const target = TARGETS.find((each) => each === word);
    const [, back, step] = /^([1-9]\d*)(?:\.([1-9]\d*))?$/.exec(word) ?? [];
    if (target && !given.target) given.target = target;
    else if (back && !given.point) given.point = { back: Number(back), ...(step && { step: Number(step) }) };
    else throw new KiwiError(`"${word}" does not fit here. ${USAGE}`);
  }
  return given;
}

export const changingSteps = (steps: Step[], turn: number): Step[] =>
  steps.filter((step) => step.turn === turn && step.files.length > 0);

function filesIn(steps: Step[]): string | undefined {
  const { size } = new Set(steps.flatMap(({ files }) => files.map(pathAfter)));
  return size > 0 ? `changed ${count(size, 'file')}` : undefined;
}

export function pickPoint(context: CommandContext): Promise<Point | undefined> {
  const all = context.checkpoints.steps();
  const options = context
    .turns()
    .toReversed()
    .flatMap(({ turn, prompt }, index): { label: string; detail?: string; value: Point }[] => {
      const [back, steps] = [index + 1, changingSteps(all, turn)];
      const inner = (steps.length < 2 ? [] : steps).map((step, at) => ({
        label: `· ${back}.${at + 1} ${oneLine(titleOf(step, context.dirs), 52)}`,
        detail: step.ran === undefined ? undefined : filesIn([step]),
        value: { back, step: at + 1 },
      }));
      return [{ label: oneLine(prompt, 60), detail: filesIn(steps), value: { back } }, ...inner];
    });
  return context.ask.choose('Go back to just before', options);
}
