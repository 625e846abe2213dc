import { basename, join, relative } from 'node:path';
import { cleaned, History, noteBlock } from '../agent/history.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import { branchOf } from '../base/git-folders.ts';
import { isInside } from '../base/project-dirs.ts';
import { replaceFile } from '../base/replace-file.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { CONVERSATION_FORMAT, type LogRecord, type Rewind } from '../history/format.ts';
import { type Label, readLabel, writeLabel } from '../history/label.ts';
import { ConversationLog } from '../history/log.ts';
import { parseLog } from '../history/reader.ts';
import { newConversationPath } from '../history/saved.ts';
import type { Item, Todo, Usage } from '../protocol/messages.ts';
import { Checkpoints } from '../workspace/checkpoints.ts';

type Warn = (warning: string) => void;

/** How many of `records` a rewind keeps. */
function keptBy({ rewindTo, beforeReply }: Rewind, records: LogRecord[]): number {
  const start = records.findIndex((record) => record.type === 'turn' && record.turn === rewindTo);
  if (start < 0) return records.length;
  if (!beforeReply) return start;
  let [end, replies] = [start + 1, 0];
  for (const [offset, { type }] of records.slice(end).entries()) {
    if (type === 'turn' || (type === 'reply' && ++replies === beforeReply)) break;
    // A reply's words reach the transcript before the reply reaches the log, and go with it.
    if (type !== 'item' && type !== 'usage') end = start + offset + 2;
  }
  return end;
}

/** The records that still stand, once each rewind has taken back its turns. */
function standing(records: LogRecord[]): LogRecord[] {
  let kept: LogRecord[] = [];
  const beforeRewinds: LogRecord[][] = [];
  for (const record of records) {
    if (record.type === 'segment' && record.rewindTo !== undefined) {
      beforeRewinds.push(kept);
      kept = kept.slice(0, keptBy(record, kept));
    }
    if (record.type === 'segment' && record.redo) kept = beforeRewinds.pop() ?? kept;
    kept.push(record);
  }
  return kept;
}

/** A conversation's log, and the state that it folds to. Permissions are never part of it. */
export class ConversationRecord {
  readonly checkpoints: Checkpoints;
  history = this.emptyHistory();
  todos: Todo[] = [];
  turns: { turn: number; prompt: string }[] = [];
  /** Counts rewound turns too, so that a number is never used again. */
  lastTurn = 0;
  readonly usage: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  label: Label = {};
  /** Records wait here until the first turn, so that opening Kiwi leaves no empty conversation behind. */
  private early?: LogRecord[];
  /** If not, they stay there. */
  private isSaved = true;
  /** The log ends in an older format, and what is added must say where the present one starts. */
  private isOlder = false;
  /** The replies so far in the turn that this process started last. */
  private replies?: number;

  private constructor(private readonly log: ConversationLog) {
    this.checkpoints = new Checkpoints(log.id, () => this.replies || undefined);
  }

  static create(project: string, warn: Warn, isSaved = true): ConversationRecord {
    const record = new ConversationRecord(new ConversationLog(newConversationPath(project), warn));
    record.isSaved = isSaved;
    record.early = [
      { type: 'header', format: CONVERSATION_FORMAT, project, created: new Date().toISOString() },
    ];
    return record;
  }

  /** Opens a saved conversation, and returns it with its transcript. */
  static resume(path: string, warn: Warn): { record: ConversationRecord; items: Item[]; warning?: string } {
    const log = new ConversationLog(path, warn);
    try {
      const { records, damaged, format } = parseLog(log.claim(), path);
      const record = new ConversationRecord(log);
      record.isOlder = format !== CONVERSATION_FORMAT;
      for (const entry of records) {
        if (entry.type === 'usage') record.total(entry.usage);
        if (entry.type === 'turn') record.lastTurn = Math.max(record.lastTurn, entry.turn);
      }
      const items = record.replay(records);
      record.label = { title: record.turns[0]?.prompt, ...readLabel(path) };
      if (record.label.unfinished) record.endTurn();
      const warning = `Skipped ${count(damaged.length, 'damaged line')} in conversation ${log.id} (the first is line ${damaged[0]}). The rest is intact.`;
      if (!damaged.length || items.some(({ body }) => body === warning)) return { record, items };
      // Thinking is signed against the history as it was before the damage.
      if (record.history.frame) record.history.startSegment(record.history.frame);
      return { record, items, warning };
    } catch (error) {
      log.close();
      throw error instanceof KiwiError
        ? error
        : new KiwiError(`${path} cannot be opened: ${messageOf(error)}`);
    }
  }

  get path(): string {
    return this.log.path;
  }

  get id(): string {
    return this.log.id;
  }

  /** The whole log. */
  text(): string {
    return this.log.text();
  }

  startTurn(prompt: string, branch?: string): number {
    const turn = { turn: ++this.lastTurn, prompt: cleaned(oneLine(prompt, 200)) };
    if (this.isSaved) {
      const early = this.early ?? [];
      this.early = undefined;
      for (const record of early) this.append(record);
    }
    this.append({ type: 'turn', ...turn });
    this.turns.push(turn);
    this.replies = 0;
    this.relabel({ title: this.label.title ?? turn.prompt, branch, unfinished: true });
    return turn.turn;
  }

  /** Not called for a turn that ends only because Kiwi does. */
  endTurn(): void {
    this.relabel({ unfinished: undefined });
  }

  noteSession(session: Label['session']): void {
    if (JSON.stringify(session) !== JSON.stringify(this.label.session)) this.relabel({ session });
  }

  rename(title: string): void {
    this.relabel({ title: cleaned(oneLine(title, 200)) });
  }

  /**
   * Saves a copy, with its checkpoints, as a conversation of the checkout `to`, and returns its path. It ends
   * just `before` that turn, and its model is told `news`.
   */
  copy({
    from,
    to,
    before = Infinity,
    news,
  }: {
    from: string;
    to: string;
    before?: number;
    news: string;
  }): string {
    const kept = parseLog(this.text(), this.log.path).records;
    const end = kept.findIndex((record) => record.type === 'turn' && record.turn === before);
    const told: LogRecord[] = news ? [{ type: 'queue', content: [noteBlock(news)] }] : [];
    const header: LogRecord = {
      type: 'header',
      format: CONVERSATION_FORMAT,
      project: to,
      created: new Date().toISOString(),
    };
    const records = [
      header,
      ...kept.slice(0, end < 0 ? undefined : end).filter(({ type }) => type !== 'header'),
      ...told,
    ];
    const path = newConversationPath(to);
    this.checkpoints.copyTo(basename(path, '.jsonl'), before - 1, (file) =>
      isInside(from, file) ? join(to, relative(from, file)) : file,
    );
    replaceFile(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    writeLabel(path, {
      title: `Fork: ${this.label.title ?? ''}`,
      branch: branchOf(to),
      session: this.agentAlone,
    });
    return path;
  }

  saveItem(item: Item): void {
    this.append({ type: 'item', item: cleaned(item) });
  }

  dropItem(id: number): void {
    this.append({ type: 'remove', id });
  }

  setTodos(todos: Todo[]): void {
    this.todos = cleaned(todos);
    this.append({ type: 'todos', todos: this.todos });
  }

  addUsage(usage: Usage): void {
    this.total(usage);
    this.append({ type: 'usage', usage });
  }

  /** Takes back a turn, or its end, and all after it; or the last such rewind. Returns the transcript as it then is. */
  rewind(change: Rewind | { redo: true }): Item[] {
    this.replies = undefined;
    this.noteSession(this.agentAlone);
    this.history.startSegment(this.history.frame ?? { identity: '', system: '', tools: [] }, change);
    return this.replay(parseLog(this.log.text(), this.log.path).records);
  }

  close(): void {
    if (!this.isSaved) this.checkpoints.delete();
    this.log.close();
  }

  private get agentAlone(): Label['session'] {
    return this.label.session && { agent: this.label.session.agent };
  }

  private relabel(change: Label): void {
    this.label = { ...this.label, ...change };
    try {
      if (!this.early) writeLabel(this.log.path, this.label);
    } catch {
      // The log lies in the same folder, and has warned already.
    }
  }

  private append(record: LogRecord): void {
    if (this.isOlder) this.log.append({ type: 'header', format: CONVERSATION_FORMAT });
    this.isOlder = false;
    if (record.type === 'reply' && this.replies !== undefined) this.replies++;
    if (this.early) this.early.push(record);
    else this.log.append(record);
  }

  private emptyHistory(): History {
    return new History((record) => this.append(record));
  }

  private total(usage: Usage): void {
    for (const key of ['input', 'output', 'cacheRead', 'cacheWrite', 'cost'] as const)
      if (usage[key] !== undefined) this.usage[key] = (this.usage[key] ?? 0) + usage[key];
  }

  private replay(records: LogRecord[]): Item[] {
    const items = new Map<number, Item>();
    this.history = this.emptyHistory();
    this.todos = [];
    this.turns = [];
    for (const record of standing(records)) {
      if (record.type === 'item') items.set(record.item.id, record.item);
      else if (record.type === 'remove') items.delete(record.id);
      else if (record.type === 'todos') this.todos = record.todos;
      else if (record.type === 'turn') this.turns.push({ turn: record.turn, prompt: record.prompt });
      else if (record.type !== 'header' && record.type !== 'usage') this.history.apply(record);
    }
    return [...items.values()].sort((a, b) => a.id - b.id);
  }
}
