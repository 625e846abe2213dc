import type { FileDiff, Hunk, Problem } from '../../protocol/messages.ts';
import { cells, hang, type Row, spaces } from './cells.ts';
import { pieces, type Sheet, single, stack } from './sheet.ts';
import { STYLE, SYMBOL } from './theme.ts';

interface DiffLine {
  sign: ' ' | '+' | '-';
  number: number | undefined;
  text: string;
}

const SIGN_STYLES = { ' ': STYLE.plain, '+': STYLE.good, '-': STYLE.bad };
const KIND_NOTES = { create: ' (new)', edit: '', delete: ' (deleted)', rename: ' (renamed)' };

/** "+3 -1" */
export function tally(hunks: Hunk[]): Row {
  const sum = (side: 'added' | 'removed'): number =>
    hunks.reduce((lines, hunk) => lines + hunk[side].length, 0);
  return [...cells(`+${sum('added')}`, STYLE.good), ...cells(` -${sum('removed')}`, STYLE.bad)];
}

export const problemCells = ({ severity, message }: Problem): Row =>
  cells(`${severity}: ${message}`, severity === 'error' ? STYLE.bad : STYLE.attention);

/** Those of one file. Asked for at each drawing, since they come after the diff is on screen. */
export type Problems = (path: string) => Problem[];

/** Removed lines carry their numbers in the old text, and all others in the new. */
export function hunksSheet(hunks: Hunk[], problems?: () => Problem[]): Sheet {
  const lines: DiffLine[] = [];
  const add = (sign: DiffLine['sign'], first: number, texts: string[]): void =>
    texts.forEach((whole, index) => {
      for (const [part, text] of pieces(whole).entries())
        lines.push({ sign, number: part ? undefined : first + index, text });
    });
  let next = 0;
  let highest = 0;
  for (const { oldStart, newStart, above, removed, added, below } of hunks) {
    if (next > 0 && newStart - above.length > next) lines.push({ sign: ' ', number: undefined, text: '...' });
    add(' ', newStart - above.length, above);
    add('-', oldStart, removed);
    add('+', newStart, added);
    add(' ', newStart + added.length, below);
    next = newStart + added.length + below.length;
    highest = Math.max(next, oldStart + removed.length);
  }
  return {
    length: lines.length,
    rows(index, width) {
      const { sign, number, text } = lines[index] as DiffLine;
      const gutter = cells(`${number ?? ''}`.padStart(`${highest}`.length), STYLE.muted);
      const own = sign === '-' ? [] : (problems?.() ?? []).filter(({ line }) => line === number);
      const margin = [...spaces(gutter.length), ...cells(` ${SYMBOL.failed} `, STYLE.bad)];
      return [
        ...hang(
          [...gutter, ...cells(` ${sign} `, SIGN_STYLES[sign])],
          cells(text, SIGN_STYLES[sign]),
          width,
          true,
        ),
        ...own.flatMap((problem) => hang(margin, problemCells(problem), width)),
      ];
    },
  };
}

export function fileHeading(file: FileDiff): Sheet {
  const name = [...cells(file.label, STYLE.strong), ...cells(`${KIND_NOTES[file.kind]} `, STYLE.muted)];
  return single((width) => hang([], [...name, ...tally(file.hunks)], width));
}

export const diffSheet = (files: FileDiff[], problems?: Problems): Sheet =>
  stack(
    ...files.flatMap((file) => [
      fileHeading(file),
      hunksSheet(file.hunks, () => problems?.(file.path) ?? []),
    ]),
  );
