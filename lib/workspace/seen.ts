import { KiwiError } from '../base/errors.ts';
import { realPath } from '../base/real-path.ts';
import { digest } from './digest.ts';
import type { LineRange } from './lines/merge.ts';
import { signatureOf, statOf } from './paths.ts';
import type { Workspace } from './workspace.ts';

interface Sight {
  path: string;
  digest: string;
  /** The lines of this text that the model has not been shown. */
  unseen: LineRange[];
  /** What the file held when it was last looked at for news. */
  reported: string;
  /** The file's signature then, if that can be trusted to show a change. */
  signature?: string;
}

const EVERY_LINE: LineRange[] = [{ first: 1, last: Infinity }];
const GONE = 'gone';
/** A second write within one tick of the file system's clock leaves the timestamps as they are. */
const CLOCK_TICK_MS = 100;

/** Which text of each file one agent's model has seen. */
export class SeenFiles {
  private readonly sights = new Map<string, Sight>();

  /** Undefined forgets the file. `shown` is for a part of it, and runs to Infinity if it has the last line. */
  record(path: string, text: string | undefined, shown?: LineRange): void {
    const key = realPath(path);
    if (text === undefined) {
      this.sights.delete(key);
      return;
    }
    const now = digest(text);
    const known = this.sights.get(key);
    const unseen = shown ? without(known?.digest === now ? known.unseen : EVERY_LINE, shown) : [];
    this.sights.set(key, { path, digest: now, unseen, reported: now });
  }

  /** The model's own edit: it knows the result as well as it knew the text before. */
  follow(path: string, before: string, after: string, to = path): void {
    const known = this.sights.get(realPath(path));
    this.sights.delete(realPath(path));
    const [old, now] = [digest(before), digest(after)];
    const whole = known?.digest === old && known.unseen.length === 0;
    // A change by someone else that was not reported yet is still news.
    const reported = known && known.reported !== old ? known.reported : now;
    this.sights.set(realPath(to), { path: to, digest: now, unseen: whole ? [] : EVERY_LINE, reported });
  }

  /** Whether the model has seen this very text, and all of it. */
  isCurrent(path: string, text: string): boolean {
    const known = this.sights.get(realPath(path));
    return known?.unseen.length === 0 && known.digest === digest(text);
  }

  /** Files that changed since the model saw them. Each change is reported once. */
  async changed(workspace: Workspace): Promise<string[]> {
    if (this.sights.size === 0) return [];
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

function without(ranges: LineRange[], cut: LineRange): LineRange[] {
  return ranges
    .flatMap(({ first, last }) => [
      { first, last: Math.min(last, cut.first - 1) },
      { first: Math.max(first, cut.last + 1), last },
    ])
    .filter(({ first, last }) => first <= last && first < Infinity);
}
