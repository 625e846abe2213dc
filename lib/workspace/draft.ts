import { lstatSync } from 'node:fs';
import { KiwiError } from '../base/errors.ts';
import { entryPath, isLink, realPath } from '../base/real-path.ts';
import { checkNoMarker } from './markers.ts';
import { readOpaque } from './opaque.ts';
import { statOf } from './paths.ts';
import { checkFolderWritable } from './text-file.ts';
import type { Change, Document, Workspace } from './workspace.ts';

/** One file, under whichever spellings it was named. A slot is replaced, never changed. */
interface Slot {
  readonly key: string;
  readonly path: string;
  readonly before: Document | undefined;
  /** Undefined: there is to be no file here. */
  readonly text: string | undefined;
  /** The key of the slot whose file was moved here. */
  readonly from?: string;
}

/** Changes that tools have staged and nobody has applied. Consecutive calls share one, and see each other's. */
export class Draft {
  private slots = new Map<string, Slot>();
  private readonly staged: string[] = [];
  /** The first name met of each file with several hard links, by device and inode. */
  private readonly twins = new Map<string, string>();

  constructor(private readonly workspace: Workspace) {}

  /** The staged text, else the workspace's. */
  async read(path: string): Promise<Document | undefined> {
    const { before, text } = await this.content(path);
    if (text === undefined) return undefined;
    return { path, text, unsaved: before?.unsaved ?? false };
  }

  /** What the file held before anything was staged. */
  async original(path: string): Promise<Document | undefined> {
    return (await this.content(path)).before;
  }

  async write(path: string, text: string): Promise<void> {
    const slot = await this.content(path);
    checkNoMarker(slot.text ?? '', text);
    await this.stage({ ...slot, text });
  }

  /** Removes the name: of a symlink the link, not its target. The file need not be text. */
  async delete(path: string): Promise<void> {
    await this.stage({ ...(await this.leaving(path, 'deleted')), text: undefined });
  }

  async rename(path: string, to: string): Promise<void> {
    const source = await this.leaving(path, 'renamed');
    if (source.before?.opaque)
      throw new KiwiError(`${path} is not a plain text file. Move it with a command.`);
    const target = await this.load(entryPath(to), to);
    if (target.text !== undefined || isLink(to)) throw new KiwiError(`${to} already exists.`);
    await this.stage(
      { ...target, text: source.text, from: source.from ?? source.key },
      {
        ...source,
        text: undefined,
        from: undefined,
      },
    );
  }

  /** Remembers the present state: `touched` lists the paths staged since, and `rollBack` unstages them. */
  mark(): { touched(): string[]; rollBack(): void } {
    const slots = new Map(this.slots);
    const { length } = this.staged;
    return {
      touched: () => [...new Set(this.staged.slice(length))],
      rollBack: () => {
        this.slots = new Map(slots);
        this.staged.length = length;
      },
    };
  }

  /** One net change per file. */
  changes(): Change[] {
    const slots = [...this.slots.values()];
    const moved = new Set(slots.map((slot) => this.origin(slot)));
    return slots.flatMap((slot) => (moved.has(slot) ? [] : (this.changeOf(slot) ?? [])));
  }

  private changeOf(slot: Slot): Change | undefined {
    const { path, before, text } = slot;
    if (text === before?.text) return undefined;
    if (text === undefined) return before && { kind: 'delete', path, before };
    if (before) return { kind: 'edit', path, before, after: text };
    const origin = this.origin(slot);
    if (!origin?.before) return { kind: 'create', path, after: text };
    return { kind: 'rename', path: origin.path, to: path, before: origin.before, after: text };
  }

  /** The slot that this one's file comes from, if all in all that is a rename. */
  private origin({ before, text, from }: Slot): Slot | undefined {
    const origin = from === undefined || before || text === undefined ? undefined : this.slots.get(from);
    return origin?.before && origin.text === undefined ? origin : undefined;
  }

  private async stage(slot: Slot, vacated?: Slot): Promise<void> {
    const { rollBack } = this.mark();
    for (const each of vacated ? [vacated, slot] : [slot]) {
      this.slots.set(each.key, each);
      this.staged.push(each.path);
    }
    try {
      const change = this.changeOf(slot);
      if (slot.before?.opaque) checkFolderWritable(slot.path);
      else if (change) await this.workspace.check?.(change);
    } catch (error) {
      rollBack();
      throw error;
    }
  }

  /** The slot that holds the text which `path` leads to. */
  private async content(path: string): Promise<Slot> {
    if (this.slots.get(entryPath(path))?.before?.opaque) {
      throw new KiwiError(`${path} is being deleted. Use it again in a later step.`);
    }
    return this.load(this.firstTwin(realPath(path)), path);
  }

  private firstTwin(key: string): string {
    const stats = statOf(key);
    if (!stats?.isFile() || stats.nlink < 2 || this.slots.has(key)) return key;
    const inode = `${stats.dev}:${stats.ino}`;
    const twin = this.twins.get(inode);
    if (twin !== undefined && this.slots.get(twin)?.text !== undefined) return twin;
    this.twins.set(inode, key);
    return key;
  }

  private async load(key: string, path: string): Promise<Slot> {
    const known = this.slots.get(key);
    if (known) return known;
    const before = await this.workspace.read(path);
    const slot = this.slots.get(key) ?? { key, path, before, text: before?.text };
    this.slots.set(key, slot);
    return slot;
  }

  /** The slot of a name that is about to go, spelled as it is here. */
  private async leaving(path: string, verb: string): Promise<Slot> {
    const key = entryPath(path);
    if (statOf(path, lstatSync)?.isDirectory()) throw new KiwiError(`${path} is a folder, not a file.`);
    const opaque = this.slots.has(key) ? undefined : await readOpaque(path, this.workspace);
    const slot = opaque ? { key, path, before: opaque, text: opaque.text } : await this.load(key, path);
    if (slot.text === undefined) throw new KiwiError(`${path} does not exist.`);
    if (slot.before?.unsaved) {
      throw new KiwiError(
        `${path} has unsaved work in the editor, so it cannot be ${verb}. Ask the user to save it.`,
      );
    }
    return { ...slot, path, before: slot.before && { ...slot.before, path } };
  }
}
