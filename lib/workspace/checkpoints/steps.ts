// What a checkpoint holds. Contents are digests, which `Texts` turns back into bytes.
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { entryPath, realPath } from '../../base/real-path.ts';
import { count } from '../../base/text/clip.ts';
import type { Encoding } from '../../base/text/codec.ts';
import { statOf } from '../paths.ts';
import { MAX_EDIT_BYTES, readBytes } from '../text-file.ts';
import type { Change } from '../workspace.ts';
import type { Texts } from './texts.ts';

/** What a deleted name was on disk. With neither `link` nor `bytes`, it was too large to keep. */
export interface Removed {
  mode: number;
  link?: string;
  bytes?: string;
  opaque?: boolean;
}

/** `folder` is the topmost one that had to be made. `opaque` marks a text that only stands in for the file. */
export type FileStep =
  | { kind: 'create'; path: string; after: string; folder?: string; opaque?: boolean }
  | { kind: 'edit'; path: string; before: string; after: string; encoding?: Encoding }
  | { kind: 'delete'; path: string; before: string; removed: Removed }
  | { kind: 'mode'; path: string; was: number; now: number }
  | {
      kind: 'rename';
      path: string;
      to: string;
      before: string;
      after: string;
      encoding?: Encoding;
      folder?: string;
    };

/** A file or folder that changed, and of which no copy could be kept. `why` completes "PATH: ...". */
export interface Unkept {
  path: string;
  why: string;
}

/** One change set, or what one command did. A step that has been undone stays, with nothing in it. */
export interface Step {
  number: number;
  turn: number;
  /** Which of the turn's replies asked for it, from 1. Without one the chat cannot go back to it. */
  reply?: number;
  /** In milliseconds. A copy of a step has the same. */
  time: number;
  files: FileStep[];
  /** What ran, if the files were changed on disk by a program and not by Kiwi. */
  ran?: string;
  unkept?: Unkept[];
  /** Something done that no checkpoint can undo. */
  irreversible?: string;
}

/** What /redo needs to take back one undoing. */
export interface Undoing {
  number: number;
  /** What the undoing did to the files. */
  files: FileStep[];
  /** The steps that it emptied, as they were. */
  steps: Step[];
  /** Set if it took the chat back too: the last turn that had been started by then. */
  lastTurn?: number;
}

/** Where the file is after the step. */
export const pathAfter = (file: FileStep): string => (file.kind === 'rename' ? file.to : file.path);

/** The contents that a step names. */
export function contentsOf(file: FileStep): string[] {
  if (file.kind === 'mode') return [];
  if (file.kind === 'create') return [file.after];
  return [file.before, file.kind === 'delete' ? file.removed.bytes : file.after].flatMap(
    (name) => name ?? [],
  );
}

/** One line, as the transcript might have it: "Run make", "Edit a.ts", "Change 3 files". */
export function titleOf({ ran, files }: Step, dirs: ProjectDirs): string {
  const [file] = files;
  if (ran !== undefined) return ran;
  if (!file || files.length > 1) return `Change ${count(files.length, 'file')}`;
  const verb = { create: 'Create', edit: 'Edit', delete: 'Delete', rename: 'Rename', mode: 'Change' }[
    file.kind
  ];
  return `${verb} ${displayPath(dirs, file.path)}`;
}

/** For a change that is about to be made. */
export function fileStepOf(change: Change, texts: Texts): FileStep {
  if (change.kind === 'create') {
    const path = realPath(change.path);
    return { kind: 'create', path, after: texts.keep(change.after), folder: missingFolder(path) };
  }
  const before = texts.keep(change.before.text);
  const { encoding, opaque } = change.before;
  if (change.kind === 'edit')
    return { kind: 'edit', path: realPath(change.path), before, after: texts.keep(change.after), encoding };
  const path = entryPath(change.path);
  if (change.kind === 'delete')
    return { kind: 'delete', path, before, removed: { ...keepEntry(path, texts), opaque } };
  const to = entryPath(change.to);
  const after = texts.keep(change.after);
  return { kind: 'rename', path, to, before, after, encoding, folder: missingFolder(to) };
}

function keepEntry(path: string, texts: Texts): Removed {
  const stats = statOf(path, fs.lstatSync);
  const mode = (stats?.mode ?? 0) & 0o7777;
  if (stats?.isSymbolicLink()) return { mode, link: fs.readlinkSync(path) };
  return stats?.isFile() && stats.size <= MAX_EDIT_BYTES
    ? { mode, bytes: texts.keep(readBytes(path)) }
    : { mode };
}

export function missingFolder(path: string): string | undefined {
  const folder = dirname(path);
  return fs.existsSync(folder) ? undefined : (missingFolder(folder) ?? folder);
}
