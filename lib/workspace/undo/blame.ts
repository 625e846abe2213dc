// Follows one line back through the steps of every conversation, to the one that wrote it.
import { pacer } from '../../base/pacer.ts';
import { type FileStep, pathAfter, type Step } from '../checkpoints/steps.ts';
import { LostText } from '../checkpoints/texts.ts';
import { Checkpoints } from '../checkpoints.ts';
import { diffLines } from '../lines/diff.ts';
import { toLf } from '../lines/split.ts';

export interface Author {
  checkpoints: Checkpoints;
  step: Step;
  /** The step's files, in the same order, under the names that later steps have given them. */
  files: FileStep[];
}

/** Where a 0-based line of `after` is in `before`. Undefined if it is new. */
function lineBefore(before: string, after: string, line: number): number | undefined {
  // Neither another line ending nor a line added after the last one makes a line new.
  const plain = (text: string): string => toLf(text).replace(/(?<=[^\n])$/, '\n');
  let shift = 0;
  for (const { newLine, added, removed } of diffLines(plain(before), plain(after))) {
    if (line < newLine) break;
    if (line < newLine + added.length) return undefined;
    shift += removed.length - added.length;
  }
  return line + shift;
}

function renamed(file: FileStep, names: Map<string, string>): FileStep {
  const name = names.get(pathAfter(file));
  if (name === undefined || file.kind === 'delete') return file;
  return file.kind === 'rename' ? { ...file, to: name } : { ...file, path: name };
}

/** Newest first. Of a step that several conversations have a copy of, that of `own` comes first. */
async function allSteps(own: Checkpoints): Promise<Pick<Author, 'checkpoints' | 'step'>[]> {
  const others = Checkpoints.all().filter(({ conversation }) => conversation !== own.conversation);
  const pace = pacer();
  const found: Pick<Author, 'checkpoints' | 'step'>[] = [];
  for (const checkpoints of [own, ...others]) {
    for (const step of checkpoints.steps(() => {}).reverse())
      if (step.files.length > 0) found.push({ checkpoints, step });
    if (pace.isDue()) await pace.rest();
  }
  return found.sort((a, b) => b.step.time - a.step.time);
}

/** `line` is 1-based in `text`, which `path` holds now. Undefined if no stored step wrote it. */
export async function authorOf(
  own: Checkpoints,
  path: string,
  text: string,
  line: number,
): Promise<Author | undefined> {
  let at = { path, text, line: line - 1 };
  /** What is now called that had each name, at the time that has been reached. */
  const names = new Map<string, string>();
  for (const { checkpoints, step } of await allSteps(own)) {
    const { texts } = checkpoints;
    for (const [index, file] of [...step.files.entries()].reverse()) {
      if (pathAfter(file) !== at.path || file.kind === 'mode' || file.kind === 'delete') continue;
      try {
        const after = texts.text(file.after);
        const there = lineBefore(after, at.text, at.line);
        const previous = step.files[index - 1];
        // A file whose encoding changed is stored as deleted and made again.
        const replaced = previous?.kind === 'delete' && previous.path === file.path ? previous : undefined;
        const origin = file.kind === 'create' ? replaced : file;
        const before = origin ? texts.text(origin.before) : '';
        // The line is younger than this step, or comes from work that was undone in between.
        if (there === undefined) {
          at = { ...at, path: file.path };
          continue;
        }
        const earlier = lineBefore(before, after, there);
        if (earlier === undefined)
          return { checkpoints, step, files: step.files.map((each) => renamed(each, names)) };
        at = { path: file.path, text: before, line: earlier };
      } catch (error) {
        if (!(error instanceof LostText)) throw error;
      }
    }
    for (const file of step.files.toReversed())
      if (file.kind === 'rename') names.set(file.path, names.get(file.to) ?? file.to);
  }
  return undefined;
}
