// Works out, in memory, what the files would hold without some of Kiwi's steps but with all that others did.
import { lstatSync } from 'node:fs';
import { KiwiError } from '../../base/errors.ts';
import { entryPath, isFolder, isLink } from '../../base/real-path.ts';
import { contentsOf, type FileStep, pathAfter, type Removed, type Step } from '../checkpoints/steps.ts';
import { LostText, type Texts } from '../checkpoints/texts.ts';
import { diffLines } from '../lines/diff.ts';
import { describeRanges, type LineRange, mergeTexts, newRange } from '../lines/merge.ts';
import { readOpaque } from '../opaque.ts';
import { statOf } from '../paths.ts';
import type { Document, Workspace } from '../workspace.ts';

/** One file, followed back through the steps. */
export interface Track {
  /** The file as it is now, under its present name. */
  now?: Document;
  /** Its name without the steps, and its text. Undefined: there would be no such file. */
  path: string;
  text?: string;
  /** Kiwi deleted it: what was on disk, and the text that this was. */
  removed?: Removed & { text: string };
  /** Kiwi created it, and it has been changed since. */
  isAdopted?: boolean;
  /** Its mode now, and the one that it would have. */
  mode?: { now: number; was: number };
  /** A program changed it on disk, so that is where it is put back. */
  isOnDisk?: boolean;
  /** It cannot be followed further back. The last of its problems says why. */
  isLost?: boolean;
  /** The steps that concern it, newest first. */
  steps: FileStep[];
  /** What cannot be undone. Each completes "PATH: ...". */
  problems: string[];
}

interface Edit {
  before: string;
  after: string;
}

export async function unwind(
  steps: Pick<Step, 'files' | 'ran'>[],
  { texts }: { texts: Texts },
  workspace: Workspace,
): Promise<Track[]> {
  const unwinder = new Unwinder(texts, workspace);
  for (const { files, ran } of steps.toReversed())
    for (const file of files.toReversed()) await unwinder.undo(file, ran !== undefined);
  return unwinder.finish();
}

class Unwinder {
  /** Which file has each name at the point in time that has been reached. */
  private readonly names = new Map<string, Track>();
  /** Per file: its text before the oldest edit met so far, and the edits that could not be undone whole. */
  private readonly tracks = new Map<Track, { oldest?: string; clashes: Edit[] }>();

  constructor(
    private readonly texts: Texts,
    private readonly workspace: Workspace,
  ) {}

  async undo(step: FileStep, isOnDisk: boolean): Promise<void> {
    const track = await this.at(pathAfter(step), step.kind === 'delete' || 'opaque' in step);
    track.steps.push(step);
    track.isOnDisk ||= isOnDisk;
    if (track.isLost) return;
    try {
      // Its bytes are not needed before it is written, but by then what has its name is gone.
      if (step.kind === 'delete') for (const name of contentsOf(step)) this.texts.bytes(name);
      await this.undoOn(track, step);
    } catch (error) {
      if (!(error instanceof LostText)) throw error;
      track.isLost = true;
      track.problems.push(error.message);
    }
  }

  private async undoOn(track: Track, step: FileStep): Promise<void> {
    const text = (name: string): string => this.texts.text(name);
    if (step.kind === 'mode') return this.unmode(track, step);
    if (step.kind === 'create') return this.uncreate(track, text(step.after));
    if (step.kind === 'delete') return this.undelete(track, { ...step.removed, text: text(step.before) });
    if (track.text === undefined) {
      const isMovedBack = step.kind === 'rename' && (await this.at(step.path, false)).text !== undefined;
      const { path, before, after } = step;
      if (isMovedBack) return this.undo({ kind: 'edit', path, before, after }, track.isOnDisk === true);
      return void track.problems.push('it has been deleted or moved since');
    }
    if (track.now?.opaque && !track.removed) return void track.problems.push('it is no longer a text file');
    this.unedit(track, track.text, { before: text(step.before), after: text(step.after) });
    if (track.now && step.encoding) track.now = { ...track.now, encoding: step.encoding };
    if (step.kind === 'rename') await this.unrename(track, step.path);
  }

  finish(): Track[] {
    for (const [track, { oldest = '', clashes }] of this.tracks) {
      const ranges = track.text === undefined || track.isAdopted ? [] : leftOver(track.text, oldest, clashes);
      if (ranges.length > 0) track.problems.push(`${describeRanges(ranges)} changed again after Kiwi's edit`);
      track.problems = [...new Set(track.problems)];
    }
    return [...this.tracks.keys()].sort((a, b) => a.path.localeCompare(b.path));
  }

  private uncreate(track: Track, created: string): void {
    // A file that Kiwi made and someone else removed is as it should be.
    if (track.text === undefined) track.problems = [];
    else if (track.text === created)
      Object.assign(track, { text: undefined, removed: undefined, mode: undefined, problems: [] });
    else
      Object.assign(track, { isAdopted: true, problems: ['Kiwi created it, but it has been changed since'] });
  }

  private undelete(track: Track, removed: Removed & { text: string }): void {
    if (track.text === undefined) Object.assign(track, { text: removed.text, removed, problems: [] });
    else if (track.text !== removed.text)
      track.problems.push('Kiwi deleted it, but another file has its name');
  }

  private unmode(track: Track, { was, now }: { was: number; now: number }): void {
    if (track.removed) track.removed = { ...track.removed, mode: was };
    if (track.removed || track.text === undefined || !track.now) return;
    const present = (statOf(track.now.path, lstatSync)?.mode ?? 0) & 0o7777;
    // Bit by bit, so that a later chmod of other bits stays.
    const flipped = was ^ now;
    const mode = ((track.mode?.was ?? present) & ~flipped) | (was & flipped);
    track.mode = mode === present ? undefined : { now: present, was: mode };
  }

  private unedit(track: Track, text: string, edit: Edit): void {
    const merged = mergeTexts(edit.after, edit.before, text);
    track.text = merged.text;
    const clashes = this.tracks.get(track)?.clashes ?? [];
    if (merged.conflicts.length > 0) clashes.push(edit);
    this.tracks.set(track, { oldest: edit.before, clashes });
  }

  private async unrename(track: Track, from: string): Promise<void> {
    const there = await this.at(from, true);
    if (there.text !== undefined)
      return void track.problems.push('Kiwi renamed it, but another file has its old name');
    this.add({ path: track.path, steps: [], problems: [] });
    track.path = from;
    this.names.set(from, track);
  }

  /** `asName`: a symlink there counts as itself, even one that leads nowhere. */
  private async at(path: string, asName: boolean): Promise<Track> {
    const known = this.names.get(path);
    if (known) return known;
    const redirected = entryPath(path) !== path;
    // Whatever the name leads to now, it is not the file that was changed.
    if (redirected || (!asName && isLink(path))) return this.addRedirected(path);
    // A folder that took a file's name may be emptied by the same undoing.
    const isFree = asName && !isLink(path) && isFolder(path);
    const now = isFree
      ? undefined
      : await (isLink(path) ? readOpaque(path, this.workspace) : this.read(path));
    return this.add({ now, path, text: now?.text, steps: [], problems: [] });
  }

  private addRedirected(path: string): Track {
    const problems = ['a symlink has taken its place, or that of its folder'];
    return this.add({ path, steps: [], problems, isLost: true });
  }

  private async read(path: string): Promise<Document | undefined> {
    try {
      return await this.workspace.read(path);
    } catch (error) {
      if (!(error instanceof KiwiError)) throw error;
      const standIn = await readOpaque(path, this.workspace).catch(() => undefined);
      return standIn ?? { path, text: error.message, unsaved: false, opaque: true };
    }
  }

  private add(track: Track): Track {
    this.names.set(track.path, track);
    this.tracks.set(track, { clashes: [] });
    return track;
  }
}

/** The lines of `text` on which an edit clashed, but for those that are back to `oldest` all the same. */
function leftOver(text: string, oldest: string, clashes: Edit[]): LineRange[] {
  if (clashes.length === 0) return [];
  const differing = diffLines(oldest, text).map(newRange);
  return clashes
    .flatMap(({ before, after }) => mergeTexts(after, before, text).conflicts)
    .filter((range) => differing.some(({ first, last }) => first <= range.last && range.first <= last))
    .sort((a, b) => a.first - b.first);
}
