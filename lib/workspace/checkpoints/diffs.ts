import type { ProjectDirs } from '../../base/project-dirs.ts';
import type { FileDiff } from '../../protocol/messages.ts';
import { fileDiff } from '../file-diff.ts';
import type { Change } from '../workspace.ts';
import { type FileStep, pathAfter } from './steps.ts';
import type { Texts } from './texts.ts';

export const describeMode = ({ was, now }: { was: number; now: number }): string =>
  ` (mode ${was.toString(8)} -> ${now.toString(8)})`;

/** What one step did, file by file. */
export function diffsOf(files: FileStep[], texts: Texts, dirs: ProjectDirs): FileDiff[] {
  const diffs: FileDiff[] = [];
  for (const [index, file] of files.entries()) {
    const [previous, last] = [files[index - 1], diffs.at(-1)];
    const isSameFile = previous && pathAfter(previous) === file.path;
    if (file.kind === 'mode' && isSameFile && last) last.label += describeMode(file);
    else if (file.kind === 'create' && isSameFile && previous.kind === 'delete')
      diffs.splice(-1, 1, fileDiff(changeOf({ ...previous, kind: 'edit', after: file.after }, texts), dirs));
    else {
      const diff = fileDiff(changeOf(file, texts), dirs);
      diffs.push({
        ...diff,
        path: pathAfter(file),
        label: diff.label + (file.kind === 'mode' ? describeMode(file) : ''),
      });
    }
  }
  return diffs;
}

function changeOf(file: FileStep, texts: Texts): Change {
  const { path } = file;
  if (file.kind === 'create') return { kind: 'create', path, after: texts.text(file.after) };
  const before = {
    path,
    text: file.kind === 'mode' ? '' : texts.text(file.before),
    unsaved: false,
  };
  if (file.kind === 'mode') return { kind: 'edit', path, before, after: '' };
  return file.kind === 'delete'
    ? { kind: 'delete', path, before }
    : { ...file, before, after: texts.text(file.after) };
}

export interface Size {
  added: number;
  removed: number;
}

export function sizeOf({ hunks }: FileDiff): Size {
  const total = (side: keyof Size): number => hunks.reduce((sum, hunk) => sum + hunk[side].length, 0);
  return { added: total('added'), removed: total('removed') };
}

/** "+3 -1". */
export function describeSize(sizes: Size[]): string {
  const total = (side: keyof Size): number => sizes.reduce((sum, size) => sum + size[side], 0);
  return `+${total('added')} -${total('removed')}`;
}
