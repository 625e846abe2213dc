// A conversation's folder holds N.json for each step, N.undoing.json for each undoing, and texts/.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { KiwiError, messageOf } from '../base/errors.ts';
import { dataPath } from '../base/folders.ts';
import {
  contentsOf,
  type FileStep,
  fileStepOf,
  pathAfter,
  type Step,
  type Undoing,
} from './checkpoints/steps.ts';
import { Texts, writeWhole } from './checkpoints/texts.ts';
import { noteUnfinished } from './checkpoints/unfinished.ts';
import type { Change } from './workspace.ts';

const FORMAT = 2;
const STEP = '.json';
const UNDOING = '.undoing.json';

/** The checkpoint of one change set. */
export interface OpenCheckpoint {
  /** Before the set is tried, so that it can be undone even if Kiwi is killed halfway. */
  expect(changes: Change[]): void;
  /** The same changes, with the text that each file ended up with. */
  settle(changes: Change[]): void;
  cancel(): void;
}

/** What was changed in one conversation, step by step. Touches no disk until the first change. */
export class Checkpoints {
  readonly texts: Texts;
  private readonly folder: string;
  private lastNumber?: number;

  constructor(
    readonly conversation: string,
    private readonly reply: () => number | undefined = () => undefined,
  ) {
    this.folder = dataPath('checkpoints', encodeURIComponent(conversation));
    this.texts = new Texts(join(this.folder, 'texts'));
  }

  /** Those of every conversation that has any. */
  static all(): Checkpoints[] {
    return keptIn(dataPath('checkpoints')).map((name) => new Checkpoints(decodeURIComponent(name)));
  }

  open(turn: number): OpenCheckpoint {
    let step: Step | undefined;
    let expected: Change[] = [];
    let finish: (() => void) | undefined;
    return {
      expect: (changes) => {
        expected = changes;
        const files = changes.map((change) => fileStepOf(change, this.texts));
        step = {
          number: step?.number ?? this.nextNumber(),
          turn,
          reply: this.reply(),
          time: Date.now(),
          files,
        };
        this.save(step);
        const [{ conversation }, [first]] = [this, files];
        if (first && files.length > 1)
          finish ??= noteUnfinished({
            kind: 'changes',
            conversation,
            step: step.number,
            path: first.path,
          }).end;
      },
      settle: (changes) => {
        finish?.();
        const formatted = step?.files.filter((file, index) => {
          const [was, now] = [expected[index], changes[index]];
          if (!was || !now || !('after' in file && 'after' in was && 'after' in now)) return false;
          if (now.after !== was.after) file.after = this.texts.keep(now.after);
          return now.after !== was.after;
        });
        if (step && formatted?.length) this.save(step);
      },
      cancel: () => {
        finish?.();
        if (step) fs.rmSync(this.pathOf(step.number, STEP), { force: true });
      },
    };
  }

  /** Records what has already happened. Its contents are in `texts`. */
  add(fields: Omit<Step, 'number' | 'time'>): Step {
    const step = { ...fields, number: this.nextNumber(), reply: this.reply(), time: Date.now() };
    this.save(step);
    return step;
  }

  /** Records a call whose effects stay, for /rewind to list. `what` is a short line. Never throws. */
  noteIrreversible(turn: number, what: string): void {
    this.note({ turn, files: [], irreversible: what });
  }

  /** The same for a command that was seen to change none of the project's files. */
  noteRan(turn: number, what: string): void {
    this.note({ turn, files: [], ran: what });
  }

  private note(fields: Omit<Step, 'number' | 'time'>): void {
    try {
      this.add(fields);
    } catch {
      // A full disk must not stop the command that may be about to free it.
    }
  }

  /** The files that were changed, by their latest names. */
  async paths(): Promise<string[]> {
    const paths = new Set<string>();
    for (const file of this.steps(() => {}).flatMap((step) => step.files)) {
      paths.delete(file.path);
      paths.add(pathAfter(file));
    }
    return [...paths];
  }

  /** Oldest first. One that cannot be read is thrown, unless there is an `onDamage` to hear of it. */
  steps(onDamage?: (error: KiwiError) => void): Step[] {
    return this.numbers(STEP).flatMap((number) => this.tryStep(number, onDamage));
  }

  /** The steps of the latest turn, read without the rest. */
  stepsOfLatest(turn: number): Step[] {
    return this.latest((step) => step.turn >= turn);
  }

  stepsSince(time: number): Step[] {
    return this.changed < time ? [] : this.latest((step) => step.time >= time);
  }

  /** Empties steps that have been undone, but for the files that `stays` picks. */
  forget(steps: Step[], stays: (file: FileStep) => boolean): void {
    for (const step of steps) {
      const { number, turn, time } = step;
      const files = step.files.filter(stays);
      this.save(files.length > 0 ? { ...step, files } : { number, turn, time, files });
    }
  }

  noteUndoing(undoing: Omit<Undoing, 'number'>): void {
    writeWhole(this.pathOf(this.nextNumber(), UNDOING), JSON.stringify({ format: FORMAT, ...undoing }));
  }

  /** The latest undoing that has not been taken back. */
  lastUndoing(): Undoing | undefined {
    const number = this.numbers(UNDOING).at(-1);
    return number === undefined ? undefined : this.load<Undoing>(number, UNDOING);
  }

  /** Its steps count again. `left` is what of it could not be taken back, and can be tried once more. */
  redo({ number, steps }: Undoing, left: FileStep[]): void {
    for (const step of steps) this.save(step);
    const path = this.pathOf(number, UNDOING);
    if (left.length > 0) writeWhole(path, JSON.stringify({ format: FORMAT, files: left, steps: [] }));
    else fs.rmSync(path, { force: true });
  }

  /** Gives another conversation the steps up to the end of `lastTurn`. `moved` says where its files are. */
  copyTo(conversation: string, lastTurn = Infinity, moved = (path: string): string => path): void {
    const copy = new Checkpoints(conversation);
    for (const step of this.steps(() => {}).filter(({ turn }) => turn <= lastTurn)) {
      for (const name of step.files.flatMap(contentsOf)) this.texts.copyTo(copy.texts, name);
      const files = step.files.map((file) => ({
        ...file,
        path: moved(file.path),
        ...('to' in file && { to: moved(file.to) }),
        ...('folder' in file && file.folder && { folder: moved(file.folder) }),
      }));
      copy.save({ ...step, files });
    }
  }

  delete(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  /** When an entry was last made, in milliseconds. */
  get changed(): number {
    return fs.statSync(this.folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  async size(): Promise<number> {
    const folder = join(this.folder, 'texts');
    let size = 0;
    for (const name of keptIn(folder))
      size += (await fs.promises.stat(join(folder, name)).catch(() => undefined))?.size ?? 0;
    return size;
  }

  private latest(fits: (step: Step) => boolean): Step[] {
    const steps: Step[] = [];
    for (const number of this.numbers(STEP).reverse()) {
      const [step] = this.tryStep(number, () => {});
      if (step && !fits(step)) break;
      if (step) steps.unshift(step);
    }
    return steps;
  }

  private numbers(suffix: string): number[] {
    const names = keptIn(this.folder).filter((name) => name === Number.parseInt(name, 10) + suffix);
    return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
  }

  private nextNumber(): number {
    this.lastNumber ??= Math.max(this.numbers(STEP).at(-1) ?? 0, this.numbers(UNDOING).at(-1) ?? 0);
    return ++this.lastNumber;
  }

  private pathOf(number: number, suffix: string): string {
    return join(this.folder, number + suffix);
  }

  private tryStep(number: number, onDamage?: (error: KiwiError) => void): Step[] {
    try {
      const step = this.load<Step>(number, STEP);
      // Format 1 has no times.
      step.time ??= Math.round(fs.statSync(this.pathOf(number, STEP)).mtimeMs);
      return [step];
    } catch (error) {
      if (!onDamage || !(error instanceof KiwiError)) throw error;
      onDamage(error);
      return [];
    }
  }

  private load<T extends Step | Undoing>(number: number, suffix: string): T {
    const path = this.pathOf(number, suffix);
    let stored: T & { format: number };
    try {
      stored = JSON.parse(fs.readFileSync(path, 'utf8'));
      if (!(stored.format > FORMAT || stored.files.every(isWhole))) throw new Error('a part is missing');
    } catch (error) {
      throw new KiwiError(
        `The checkpoint ${path} cannot be read (${messageOf(error)}). Remove it to use the rest.`,
      );
    }
    if (stored.format > FORMAT) {
      throw new KiwiError(
        `The checkpoint ${path} has format ${stored.format}, from a newer Kiwi. Update Kiwi.`,
      );
    }
    return { ...stored, number };
  }

  private save({ number, ...step }: Step): void {
    writeWhole(this.pathOf(number, STEP), JSON.stringify({ ...step, format: FORMAT }));
  }
}

const isWhole = (file: FileStep): boolean =>
  typeof pathAfter(file) === 'string' &&
  contentsOf(file).length >= { mode: 0, create: 1, delete: 1, edit: 2, rename: 2 }[file.kind];

/** Unlike `namesIn`, it throws for a folder that is out of reach, which must not pass for nothing to undo. */
function keptIn(folder: string): string[] {
  return fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];
}
