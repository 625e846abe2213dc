import { type FSWatcher, statfsSync, watch } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { textOrNothing } from '../../base/files.ts';

/** ext, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs: every change to them goes through this kernel. */
const LOCAL = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x01021994, 0x794c7630,
]);
/** The user's editor and dev servers need watches too. */
const SHARE_OF_WATCHES = 0.1;

/** Names, by folder. */
export type Touched = Map<string, Set<string | null>>;

const inotifyLimit = (name: string): number => Number(textOrNothing(`/proc/sys/fs/inotify/${name}`));

/** Which folders had a change, where inotify can tell. It only saves work: without it every file is looked at. */
export class Hints {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly maxWatches = inotifyLimit('max_user_watches') * SHARE_OF_WATCHES;
  /** Node does not say when the kernel's queue has overflowed, so a count that comes near is taken for that. */
  private readonly maxEvents = inotifyLimit('max_queued_events') / 2;
  private touched: Touched = new Map();
  private events = 0;
  isOn: boolean;

  constructor(root: string) {
    this.isOn = LOCAL.has(statfsSync(root).type);
  }

  /** Again whenever a folder is listed, since it may be another of the same name. */
  watch(folder: string): void {
    this.unwatch(folder);
    if (this.watchers.size >= this.maxWatches) this.close();
    if (!this.isOn) return;
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        this.touched.set(folder, (this.touched.get(folder) ?? new Set()).add(name));
        this.events++;
      });
      this.watchers.set(
        folder,
        watcher.on('error', () => this.close()),
      );
    } catch {
      this.close();
    }
  }

  unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }

  /** What had a change since the last call. Undefined: anything may have. */
  async take(): Promise<Touched | undefined> {
    // The loop polls between two of its turns, and so hears all that has happened by now.
    await nextTurn();
    await nextTurn();
    const touched = this.isOn && this.events < this.maxEvents ? this.touched : undefined;
    this.touched = new Map();
    this.events = 0;
    return touched;
  }

  close(): void {
    this.isOn = false;
    for (const folder of this.watchers.keys()) this.unwatch(folder);
  }
}
