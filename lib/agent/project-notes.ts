import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { isInside, type ProjectDirs } from '../base/project-dirs.ts';
import { head } from '../base/text/clip.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MAX_NOTE_LENGTH = 100_000;

export interface NoteSource {
  workspace: Workspace;
  /** Why the gate would not let this file be read unasked. A note may be a link to a secret. */
  refusal(path: string): string | undefined;
  warn(warning: string): void;
}

function notesIn(folder: string): string[] {
  const existing = (...names: string[]): string[] =>
    names.map((name) => join(folder, name)).filter(existsSync);
  const own = existing('KIWI.md', 'AGENTS.md');
  return own.length ? own : existing('CLAUDE.md');
}

/** The KIWI.md and AGENTS.md files of a project and its subfolders. */
export class ProjectNotes {
  private readonly visited: Set<string>;

  constructor(private readonly dirs: ProjectDirs) {
    this.visited = new Set(this.foldersDownTo(dirs.cwd));
  }

  /** Those from the project's root down to the starting folder. */
  atStart(source: NoteSource): Promise<string[]> {
    return this.read(this.foldersDownTo(this.dirs.cwd), source);
  }

  /** Those on the way to `folder` that have not been handed out yet. */
  newFor(folder: string, source: NoteSource): Promise<string[]> {
    const folders = this.foldersDownTo(folder).filter((candidate) => !this.visited.has(candidate));
    for (const visited of folders) this.visited.add(visited);
    return this.read(folders, source);
  }

  private foldersDownTo(folder: string): string[] {
    if (!isInside(this.dirs.project, folder)) return [];
    return folder === this.dirs.project ? [folder] : [...this.foldersDownTo(dirname(folder)), folder];
  }

  private async read(folders: string[], source: NoteSource): Promise<string[]> {
    const notes = new Map<string, string>();
    for (const path of folders.flatMap(notesIn)) {
      const name = relative(this.dirs.project, path);
      try {
        const refusal = source.refusal(path);
        if (refusal) throw new Error(refusal);
        const text = (await source.workspace.read(path))?.text.replaceAll('\r\n', '\n').trim();
        if (!text || notes.has(text)) continue;
        const cut = text.length > MAX_NOTE_LENGTH ? `\n[Cut here. Read ${name} for the rest.]` : '';
        const scope = dirname(name) === '.' ? 'this project' : `files below ${dirname(name)}/`;
        notes.set(text, `Instructions for ${scope}, from ${name}:\n${head(text, MAX_NOTE_LENGTH)}${cut}`);
      } catch (error) {
        source.warn(`${name} is left out of the instructions: ${messageOf(error)}`);
      }
    }
    return [...notes.values()];
  }
}
