import { structuredPatch } from 'diff';
import type { Hunk, Proposal } from '../../protocol/messages.ts';

/** The proposal with the user's text as its outcome, so that what they approve is what they see. */
export function rewritten(file: Proposal, after: string): Proposal {
  const [oldText, newText] = [file.before, after].map((text) => text.replaceAll('\r\n', '\n')) as [
    string,
    string,
  ];
  const patch = structuredPatch('', '', oldText, newText, '', '', { context: 0 });
  const hunks = patch.hunks.map(({ oldStart, newStart, lines }): Hunk => {
    const side = (sign: string): string[] =>
      lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
    return { oldStart, newStart, removed: side('-'), added: side('+'), above: [], below: [] };
  });
  return { ...file, after, hunks };
}
