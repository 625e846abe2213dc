import { KiwiError } from '../base/errors.ts';
import { realPath } from '../base/real-path.ts';
import { digest } from './digest.ts';
import { CLOCK_TICK_MS, signatureOf, statOf } from './paths.ts';
import type { Workspace } from './workspace.ts';

/** Offsets in a text, without `end` itself. */
export interface Span {
  start: number;
  end: number;
}

interface Sight {
  path: string;
  digest: string;
  /** The parts of this text that the model has not been shown. */
  unseen: Span[];
  /** The rest of it was read in this step, so the model has yet to be shown it. */
  isOnItsWay?: boolean;
  /** What the file held when it was last looked at for news. */
  reported: string;
  /** The file's signature then, if that can be trusted to show a change. */
  signature?: string;
}

const allOf = (text: string): Span[] => (text ? [{ start: 0, end: text.length }] : []);
const GONE = 'gone';
/** Each look costs a `stat` for each file, so steps that follow each other closely share one. */
const MANY_FILES = 100;
const MANY_FILES_GAP_MS = 250;

/** Which text of each file one agent's model has seen. */
export class SeenFiles {
  private readonly sights = new Map<string, Sight>();
  /** Files of which the model was told that the editor has not saved them. */
  readonly unsaved = new Set<string>();
  private isInStep = false;
  private lookedAt = 0;

  /** The model wrote all the calls of a step before it saw any result, so reads in `step` count only after it. */
  async during(step: () => Promise<void>): Promise<void> {
    this.isInStep = true;
    try {
      await step();
    } finally {
      this.isInStep = false;
      for (const sight of this.sights.values()) sight.isOnItsWay = false;
    }
  }

  /** Undefined forgets the file. `shown` is what a read gave; without it, the model wrote the text. */
  record(path: string, text: string | undefined, shown?: Span[]): void {
    const key = realPath(path);
    if (text === undefined) {
      this.sights.delete(key);
      return;
    }
    const now = digest(text);
    const known = this.sights.get(key);
    const unseen = shown?.reduce(without, known?.digest === now ? known.unseen : allOf(text)) ?? [];
    const isOnItsWay = this.isInStep && shown && !(isWhole(known) && known?.digest === now);
    this.sights.set(key, { path, digest: now, unseen, isOnItsWay, reported: now });
  }

  /** The model's own edit: it knows the result as well as it knew the text before. */
  follow(path: string, before: string, after: string, to = path): void {
    const known = this.sights.get(realPath(path));
    this.sights.delete(realPath(path));
    const [old, now] = [digest(before), digest(after)];
    const whole = known?.digest === old && known.unseen.length === 0;
    // A change by someone else that was not reported yet is still news.
    const reported = known && known.reported !== old ? known.reported : now;
    this.sights.set(realPath(to), {
      path: to,
      digest: now,
      unseen: whole ? [] : allOf(after),
      isOnItsWay: known?.isOnItsWay,
      reported,
    });
  }

  /** For a change of which the model was shown only a part. */
  doubt(path: string): void {
    const known = this.sights.get(realPath(path));
    if (known) known.digest = '';
  }

  /** Whether the model has seen this very text, and all of it. */
  isCurrent(path: string, text: string): boolean {
    const known = this.sights.get(realPath(path));
    return isWhole(known) && known?.digest === digest(text);
  }

  /** Files that changed since the model saw them. Each change is reported once. */
  async changed(workspace: Workspace): Promise<string[]> {
    const isTooSoon = this.sights.size > MANY_FILES && performance.now() - this.lookedAt < MANY_FILES_GAP_MS;
    if (this.sights.size === 0 || isTooSoon) return [];
    this.lookedAt = performance.now();
    const buffers = new Map((await workspace.unsaved()).map(({ path, text }) => [realPath(path), text]));
    const changed: string[] = [];
    for (const [key, sight] of this.sights) {
      const buffer = buffers.get(key);
      if (buffer !== undefined) sight.signature = undefined;
      const now = buffer === undefined ? await savedDigest(sight, workspace) : digest(buffer);
      if (now !== sight.reported) changed.push(sight.path);
      sight.reported = now;
    }
    return changed;
  }
}

async function savedDigest(sight: Sight, workspace: Workspace): Promise<string> {
  try {
    const stats = statOf(sight.path);
    if (signatureOf(stats) === sight.signature) return sight.reported;
    const settled = Date.now() - (stats?.ctimeMs ?? 0) > CLOCK_TICK_MS;
    sight.signature = settled ? signatureOf(stats) : undefined;
    const document = await workspace.read(sight.path);
    return document ? digest(document.text) : GONE;
  } catch (error) {
    if (error instanceof KiwiError) return GONE;
    throw error;
  }
}

function isWhole(sight: Sight | undefined): boolean {
  return sight?.unseen.length === 0 && !sight.isOnItsWay;
}

function without(spans: Span[], cut: Span): Span[] {
  return spans
    .flatMap(({ start, end }) => [
      { start, end: Math.min(end, cut.start) },
      { start: Math.max(start, cut.end), end },
    ])
    .filter(({ start, end }) => start < end);
}
