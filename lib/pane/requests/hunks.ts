import type { Answer, Hunk, Proposal } from '../../protocol/messages.ts';
import type { Hint, Row } from '../draw/cells.ts';
import { fileHeading, hunksSheet, type Problems } from '../draw/diff.ts';
import { Scroller } from '../draw/scroller.ts';
import type { Key } from '../terminal/keys.ts';
import {
  type Attention,
  framed,
  keyRows,
  type Panel,
  type PanelContext,
  pagerKey,
  titleRows,
} from './panel.ts';

interface Step {
  file: Proposal;
  /** None for a change with no lines, such as a rename, which is decided as its hunk 0. */
  hunk?: Hunk;
  index: number;
}

export const stepsOf = (files: Proposal[]): Step[] =>
  files.flatMap((file): Step[] =>
    file.hunks.length > 0 ? file.hunks.map((hunk, index) => ({ file, hunk, index })) : [{ file, index: 0 }],
  );

const APPROVING: Hint[] = [
  ['y', 'accept'],
  ['n', 'reject'],
  ['a', 'accept the rest'],
  ['x', 'reject the rest'],
  ['r', 'reject the rest, and why'],
  ['u', 'undo'],
  ['q', 'back'],
];
const REVIEWING: Hint[] = [
  ['y', 'keep'],
  ['n', 'revert'],
  ['a', 'keep the rest'],
  ['x', 'revert the rest'],
  ['u', 'undo'],
  ['q', 'cancel'],
];

/** Goes through changes one hunk at a time. Nothing is sent until each has its verdict. */
export class HunksPanel implements Panel {
  scroller = new Scroller([]);
  private readonly steps: Step[];
  readonly accepted: boolean[] = [];

  /** `approval` is the panel to go back to. Without one, this reviews changes that are already made. */
  constructor(
    private readonly title: string,
    private readonly files: Proposal[],
    private readonly context: PanelContext,
    private readonly approval?: Panel,
    private readonly problems?: Problems,
  ) {
    this.steps = stepsOf(files);
    this.layOut();
  }

  /** Once the user is at work here, keys come as fast as they like. */
  get bareKeys(): boolean {
    return !this.approval && this.accepted.length === 0;
  }

  draw(width: number, height: number, attention: Attention): Row[] {
    const { length } = this.steps;
    const top = titleRows(
      `Hunk ${Math.min(this.accepted.length + 1, length)} of ${length}`,
      width,
      this.title,
    );
    return framed(
      top,
      this.scroller,
      keyRows(this.approval ? APPROVING : REVIEWING, width, attention),
      width,
      height,
    );
  }

  key({ name }: Key): boolean {
    const left = this.steps.length - this.accepted.length;
    if (name === 'y' || name === 'n') this.decide(name === 'y', Math.min(1, left));
    else if (name === 'a' || name === 'x') this.decide(name === 'a', left);
    else if (name === 'r' && this.approval) this.context.answer(this.answer('reason'));
    else if (name === 'u') {
      this.accepted.pop();
      this.layOut();
    } else if (name !== 'q' && name !== 'escape')
      return (!this.bareKeys || name.length > 1) && pagerKey(this.scroller, name);
    else if (this.approval) this.context.show(this.approval);
    else this.context.answer({ choice: 'no' });
    return true;
  }

  /** A yes takes the hunks that are open. A reason refuses them, and keeps those that were accepted. */
  answer(choice: Answer['choice']): Answer {
    const keeps = (index: number): boolean => this.accepted[index] ?? choice !== 'reason';
    if (this.approval && !this.steps.some((_, index) => keeps(index)))
      return { choice: choice === 'reason' ? choice : 'no' };
    const refused = this.steps.filter((_, index) => !keeps(index));
    const files = this.files.flatMap((file) => {
      const rejected = refused.filter((step) => step.file === file).map((step) => step.index);
      return rejected.length > 0 ? [{ path: file.path, rejected }] : [];
    });
    return { choice, files };
  }

  private layOut(): void {
    const step = this.steps[this.accepted.length];
    if (step)
      this.scroller = new Scroller([
        fileHeading(step.file),
        hunksSheet(step.hunk ? [step.hunk] : [], () => this.problems?.(step.file.path) ?? []),
      ]);
  }

  private decide(accepted: boolean, hunks: number): void {
    for (let done = 0; done < hunks; done++) this.accepted.push(accepted);
    if (this.accepted.length < this.steps.length) this.layOut();
    else this.context.answer(this.answer('yes'));
  }
}
