// A conversation's folder holds one numbered JSON file per step, and texts/ with each content once, by digest.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode, KiwiError, messageOf } from '../base/errors.ts';
import { dataPath } from '../base/folders.ts';
import { entryPath, realPath } from '../base/real-path.ts';
import type { Encoding } from '../base/text/codec.ts';
import { digest } from './digest.ts';
import { recoverWrites } from './journal.ts';
import { fileError, statOf } from './paths.ts';
import { MAX_EDIT_BYTES, readBytes } from './text-file.ts';
import type { Change } from './workspace.ts';

const FORMAT = 1;
const KEPT_DAYS = 30;
const KEPT_CONVERSATIONS = 200;

/** What a deleted name was on disk. With neither `link` nor `bytes`, it was too large to keep. */
export interface Removed {
  mode: number;
  link?: string;
  bytes?: string;
  opaque?: boolean;
}

/** Contents are digests, for `Checkpoints.content`. `folder` is the topmost one that had to be made. */
export type FileStep =
  | { kind: 'create'; path: string; after: string; folder?: string }
  | { kind: 'edit'; path: string; before: string; after: string; encoding?: Encoding }
  | { kind: 'delete'; path: string; before: string; removed: Removed }
  | {
      kind: 'rename';
      path: string;
      to: string;
      before: string;
      after: string;
      encoding?: Encoding;
      folder?: string;
    };

export interface Step {
  number: number;
  turn: number;
  files: FileStep[];
  /** Something done that no checkpoint can undo. */
  irreversible?: string;
}

/** The checkpoint of one change set. */
export interface OpenCheckpoint {
  /** Before the set is tried, so that it can be undone even if Kiwi is killed halfway. */
  expect(changes: Change[]): void;
  /** The same changes, with the text that each file ended up with. */
  settle(changes: Change[]): void;
  cancel(): void;
}

/** What Kiwi changed in one conversation, turn by turn. Touches no disk until the first change. */
export class Checkpoints {
  private readonly folder: string;
  private lastNumber?: number;

  constructor(conversation: string) {
    this.folder = dataPath('checkpoints', encodeURIComponent(conversation));
  }

  open(turn: number): OpenCheckpoint {
    let step: Step | undefined;
    let expected: Change[] = [];
    return {
      expect: (changes) => {
        expected = changes;
        const files = changes.map((change) => this.fileStep(change));
        step = { number: step?.number ?? this.nextNumber(), turn, files };
        this.save(step);
      },
      settle: (changes) => {
        step?.files.forEach((file, index) => {
          const [was, now] = [expected[index], changes[index]];
          if (!step || !was || !now || !('after' in file && 'after' in was && 'after' in now)) return;
          if (now.after === was.after) return;
          file.after = this.keep(now.after);
          this.save(step);
        });
      },
      cancel: () => step && this.drop(step),
    };
  }

  /** Records a command or a commit, for /rewind to list. `what` is a short line. Never throws. */
  noteIrreversible(turn: number, what: string): void {
    try {
      this.save({ number: this.nextNumber(), turn, files: [], irreversible: what });
    } catch {
      // A full disk must not stop the command that may be about to free it.
    }
  }

  /** The files that were changed, by their latest names. */
  async paths(): Promise<string[]> {
    const paths = new Set<string>();
    for (const file of this.steps().flatMap((step) => step.files)) {
      paths.delete(file.path);
      paths.add(file.kind === 'rename' ? file.to : file.path);
    }
    return [...paths];
  }

  /** Oldest first. */
  steps(): Step[] {
    return this.numbers().map((number) => this.load(number));
  }

  content(name: string): Buffer {
    return readBytes(join(this.folder, 'texts', name));
  }

  /** Forgets steps that have been undone, but for the files that `stays` picks. */
  forget(steps: Step[], stays: (file: FileStep) => boolean): void {
    for (const step of steps) {
      const files = step.files.filter(stays);
      if (files.length > 0) this.save({ ...step, files });
      else this.drop(step);
    }
  }

  private fileStep(change: Change): FileStep {
    if (change.kind === 'create') {
      const path = realPath(change.path);
      return { kind: 'create', path, after: this.keep(change.after), folder: missingFolder(path) };
    }
    const before = this.keep(change.before.text);
    const { encoding } = change.before;
    if (change.kind === 'edit')
      return { kind: 'edit', path: realPath(change.path), before, after: this.keep(change.after), encoding };
    const path = entryPath(change.path);
    if (change.kind === 'delete') {
      return {
        kind: 'delete',
        path,
        before,
        removed: { ...this.keepEntry(path), opaque: change.before.opaque },
      };
    }
    const to = entryPath(change.to);
    return {
      kind: 'rename',
      path,
      to,
      before,
      after: this.keep(change.after),
      encoding,
      folder: missingFolder(to),
    };
  }

  private keepEntry(path: string): Removed {
    const stats = statOf(path, fs.lstatSync);
    const mode = (stats?.mode ?? 0) & 0o7777;
    if (stats?.isSymbolicLink()) return { mode, link: fs.readlinkSync(path) };
    return stats?.isFile() && stats.size <= MAX_EDIT_BYTES
      ? { mode, bytes: this.keep(readBytes(path)) }
      : { mode };
  }

  private keep(content: string | Buffer): string {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    const name = digest(content, bytes);
    const path = join(this.folder, 'texts', name);
    if (!fs.existsSync(path)) writeWhole(path, bytes);
    return name;
  }

  private numbers(): number[] {
    if (!fs.existsSync(this.folder)) return [];
    const names = fs.readdirSync(this.folder).filter((name) => /^\d+\.json$/.test(name));
    return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
  }

  private nextNumber(): number {
    this.lastNumber = (this.lastNumber ?? this.numbers().at(-1) ?? 0) + 1;
    return this.lastNumber;
  }

  private stepPath(number: number): string {
    return join(this.folder, `${number}.json`);
  }

  private load(number: number): Step {
    const path = this.stepPath(number);
    let stored: Step & { format: number };
    try {
      stored = JSON.parse(fs.readFileSync(path, 'utf8'));
    } catch (error) {
      throw new KiwiError(
        `The checkpoint ${path} cannot be read (${messageOf(error)}). Remove it to use the rest.`,
      );
    }
    if (stored.format > FORMAT) {
      throw new KiwiError(
        `The checkpoint ${path} has format ${stored.format}, from a newer Kiwi. Update Kiwi.`,
      );
    }
    return { ...stored, number };
  }

  private save({ number, ...step }: Step): void {
    writeWhole(this.stepPath(number), JSON.stringify({ format: FORMAT, ...step }));
  }

  private drop({ number }: Step): void {
    fs.rmSync(this.stepPath(number), { force: true });
  }
}

function missingFolder(path: string): string | undefined {
  const folder = dirname(path);
  return fs.existsSync(folder) ? undefined : (missingFolder(folder) ?? folder);
}

function writeWhole(path: string, content: string | Buffer): void {
  const partial = `${path}.partial`;
  try {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    fs.writeFileSync(partial, content, { mode: 0o600 });
    fs.renameSync(partial, path);
  } catch (error) {
    if (fs.existsSync(partial)) fs.rmSync(partial);
    throw fileError('write a checkpoint in', dirname(path), error);
  }
}

/** At start: restores files whose write a crash cut short, prunes old checkpoints, and returns what to tell the user. */
export async function recoverCheckpoints(): Promise<string[]> {
  const news: string[] = [];
  try {
    news.push(...recoverWrites());
    prune();
  } catch (error) {
    // Another Kiwi that is starting may be pruning too.
    if (!hasCode(error, 'ENOENT')) news.push(`Could not tidy the checkpoints: ${messageOf(error)}`);
  }
  return news;
}

function prune(): void {
  const root = dataPath('checkpoints');
  if (!fs.existsSync(root)) return;
  const cutoff = Date.now() - KEPT_DAYS * 24 * 60 * 60 * 1000;
  const newestFirst = fs
    .readdirSync(root)
    .map((name) => ({ path: join(root, name), changed: fs.statSync(join(root, name)).mtimeMs }))
    .sort((a, b) => b.changed - a.changed);
  for (const [rank, { path, changed }] of newestFirst.entries()) {
    if (changed < cutoff || rank >= KEPT_CONVERSATIONS) fs.rmSync(path, { recursive: true, force: true });
  }
}
