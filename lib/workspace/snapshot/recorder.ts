// Says who changed what on disk: each look's changes belong to the work that was running, if any was.
import { homedir } from 'node:os';
import { GRACE_MS, untilAborted } from '../../base/abort.ts';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { isInside } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { pruneBySize } from '../checkpoints/prune.ts';
import type { Step } from '../checkpoints/steps.ts';
import type { Checkpoints } from '../checkpoints.ts';
import type { Workspace } from '../workspace.ts';
import { withoutOthersEdits } from './others.ts';
import { Snapshot } from './snapshot.ts';
import { stepsOf } from './steps.ts';

const CONVERSATION_BYTES = 1024 ** 3;
/** Measuring a conversation's checkpoints takes longer than keeping this much. */
const SMALL_BYTES = 1024 * 1024;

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
  private snapshot?: Snapshot;
  /** Why there will be none in this run. */
  private refusal?: KiwiError;
  private last: Promise<unknown> = Promise.resolve();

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
    this.inTurn(() => this.ready()).catch(() => {});
  }

  async record<T>(recording: Recording, work: () => Promise<T>): Promise<T> {
    try {
      await untilAborted(
        this.inTurn(() => this.begin(recording)),
        recording.signal,
      );
      return await work();
    } finally {
      // After an interrupt the first copy may go on for long, and nothing has run.
      if (this.open.includes(recording)) await this.inTurn(() => this.end(recording));
    }
  }

  /** Kiwi's own change to these files is no part of the work that is being recorded. */
  async aside<T>(paths: string[], work: () => Promise<T>): Promise<T> {
    const flush = async (): Promise<void> => {
      if (this.open.length > 0) await this.inTurn(() => this.flush(this.open.at(-1)));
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

  async close(): Promise<void> {
    this.closing.abort();
    await this.inTurn(async () => this.discard());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(() => {});
    return result;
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
      const snapshot = await this.ready();
      if (this.open.length > 0) await this.flush(this.open.at(-1));
      else {
        this.workspace().saves?.watch(true);
        await snapshot.look({ quick: true });
      }
      if (!recording.signal.aborted) this.open.push(recording);
    } catch (error) {
      this.discard();
      recording.onFailure(messageOf(error));
    }
    if (this.open.length === 0) this.workspace().saves?.watch(false);
  }

  private async end(recording: Recording): Promise<void> {
    await this.flush(recording);
    this.open.splice(this.open.indexOf(recording), 1);
    if (this.open.length === 0) this.workspace().saves?.watch(false);
  }

  /** Never throws: the work's result matters more than its record. */
  private async flush(recording: Recording | undefined): Promise<void> {
    const { root, snapshot } = this;
    if (!recording) return;
    const { title, turn, checkpoints, signal } = recording;
    try {
      if (!snapshot) throw new KiwiError('the copy of the project was lost');
      const { since } = snapshot;
      const found = (await snapshot.look()).filter(({ path }) => ![...this.own].some((own) => own.has(path)));
      if (found.length === 0) return;
      const changes = withoutOthersEdits(found, snapshot, checkpoints, since);
      const saves = await untilAborted(
        this.workspace().saves?.list() ?? Promise.resolve([]),
        signal,
        GRACE_MS,
      ).catch(() => []);
      const size = changes.reduce(
        (sum, { before, after }) => sum + (before?.size ?? 0) + (after?.size ?? 0),
        0,
      );
      const room = size < SMALL_BYTES ? size : CONVERSATION_BYTES - (await checkpoints.size());
      const { files, unkept } = await stepsOf(
        { root, snapshot, changes, since, saves, room },
        checkpoints.texts,
      );
      if (files.length + unkept.length > 0)
        recording.onStep(
          checkpoints.add({ turn: turn(), ran: title, files, ...(unkept.length > 0 && { unkept }) }),
        );
    } catch (error) {
      this.discard();
      recording.onFailure(messageOf(error));
    }
  }
}
