import type { Approval, Check, Problem, Proposal } from '../../protocol/messages.ts';
import { cells, hang, type Row, spaces } from '../draw/cells.ts';
import { problemCells } from '../draw/diff.ts';
import { STYLE, type Style, SYMBOL } from '../draw/theme.ts';

const LOOKS: Record<Check['state'], [sign: string, style: Style]> = {
  running: [SYMBOL.pending, STYLE.muted],
  passed: [SYMBOL.done, STYLE.good],
  failed: [SYMBOL.failed, STYLE.bad],
  unchecked: ['-', STYLE.muted],
};

function isInDiff({ path, line }: Problem, files: Proposal[]): boolean {
  return files.some(
    (file) =>
      file.path === path &&
      file.hunks.some(
        ({ newStart, above, added, below }) =>
          line >= newStart - above.length && line < newStart + added.length + below.length,
      ),
  );
}

/** An approval's notes and its check, with the problems that the diff has no line for. */
export function checkRows({ notes = [], check, files = [] }: Approval, width: number): Row[] {
  const rows = notes.flatMap((note) =>
    hang(cells('! ', STYLE.attention), cells(note, STYLE.attention), width),
  );
  if (!check) return rows;
  const [sign, style] = LOOKS[check.state] ?? LOOKS.unchecked;
  return [
    ...rows,
    ...hang(cells(`${sign} `, style), cells(check.line, style), width),
    ...check.problems
      .filter((problem) => !isInDiff(problem, files))
      .flatMap((problem) =>
        hang(
          spaces(2),
          [...cells(`${problem.label}:${problem.line} `, STYLE.muted), ...problemCells(problem)],
          width,
        ),
      ),
  ];
}
