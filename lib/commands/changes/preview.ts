import { displayPath } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import { describeSize, sizeOf } from '../../workspace/checkpoints/diffs.ts';
import { reversals } from '../../workspace/undo/review.ts';
import type { Track } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';
import { asMarkdown, section } from './report.ts';

const MAX_DIFFS = 5;
const MAX_LINES = 24;

export interface Preview {
  /** Markdown. */
  blocks: string[];
  /** "2 files, +3 -1". Undefined if no file would change. */
  size?: string;
}

/** What undoing would do to the files, and what it would leave. */
export function previewOf(tracks: Track[], left: string[], { dirs }: CommandContext): Preview {
  const diffs = reversals(tracks, dirs);
  const more = diffs
    .slice(MAX_DIFFS)
    .map((diff) => `${inlineCode(diff.label)} ${describeSize([sizeOf(diff)])}`);
  const problems = tracks.flatMap(({ path, problems }) =>
    problems.map((problem) => `${inlineCode(displayPath(dirs, path))}: ${problem}`),
  );
  return {
    blocks: [
      diffs.length > 0 ? asMarkdown(diffs.slice(0, MAX_DIFFS), MAX_LINES) : 'No file would change.',
      ...section('And:', more),
      ...section('It would leave:', [...problems, ...left]),
    ],
    size: diffs.length > 0 ? `${count(diffs.length, 'file')}, ${describeSize(diffs.map(sizeOf))}` : undefined,
  };
}
