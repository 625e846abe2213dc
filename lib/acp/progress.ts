// Shows what an outside agent says and does.
import type { ContentBlock, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Turn } from '../actions/turn.ts';
import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { isRecord } from '../config/json-file.ts';
import type { Conversation } from '../core/conversation.ts';
import type { LiveItem } from '../core/transcript.ts';
import { isLent } from './lend.ts';

const at = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);

const textIn = (block: ContentBlock): string =>
  block.type === 'text' ? block.text : block.type === 'resource_link' ? block.uri : `[${block.type}]`;

/** The words that came with a call, without a fence around them all. */
export const wordsOf = ({ content }: ToolCallUpdate): string =>
  (content ?? [])
    .flatMap((part) => (part.type === 'content' ? textIn(part.content) : []))
    .map((text) => /^(`{3,})\w*\n([\s\S]*)\n\1$/.exec(text)?.[2] ?? text)
    .join('\n');

const VERBS: Record<string, string> = { read: 'Read', edit: 'Edit', delete: 'Delete', move: 'Move' };

function titleOf({ kind, title, locations }: ToolCallUpdate, dirs: ProjectDirs): string {
  const verb = VERBS[kind ?? ''];
  const paths = new Set(locations?.map(({ path }) => displayPath(dirs, path)));
  if (verb && paths.size) return `${verb} ${[...paths].join(', ')}`;
  return `${kind === 'execute' ? 'Run ' : ''}${oneLine(title ?? 'A tool', 200)}`;
}

/** One call of the agent's, with all its updates merged. */
export class OutsideCall {
  live?: LiveItem;
  /** Kiwi has had the last word on it, or will. */
  isTakenOver = false;
  /** Its title is that of the Kiwi tool which it amounts to. */
  isNamed = false;
  isOver = false;
  readonly ended: Promise<void>;
  end!: () => void;

  constructor(public fields: ToolCallUpdate) {
    this.ended = new Promise((resolve) => {
      this.end = () => {
        this.isOver = true;
        resolve();
      };
    });
  }
}

export class Progress {
  /** The turn so far, in short, for whoever takes the conversation over. */
  private account: LiveItem[] = [];
  private readonly calls = new Map<string, OutsideCall>();
  private writing?: LiveItem;
  turn?: Turn;

  constructor(private readonly conversation: Conversation) {}

  get isRunningCall(): boolean {
    return [...this.calls.values()].some(({ isOver }) => !isOver);
  }

  /** What it has said since its last call. */
  get lastWords(): string {
    const last = this.account.findLast(({ item }) => item.kind !== 'thinking');
    return last?.item.kind === 'text' ? last.item.body : '';
  }

  show(update: SessionUpdate): void {
    const { todos, transcript } = this.conversation;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        this.write('text', textIn(update.content));
        break;
      case 'agent_thought_chunk':
        this.write('thinking', textIn(update.content));
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.update(update);
        break;
      case 'plan':
        todos.set(
          update.entries.map(({ content, status }) => ({
            text: content,
            status: status === 'completed' ? 'done' : status,
          })),
        );
        break;
      case 'notice':
        transcript.notice([update.title, update.description].filter(Boolean).join('\n'));
    }
  }

  update(given: ToolCallUpdate): OutsideCall {
    const call = this.calls.get(given.toolCallId) ?? new OutsideCall(given);
    this.calls.set(given.toolCallId, call);
    const known = Object.entries(given).filter(([, value]) => value !== null && value !== undefined);
    call.fields = {
      ...call.fields,
      ...Object.fromEntries(known),
      _meta: { ...call.fields._meta, ...given._meta },
    };
    const { fields } = call;
    const title = titleOf(fields, this.conversation.project.dirs);
    if (!call.live && !isLent(fields))
      call.live = this.add('tool', { title, ...(fields.kind === 'execute' && { isCommand: true }) });
    const { live } = call;
    const output = at(given._meta, 'terminal_output_delta', 'data');
    if (typeof output === 'string') live?.append(output);
    if (call.isOver) return call;
    if (live && !call.isNamed && title !== live.item.title) live.update({ title });
    if (fields.status === 'completed' || fields.status === 'failed') {
      if (live && !call.isTakenOver) this.finish(fields, live);
      call.end();
    }
    return call;
  }

  /** A call to one of Kiwi's own tools. */
  note(live: LiveItem): void {
    this.stopWriting();
    this.account.push(live);
  }

  /** Ends what is still open, and returns the account. */
  close(): string {
    this.stopWriting();
    for (const call of this.calls.values()) {
      if (!call.isOver && !call.isTakenOver) call.live?.update({ state: 'failed', summary: 'interrupted' });
      call.end();
    }
    this.calls.clear();
    return this.account
      .splice(0)
      .flatMap(({ item: { kind, title, state, body } }) =>
        kind === 'thinking' ? [] : kind === 'text' ? body : `[${title}: ${state}]`,
      )
      .join('\n');
  }

  private finish(fields: ToolCallUpdate, live: LiveItem): void {
    const { kind, status, rawOutput, _meta } = fields;
    const code = at(_meta, 'terminal_exit', 'exit_code') ?? at(rawOutput, 'metadata', 'exit');
    const hasFailed = status === 'failed' || Boolean(code);
    const body = wordsOf(fields);
    // The receipt takes a command with no summary for one that exited with 0, which not every agent says.
    const unknown = kind === 'execute' && !hasFailed ? 'ended' : undefined;
    const summary = typeof code === 'number' ? (code ? `exit ${code}` : undefined) : unknown;
    live.update({ state: hasFailed ? 'failed' : 'done', summary, ...(body && { body }) });
    const { turn } = this;
    if (kind === 'execute' && turn && !turn.ran?.some((ran) => ran.live === live))
      turn.ran = [...(turn.ran ?? []), { live, started: Date.now(), mayWrite: false }];
  }

  private write(kind: 'text' | 'thinking', text: string): void {
    if (this.writing?.item.kind === kind) this.writing.append(text);
    else if (text.trim())
      this.writing = this.add(kind, { title: kind === 'thinking' ? 'Thinking' : '', body: text.trimStart() });
  }

  private add(...args: Parameters<Conversation['transcript']['add']>): LiveItem {
    this.stopWriting();
    const live = this.conversation.transcript.add(...args);
    this.account.push(live);
    return live;
  }

  private stopWriting(): void {
    this.writing?.update({ state: 'done' });
    this.writing = undefined;
  }
}
