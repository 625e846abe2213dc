// Work on several files leaves a note while it runs. One whose process has ended tells of a crash in the middle.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { namesIn } from '../../base/files.ts';
import { dataPath } from '../../base/folders.ts';
import { jsonIn } from '../../base/text/json.ts';
import { isRunning, thisProcess } from '../../history/lock.ts';
import type { FileStep } from './steps.ts';
import { writeWhole } from './texts.ts';

const FORMAT = 1;

export type Work =
  /** A change set, whose checkpoint is the step with this number. */
  | { kind: 'changes'; step: number }
  /** A program that may write. */
  | { kind: 'program'; title: string }
  /** A slash command that takes changes back, as it would be typed. */
  | { kind: 'undoing'; command: string };

export type Unfinished = Work & {
  conversation: string;
  /** A file or folder that the work is about, by which its project is known. */
  path: string;
};

/** On disk, one line of JSON for the work and one for each thing that it did. */
export interface Note {
  did(step: FileStep): void;
  end(): void;
}

export type Left = Unfinished & { done: FileStep[] };

/** Never throws: the work matters more than the note. */
export function noteUnfinished(work: Unfinished): Note {
  const path = dataPath('unfinished', `${randomUUID()}.json`);
  try {
    writeWhole(path, JSON.stringify({ format: FORMAT, host: hostname(), process: thisProcess(), ...work }));
  } catch {
    return { did() {}, end() {} };
  }
  return {
    did(step) {
      try {
        fs.appendFileSync(path, `\n${JSON.stringify(step)}`);
      } catch {
        // The work may be what frees the disk.
      }
    },
    end: () => fs.rmSync(path, { force: true }),
  };
}

/** The work that an ended Kiwi left and that `concerns` picks. Each is given once. */
export function takeUnfinished(concerns: (work: Unfinished) => boolean): Left[] {
  return namesIn(dataPath('unfinished')).flatMap((name) => {
    const path = dataPath('unfinished', name);
    try {
      const [first = '', ...rest] = fs.readFileSync(path, 'utf8').split('\n');
      const note = JSON.parse(first);
      if (note.format > FORMAT || note.host !== hostname() || isRunning(note.process) || !concerns(note))
        return [];
      fs.rmSync(path);
      // The last line may be torn.
      return { ...(note as Unfinished), done: rest.flatMap((line) => jsonIn(line, [])) };
    } catch {
      // It is being written, or another Kiwi has just taken it.
      return [];
    }
  });
}
