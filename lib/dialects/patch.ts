// Reads Codex's patch format.
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';

export interface Hunk {
  /** What follows each `@@` above it: lines to pass on the way to its place. */
  anchors: string[];
  lines: { sign: ' ' | '-' | '+'; text: string }[];
  atEnd?: boolean;
}

export interface FilePatch {
  kind: 'Add' | 'Delete' | 'Update';
  path: string;
  moveTo?: string;
  hunks: Hunk[];
}

/** The lines of one side of a hunk: `-` for the old text, `+` for the new. */
export const sideOf = ({ lines }: Hunk, side: '-' | '+'): string[] =>
  lines.filter(({ sign }) => sign === side || sign === ' ').map(({ text }) => text);

/** What lies between the first and last markers. A heredoc or a code fence may be around them. */
function bodyOf(patch: string): string[] {
  const lines = patch.trim().split(/\r?\n/);
  if (/^(```|(apply_patch\s*)?<<)/.test(lines[0] ?? '') && /^(```|\w+)$/.test(lines.at(-1) ?? ''))
    lines.splice(0, lines.length, ...lines.slice(1, -1));
  if (lines.shift()?.trim() !== '*** Begin Patch')
    throw new KiwiError('A patch starts with the line "*** Begin Patch", then "*** Update File: PATH".');
  if (lines.pop()?.trim() !== '*** End Patch')
    throw new KiwiError('The patch does not end with the line "*** End Patch", so nothing was changed.');
  return lines;
}

/** Returns what was expected, if `line` cannot come next in this file's part. */
function addLine(file: FilePatch, line: string): string | undefined {
  if (file.kind === 'Delete') return line.trim() ? 'the next file, as Delete File takes no lines' : undefined;
  const last = file.hunks.at(-1);
  const open = (): Hunk => {
    const hunk = { anchors: [], lines: [] };
    file.hunks.push(hunk);
    return hunk;
  };
  const [sign = ' '] = line;
  if (file.kind === 'Add' && line && sign !== '+') return '+ before each line of a new file';
  if (line.startsWith('*** Move to:') && !last) file.moveTo = line.slice('*** Move to:'.length).trim();
  else if (line.trim() === '*** End of File' && last) last.atEnd = true;
  else if (line.startsWith('@@')) {
    // Line numbers, as a unified diff has them, are not needed.
    const anchor = line.replace(/^@@( -\d[\d,]* \+\d[\d,]* @@)? ?/, '');
    const hunk = last && !last.lines.length ? last : open();
    if (anchor.trim()) hunk.anchors.push(anchor);
  } else if (sign === ' ' || sign === '-' || sign === '+') {
    if (line || (last?.lines.length && !last.atEnd))
      (last ?? open()).lines.push({ sign, text: line.slice(1) });
  } else return 'a line that starts with a space, -, + or @@';
  return undefined;
}

export function parsePatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  const lines = bodyOf(patch);
  for (const [index, line] of lines.entries()) {
    // An empty line is context that lost its space, unless it only sets two parts apart.
    if (!line && /^(\*\*\*|@@)/.test(lines.find((next, at) => at > index && next) ?? '***')) continue;
    const [, kind, path = ''] = /^\*\*\* (Add|Delete|Update) File: *([^\0]*\S)\s*$/.exec(line) ?? [];
    const file = files.at(-1);
    if (kind) files.push({ kind: kind as FilePatch['kind'], path, hunks: [] });
    else {
      const expected = file
        ? addLine(file, line)
        : '"*** Add File: PATH", "*** Update File: PATH" or "*** Delete File: PATH"';
      if (expected)
        throw new KiwiError(`Line ${index + 2} of the patch is "${oneLine(line)}". Expected ${expected}.`);
    }
  }
  if (!files.length) throw new KiwiError('The patch names no file.');
  for (const file of files) file.hunks = file.hunks.filter((hunk) => hunk.lines.length);
  return files;
}
