// A copy of a project's files as they were at the last look, which says what has changed since.
import * as fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { pacer } from '../../base/pacer.ts';
import { inspect } from '../../base/real-path.ts';
import { CLOCK_TICK_MS, signatureOf } from '../paths.ts';
import { MAX_EDIT_BYTES } from '../text-file.ts';
import { Copies, type Copy } from './copies.ts';
import { Hints, type Touched } from './hints.ts';
import { type IsIgnored, ignoreRulesOf } from './ignored.ts';

const MAX_FILES = 250_000;

/** A file or symlink at one time. A file has no `copy` if it was too large, or could not be read. */
export interface Version
  extends Pick<fs.Stats, 'ino' | 'size' | 'mode' | 'mtimeMs' | 'ctimeMs' | 'birthtimeMs'> {
  path: string;
  link?: string;
  copy?: Copy;
  /** It was looked at so soon after a write that another would leave its timestamps as they are. */
  isFresh: boolean;
}

export interface DiskChange {
  path: string;
  before?: Version;
  after?: Version;
  /** The topmost new folder above a new file. */
  folder?: string;
  /** A new repository that it is in. */
  repository?: string;
  /** The kernel did not announce it, so it may be older than the last quick look. */
  isUnheard?: boolean;
}

interface Folder extends Pick<DiskChange, 'path' | 'folder' | 'repository'> {
  /** Unset while its listing cannot be trusted to be the same for the same timestamps. */
  signature?: string;
  identity?: string;
  files: Map<string, Version | undefined>;
  folders: Set<string>;
  ignored: Set<string>;
}

interface Look {
  changes: DiskChange[];
  isIgnored: IsIgnored;
  /** Judges every name anew, and not only the new ones. */
  hasNewRules?: boolean;
  /** A folder was replaced, which the folders below it do not hear of. */
  isUpset?: boolean;
}

const newFolder = (path: string, folder?: string, repository?: string): Folder => ({
  path,
  folder,
  repository,
  files: new Map(),
  folders: new Set(),
  ignored: new Set(),
});

/** What has become a FIFO or a symlink since it was looked at is neither waited for nor followed. */
function readPlain(path: string): Buffer {
  const file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
  try {
    return fs.readFileSync(file);
  } finally {
    fs.closeSync(file);
  }
}

export class Snapshot {
  /** No file that is older than this was made after the last look. */
  since = 0;
  private readonly folders = new Map<string, Folder>();
  private readonly hints: Hints;
  private readonly copies: Copies;
  private readonly pace = pacer();
  private size = 0;

  private constructor(
    root: string,
    private readonly rules: () => IsIgnored,
    private readonly signal: AbortSignal,
    room?: number,
  ) {
    this.hints = new Hints(root);
    this.copies = new Copies(room);
    this.folders.set(root, newFolder(root));
  }

  /** `root` is a real path. After `signal` aborts, all that is left to do is `close`. */
  static async take(root: string, signal: AbortSignal, room?: number): Promise<Snapshot> {
    const snapshot = new Snapshot(root, await ignoreRulesOf(root), signal, room);
    try {
      await snapshot.look();
      return snapshot;
    } catch (error) {
      snapshot.close();
      throw error;
    }
  }

  /** Whether a quick look is any quicker, and so may miss something. */
  get isWatched(): boolean {
    return this.hints.isOn;
  }

  get isWasteful(): boolean {
    return this.copies.isWasteful;
  }

  bytesOf({ copy }: Version): Buffer | undefined {
    return copy && this.copies.get(copy);
  }

  /** Brings the copy up to date. `quick` trusts the kernel to say where to look, which misses mmap and hard links. */
  async look({ quick = false } = {}): Promise<DiskChange[]> {
    const [isFirst, started] = [this.since === 0, Date.now() - CLOCK_TICK_MS];
    const look: Look = { changes: [], isIgnored: this.rules() };
    const touched = await this.hints.take();
    await this.walk(look, quick ? touched : undefined);
    if (quick && look.isUpset) await this.walk(look);
    // What has come into view, or gone out of it, has not changed.
    const unhidden: Look = { changes: [], isIgnored: this.rules(), hasNewRules: true };
    if (!isFirst && look.changes.some(({ path }) => basename(path) === '.gitignore'))
      await this.walk(unhidden);
    await this.copy([...look.changes, ...unhidden.changes]);
    this.since = started;
    const changes = isFirst ? [] : look.changes.filter((change) => this.differs(change));
    for (const change of changes) {
      const { path, before, after } = change;
      if (touched && after && before?.ino === after.ino)
        change.isUnheard = !touched.get(dirname(path))?.has(basename(path));
    }
    return changes;
  }

  close(): void {
    this.hints.close();
    this.copies.close();
  }

  /** A new folder is met later in the same loop. */
  private async walk(look: Look, only?: Touched): Promise<void> {
    for (const folder of this.folders.values()) {
      if (only && folder.identity && !only.has(folder.path)) continue;
      this.list(folder, look);
      for (const [name, before] of folder.files) {
        this.compare(folder, name, before, look);
        if (this.pace.isDue()) await this.pace.rest(this.signal);
      }
      folder.folder = folder.repository = undefined;
      if (this.size > MAX_FILES)
        throw new KiwiError(`it has over ${MAX_FILES.toLocaleString('en')} files that are not ignored`);
    }
  }

  private list(folder: Folder, look: Look): void {
    const { path, files, folders, ignored } = folder;
    const stats = inspect(path);
    if (signatureOf(stats) === folder.signature && !look.hasNewRules) return;
    const identity = `${stats?.ino}:${stats?.birthtimeMs}`;
    look.isUpset ||= folder.identity !== undefined && folder.identity !== identity;
    folder.identity = identity;
    folder.signature = stats && !isFresh(stats) ? signatureOf(stats) : undefined;
    let entries: fs.Dirent[];
    try {
      if (stats?.isDirectory()) this.hints.watch(path);
      entries = stats?.isDirectory() ? fs.readdirSync(path, { withFileTypes: true }) : [];
    } catch {
      return;
    }
    if (folder.folder && entries.some(({ name }) => name === '.git')) folder.repository ??= path;

    const [wasIgnored, gone] = [new Set(ignored), new Set(folders)];
    ignored.clear();
    for (const entry of entries) {
      const [{ name }, isFolder] = [entry, entry.isDirectory()];
      const isKnown = (isFolder ? folders : files).has(name);
      const inner = `${path}/${name}`;
      const asksRules = look.hasNewRules || !(isKnown || wasIgnored.has(name));
      if (asksRules ? look.isIgnored(inner, isFolder) : !isKnown) {
        ignored.add(name);
        if (files.has(name) && !isFolder) this.remove(folder, name, look);
      } else if (isFolder) {
        gone.delete(name);
        folders.add(name);
        if (!isKnown) this.folders.set(inner, newFolder(inner, folder.folder ?? inner, folder.repository));
      } else if (!isKnown) {
        files.set(name, undefined);
        this.size++;
      }
    }
    for (const name of gone) this.removeFolder(folder, name, look);
  }

  private compare(folder: Folder, name: string, before: Version | undefined, look: Look): void {
    const path = before?.path ?? `${folder.path}/${name}`;
    const stats = inspect(path);
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) {
      this.remove(folder, name, look);
      return;
    }
    if (before && !before.isFresh && isSame(before, stats)) return;
    const { ino, size, mode, mtimeMs, ctimeMs, birthtimeMs } = stats;
    const after = { path, ino, size, mode, mtimeMs, ctimeMs, birthtimeMs, isFresh: false };
    folder.files.set(name, after);
    look.changes.push({ path, before, after, folder: folder.folder, repository: folder.repository });
  }

  private remove(folder: Folder, name: string, look: Look): void {
    const before = folder.files.get(name);
    folder.files.delete(name);
    this.size--;
    if (before) look.changes.push({ path: before.path, before });
  }

  private removeFolder(parent: Folder, name: string, look: Look): void {
    const folder = this.folders.get(`${parent.path}/${name}`);
    parent.folders.delete(name);
    if (!folder) return;
    for (const inner of folder.files.keys()) this.remove(folder, inner, look);
    for (const inner of folder.folders) this.removeFolder(folder, inner, look);
    this.folders.delete(folder.path);
    this.hints.unwatch(folder.path);
  }

  /** The smallest first, so that as few as can be go without. */
  private async copy(changes: DiskChange[]): Promise<void> {
    for (const { before } of changes) this.copies.outdate(before?.copy);
    const versions = changes.flatMap(({ after }) => after ?? []).sort((a, b) => a.size - b.size);
    for (const version of versions) {
      const { path, size, mode } = version;
      version.isFresh = isFresh(version);
      try {
        if ((mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK) version.link = fs.readlinkSync(path);
        else if (size <= MAX_EDIT_BYTES && this.copies.hasRoom(size))
          version.copy = this.copies.put(readPlain(path));
      } catch {
        // It is then named as one of which there is no copy.
      }
      if (this.pace.isDue()) await this.pace.rest(this.signal);
    }
  }

  private differs({ before, after }: DiskChange): boolean {
    if (!before || !after || before.mode !== after.mode || before.link !== after.link) return true;
    if (before.copy && after.copy) return !this.copies.get(before.copy).equals(this.copies.get(after.copy));
    return after.link === undefined && (before.size !== after.size || before.mtimeMs !== after.mtimeMs);
  }
}

const isFresh = ({ ctimeMs }: { ctimeMs: number }): boolean => Date.now() - ctimeMs < CLOCK_TICK_MS;

const isSame = (known: Version, now: fs.Stats): boolean =>
  known.ctimeMs === now.ctimeMs &&
  known.mtimeMs === now.mtimeMs &&
  known.size === now.size &&
  known.ino === now.ino &&
  known.mode === now.mode;
