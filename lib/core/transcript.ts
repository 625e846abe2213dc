import { clipLine, count, head, oneLine, tail } from '../base/text/clip.ts';
import { showControls, stripControls } from '../base/text/controls.ts';
import { redactKeys, secretValues } from '../config/credentials.ts';
import type { Event, FileDiff, Hunk, Item } from '../protocol/messages.ts';

/** Characters of a tool's output that the transcript keeps. */
const TOOL_BODY_LIMIT = 16_000;
/** Only this many of the latest tool calls keep their output in memory, so that a long run stays flat. */
const TOOL_BODIES_KEPT = 200;
/** Removed and added lines of one file's diff that the transcript keeps. /diff has them all. */
const DIFF_LINE_LIMIT = 2000;
/** A talkative command is drawn at most this often. */
const OUTPUT_INTERVAL_MS = 50;

type Fields = Partial<Omit<Item, 'id' | 'kind'>>;

export const plain = (text: string): string => stripControls(redactKeys(text)).toWellFormed();
const label = (text: string): string => showControls(oneLine(redactKeys(text), 200)).toWellFormed();

function clipBody(body: string): string {
  if (body.length <= TOOL_BODY_LIMIT) return body;
  return `${head(body, TOOL_BODY_LIMIT / 2)}\n[...]\n${tail(body, TOOL_BODY_LIMIT / 2)}`;
}

function safeDiff(diff: FileDiff): FileDiff {
  const keys = secretValues();
  const safeLines = (lines: string[]): string[] => lines.map((line) => clipLine(redactKeys(line, keys)));
  const hunks: Hunk[] = [];
  let room = DIFF_LINE_LIMIT;
  for (const hunk of diff.hunks) {
    // Half for each side, unless the other needs less.
    const removed = hunk.removed.slice(0, Math.max(room >> 1, room - hunk.added.length));
    const added = hunk.added.slice(0, room - removed.length);
    if (room > 0)
      hunks.push({
        ...hunk,
        above: safeLines(hunk.above),
        removed: safeLines(removed),
        added: safeLines(added),
        below: safeLines(hunk.below),
      });
    room -= removed.length + added.length;
  }
  const cut =
    diff.hunks.reduce((sum, { removed, added }) => sum + removed.length + added.length, 0) - DIFF_LINE_LIMIT;
  const last = hunks.at(-1);
  if (last && cut > 0) last.below = [`[... ${count(cut, 'more changed line')}; /diff shows all]`];
  return { ...diff, hunks };
}

/** No text reaches a frontend but through here, so none can restyle a terminal or show a key. */
function safe(item: Item): Item {
  const { summary, diff, places, isQueued, ...rest } = item;
  return {
    ...rest,
    title: label(item.title),
    body: plain(item.kind === 'tool' ? clipBody(item.body) : item.body),
    ...(isQueued && { isQueued }),
    ...(summary && { summary: label(summary) }),
    ...(places && { places: places.map((place) => ({ ...place, text: label(place.text) })) }),
    ...(diff?.length && { diff: diff.map(safeDiff) }),
  };
}

const isFinal = ({ state }: Item): boolean => state !== 'running' && state !== 'waiting';

/** An item that may still change. */
export interface LiveItem {
  readonly item: Item;
  append(text: string): void;
  /** A state other than `running` or `waiting` is final, and saves the item. */
  update(fields: Fields): void;
  remove(): void;
}

/** What the user sees of a conversation. */
export class Transcript {
  private readonly byId = new Map<number, Item>();
  private withOutput: number[] = [];
  private lastId = 0;

  constructor(
    private readonly emit: (event: Event) => void,
    private readonly log?: { saveItem(item: Item): void; dropItem(id: number): void },
  ) {}

  get items(): Item[] {
    return [...this.byId.values()];
  }

  /** Replaces everything. The caller tells the frontends. */
  reset(items: Item[]): void {
    this.byId.clear();
    this.withOutput = [];
    for (const item of items) {
      this.byId.set(item.id, item);
      this.shedOldOutput(item);
      this.lastId = Math.max(this.lastId, item.id);
    }
    for (const item of this.items) this.byId.set(item.id, safe({ ...item, isQueued: undefined }));
  }

  notice(body: string, title = ''): LiveItem {
    return this.add('notice', { title, body, state: 'done' });
  }

  error(body: string): void {
    this.add('error', { body, state: 'failed' });
  }

  add(kind: Item['kind'], fields: Fields): LiveItem {
    let item: Item = { id: ++this.lastId, kind, title: '', body: '', state: 'running' };
    let unsent = '';
    let timer: NodeJS.Timeout | undefined;
    const { id } = item;
    this.byId.set(id, item);

    const update = (changes: Fields): void => {
      clearTimeout(timer);
      timer = undefined;
      item = safe({ ...item, body: item.body + unsent, ...changes });
      unsent = '';
      // A reset may have dropped this item while its owner was still at work.
      if (!this.byId.has(id)) return;
      this.byId.set(id, item);
      this.emit({ type: 'item', item });
      if (!isFinal(item)) return;
      this.log?.saveItem(item);
      this.shedOldOutput(item);
    };
    const flush = (): void => {
      timer = undefined;
      if (kind === 'tool' && item.body.length + unsent.length > TOOL_BODY_LIMIT) {
        update({ body: tail(item.body + unsent, TOOL_BODY_LIMIT / 2) });
        return;
      }
      // The second half of a character may still be on its way.
      const end = /[\ud800-\udbff]$/.test(unsent) ? -1 : unsent.length;
      const text = plain(unsent.slice(0, end));
      unsent = unsent.slice(end);
      item = { ...item, body: item.body + text };
      if (!this.byId.has(id)) return;
      this.byId.set(id, item);
      this.emit({ type: 'append', id, text });
    };

    update(fields);
    return {
      get item() {
        return item;
      },
      update,
      append(text) {
        unsent += text;
        if (kind !== 'tool') return flush();
        if (unsent.length > 2 * TOOL_BODY_LIMIT) unsent = tail(unsent, TOOL_BODY_LIMIT + 1);
        timer ??= setTimeout(flush, OUTPUT_INTERVAL_MS);
      },
      remove: () => {
        if (!this.byId.delete(id)) return;
        this.emit({ type: 'remove', id });
        if (isFinal(item)) this.log?.dropItem(id);
      },
    };
  }

  private shedOldOutput(latest: Item): void {
    if (latest.kind !== 'tool' || !latest.body || this.withOutput.push(latest.id) <= TOOL_BODIES_KEPT) return;
    const oldest = this.byId.get(this.withOutput.shift() ?? 0);
    if (oldest)
      this.byId.set(oldest.id, { ...oldest, body: "This older output is only in the conversation's log." });
  }
}
