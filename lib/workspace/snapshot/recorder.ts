// Says who changed what on disk: each look's changes belong to the work that was running, if any was.
import { homedir } from 'node:os';
import { GRACE_MS, untilAborted } from '../../base/abort.ts';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { isInside } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { Semaphore } from '../../base/semaphore.ts';
import { pruneBySize } from '../checkpoints/prune.ts';
import type { Step } from '../checkpoints/steps.ts';
import type { Checkpoints } from '../checkpoints.ts';
import type { Workspace } from '../workspace.ts';
import { withoutOthersEdits } from './others.ts';
import { type DiskChange, Snapshot } from './snapshot.ts';
import { type Findings, stepsOf } from './steps.ts';

const CONVERSATION_BYTES = 1024 ** 3;
/** Measuring a conversation's checkpoints takes longer than keeping this much. */
const SMALL_BYTES = 1024 * 1024;

/** The clock that stamps files moves only at the kernel's ticks. */
const KERNEL_LAG_MS = 10;

export interface Recording {
  /** One line: "Run make". */
  title: string;
  checkpoints: Checkpoints;
  /** Asked at the end, since a delegated agent's command can outlast a turn. */
  turn(): number;
  /** Ends the wait for the first copy, or for the editor. */
  signal: AbortSignal;
  /** Each part of what the work changed. There are several only if other work came in between. */
  onStep(step: Step): void;
  /** Some of what the work changed is not recorded, or none of it. */
  onFailure(reason: string): void;
}

export class Recorder {
  private readonly root: string;
  private readonly closing = new AbortController();
  private readonly open: Recording[] = [];
  /** Files that Kiwi is changing itself, with a checkpoint of their own. */
  private readonly own = new Set<Set<string>>();
  /** When each recording ran, back to the last look at every file. */
  private spans: { recording: Recording; start: number; end: number }[] = [];
  private snapshot?: Snapshot;
  /** Why there will be none in this run. */
  private refusal?: KiwiError;
  private readonly oneAtATime = new Semaphore(1);

  constructor(
    project: string,
    private readonly workspace: () => Workspace,
  ) {
    this.root = realPath(project);
    if (isInside(this.root, realPath(homedir())))
      this.refusal = new KiwiError('it holds your whole home folder');
  }

  get isWarm(): boolean {
    return this.snapshot !== undefined || this.refusal !== undefined;
  }

  /** Makes the first copy now, so that the first command need not wait for it. */
  warm(): void {
    this.oneAtATime.run(() => this.ready()).catch(() => {});
  }

  async record<T>(recording: Recording, work: () => Promise<T>): Promise<T> {
    try {
      await untilAborted(
        this.oneAtATime.run(() => this.begin(recording)),
        recording.signal,
      );
      return await work();
    } finally {
      // After an interrupt the first copy may go on for long, and nothing has run.
      if (this.open.includes(recording)) await this.oneAtATime.run(() => this.end(recording));
    }
  }

  /** Kiwi's own change to these files is no part of the work that is being recorded. */
  async aside<T>(paths: string[], work: () => Promise<T>): Promise<T> {
    const flush = async (): Promise<void> => {
      if (this.open.length > 0)
        await this.oneAtATime.run(() =>
          this.look(this.open.at(-1)).catch((error) => this.fail(this.open.at(-1), error)),
        );
    };
    const own = new Set(paths.flatMap((path) => [path, realPath(path)]));
    await flush();
    this.own.add(own);
    try {
      return await work();
    } finally {
      await flush();
      this.own.delete(own);
    }
  }

  /** Looks at every file, for what the kernel did not announce. Once a turn is enough, and commands stay quick. */
  async settle(): Promise<void> {
    if (this.spans.length === 0) return;
    await this.oneAtATime.run(async () => {
      const last = this.spans.at(-1)?.recording;
      if (this.snapshot?.isWatched)
        await this.look(this.open.at(-1), false).catch((error) => this.fail(last, error));
      this.spans = this.spans.filter(({ end }) => end === Infinity);
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.oneAtATime.run(async () => this.discard());
  }

  private async ready(): Promise<Snapshot> {
    if (this.refusal) throw this.refusal;
    this.closing.signal.throwIfAborted();
    if (this.open.length === 0 && this.snapshot?.isWasteful) this.discard();
    if (this.snapshot) return this.snapshot;
    try {
      this.snapshot = await Snapshot.take(this.root, this.closing.signal);
    } catch (error) {
      if (error instanceof KiwiError) this.refusal = error;
      throw error;
    }
    pruneBySize().catch(() => {});
    return this.snapshot;
  }

  private discard(): void {
    this.snapshot?.close();
    this.snapshot = undefined;
  }

  private async begin(recording: Recording): Promise<void> {
    try {
      await this.ready();
      if (this.open.length === 0) this.workspace().saves?.watch(true);
      await this.look(this.open.at(-1));
      if (!recording.signal.aborted) {
        this.open.push(recording);
        this.spans.push({ recording, start: Date.now(), end: Infinity });
      }
    } catch (error) {
      this.fail(recording, error);
    }
    if (this.open.length === 0) this.workspace().saves?.watch(false);
  }

  private async end(recording: Recording): Promise<void> {
    const span = this.spans.findLast((each) => each.recording === recording);
    if (span) span.end = Date.now();
    await this.look(recording).catch((error) => this.fail(recording, error));
    this.open.splice(this.open.indexOf(recording), 1);
    if (this.open.length === 0) this.workspace().saves?.watch(false);
  }

  /** The work's result matters more than its record, so nothing is thrown. */
  private fail(recording: Recording | undefined, error: unknown): void {
    this.discard();
    recording?.onFailure(messageOf(error));
  }

  /** What has changed is the work of `running`, or without that the user's. */
  private async look(running: Recording | undefined, quick = true): Promise<void> {
    const { snapshot } = this;
    if (!snapshot) throw new KiwiError('the copy of the project was lost');
    const { since } = snapshot;
    const byOwner = new Map<Recording, DiskChange[]>();
    for (const change of await snapshot.look({ quick })) {
      const owner = change.isUnheard ? this.runningAt(change.after?.ctimeMs ?? 0) : running;
      if (!owner || [...this.own].some((own) => own.has(change.path))) continue;
      if (!byOwner.get(owner)?.push(change)) byOwner.set(owner, [change]);
    }
    for (const [owner, changes] of byOwner) await this.keep(owner, { snapshot, changes, since });
  }

  /** A command that follows at once must not be credited with the last write of the one before. */
  private runningAt(stamp: number): Recording | undefined {
    const within = (lag: number) =>
      this.spans.findLast(({ start, end }) => start - lag <= stamp && Math.floor(stamp) <= end);
    return (within(0) ?? within(KERNEL_LAG_MS))?.recording;
  }

  private async keep(
    recording: Recording,
    { snapshot, since, ...found }: Pick<Findings, 'snapshot' | 'changes' | 'since'>,
  ): Promise<void> {
    const { title, turn, checkpoints, signal } = recording;
    const changes = withoutOthersEdits(found.changes, snapshot, checkpoints, since);
    const saving = this.workspace().saves?.list();
    const saves = saving ? await untilAborted(saving, signal, GRACE_MS).catch(() => []) : [];
    const size = changes.reduce(
      (sum, { before, after }) => sum + (before?.size ?? 0) + (after?.size ?? 0),
      0,
    );
    const room = size < SMALL_BYTES ? size : CONVERSATION_BYTES - (await checkpoints.size());
    const { files, unkept } = await stepsOf(
      { root: this.root, snapshot, changes, since, saves, room },
      checkpoints.texts,
    );
    if (files.length + unkept.length > 0)
      recording.onStep(
        checkpoints.add({ turn: turn(), ran: title, files, ...(unkept.length > 0 && { unkept }) }),
      );
  }
}
