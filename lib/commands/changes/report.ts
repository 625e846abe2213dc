// What /diff and /rewind share: taking files back, and saying how it went.
import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import { type Reverted, revert } from '../../workspace/undo/revert.ts';
import type { Track } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';

const MAX_LISTED = 40;

export interface Outcome {
  results: Reverted[];
  /** One line of Markdown for each file that was taken back, and for each thing that was not. */
  undone: string[];
  left: string[];
}

export async function takeBack(tracks: Track[], context: CommandContext): Promise<Outcome> {
  const { dirs, checkpoints, signal, workspace } = context;
  const { save } = context.settings.current;
  const results = await revert(tracks, {
    workspace,
    dirs,
    checkpoints,
    signal,
    save,
    diagnosticsTimeoutMs: 0,
  });
  const done = results.filter(({ error }) => !error);
  context.edited([...new Set(done.flatMap(({ track }) => [track.now?.path ?? track.path, track.path]))]);
  const name = ({ path, now }: Track): string => inlineCode(displayPath(dirs, now?.path ?? path));
  return {
    results,
    undone: results.flatMap(({ track, error, notes }) =>
      error ? [] : `${name(track)}: ${[whatWasDone(track, dirs), ...notes].join('; ')}`,
    ),
    left: [
      ...tracks.flatMap((track) => track.problems.map((problem) => `${name(track)}: ${problem}`)),
      ...results.flatMap(({ track, error }) => (error ? `${name(track)}: ${error}` : [])),
    ],
  };
}

function whatWasDone({ now, path, text, removed }: Track, dirs: ProjectDirs): string {
  if (text === undefined) return 'removed';
  if (removed) return 'brought back';
  return now?.path === path ? 'reverted' : `moved back to ${inlineCode(displayPath(dirs, path))}`;
}

/** A heading and its list, or nothing for an empty one. */
export function section(heading: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : [];
  return [[heading, ...[...lines.slice(0, MAX_LISTED), ...more].map((line) => `- ${line}`)].join('\n')];
}
