import { randomUUID } from 'node:crypto';
import { redactKeys, secretValues } from '../config/credentials.ts';
import type { Frame, HistoryRecord, SegmentChange } from '../history/format.ts';
import type { Block, ImageBlock, Message, ResultBlock, TextBlock } from '../models/model.ts';

export const textBlock = (text: string): TextBlock => ({ type: 'text', text });

/** Kiwi's own words to the model, set apart from the user's. */
export const noteBlock = (text: string): TextBlock => textBlock(`<kiwi>${text}</kiwi>`);

export function toolResult(id: string, content: ResultBlock['content'], isError = false): ResultBlock {
  return { type: 'result', callId: id, content, ...(isError && { isError: true }) };
}

/** A copy in which every string is well-formed and holds no key. */
export function cleaned<T>(value: T, keys = secretValues()): T {
  if (typeof value === 'string') return redactKeys(value, keys).toWellFormed() as T;
  if (Array.isArray(value)) return value.map((inner) => cleaned(inner, keys)) as T;
  if (!value || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key.toWellFormed(), cleaned(inner, keys)]),
  ) as T;
}

/** Whether a user's block is their own words, not a note or an attachment. */
export const isPrompt = (block: Block): block is TextBlock =>
  block.type === 'text' && !/^<(kiwi|attachment)>/.test(block.text);

/** Whether it is the user's words, or something that they attached. */
export const isFromUser = (block: Block): boolean =>
  block.type === 'image' || (block.type === 'text' && !block.text.startsWith('<kiwi>'));

/** What is left of a block once what came before it has changed, or, if `foreign`, the model has too. */
function carriedOver(block: Block, foreign: boolean): Block | [] {
  if (block.type === 'thinking') return foreign || block.bound ? [] : block;
  return foreign && 'opaque' in block ? { ...block, opaque: undefined } : block;
}

const isBlank = (block: Block): boolean => block.type === 'text' && !block.text.trim();

const imagesIn = (blocks: Block[]): ImageBlock[] =>
  blocks.flatMap((block) =>
    block.type === 'image' ? block : block.type === 'result' ? imagesIn(block.content) : [],
  );

function withoutImages<B extends Block>(block: B, images: Set<Block>, why: string): B | TextBlock {
  if (images.has(block)) return textBlock(`[An image was here. ${why}]`);
  if (block.type !== 'result') return block;
  return { ...block, content: block.content.map((inner) => withoutImages(inner, images, why)) };
}

/** All that came after `reply`, as one message, if anything did or must. */
function userMessage(reply: Message | undefined, entries: Message[]): Message[] {
  const heard = entries.flatMap(({ content }) => content);
  const answers = (reply?.content ?? [])
    .filter((block) => block.type === 'call')
    .map(
      ({ id }) =>
        heard.find((block) => block.type === 'result' && block.callId === id) ??
        toolResult(id, [textBlock('Interrupted before it ended. It may have run in part.')], true),
    );
  const content = [...answers, ...heard.filter((block) => block.type !== 'result')];
  return content.length ? [{ role: 'user', content }] : [];
}

/** What one agent's model has been sent, as a fold over records. Within a segment it only grows. */
export class History {
  frame?: Frame;
  /** Tokens in the last request and its reply, as the server counted them. */
  counted = 0;
  /** All that the user has said, which outlives any compaction. */
  readonly prompts: string[] = [];
  /** Those that the next request would hold, oldest first. */
  images: ImageBlock[] = [];
  /** As they came: results in the order that they ended, and one message for each delivery. */
  private entries: Message[] = [];
  /** The messages up to the last reply, made from that many entries. They stay the same objects within a segment. */
  private merged = { messages: [] as Message[], entries: 0 };
  private waiting: Block[] = [];
  private uncounted: Block[] = [];
  private readonly callIds = new Set<string>();

  constructor(private readonly onRecord: (record: HistoryRecord) => void = () => {}) {}

  queue(...content: Block[]): void {
    this.record({ type: 'queue', content });
  }

  /** Takes back a prompt. False if it has been delivered. */
  unqueue(text: string): boolean {
    const isWaiting = this.waitingAt(cleaned(text)) >= 0;
    if (isWaiting) this.record({ type: 'unqueue', text });
    return isWaiting;
  }

  deliver(): void {
    if (this.waiting.length) this.record({ type: 'deliver' });
  }

  /** Some servers repeat call ids or use any characters in them. Returns the id to use for each call. */
  legalId(id: string): string {
    const legal = /^[\w-]{1,64}$/.test(id) && !this.callIds.has(id) ? id : `call_${randomUUID()}`;
    this.callIds.add(legal);
    return legal;
  }

  addReply(content: Block[], tokens?: number): void {
    this.record({ type: 'reply', content, tokens });
  }

  addResult(result: ResultBlock): void {
    this.record({ type: 'result', result });
  }

  /** The one way to change what the model has seen. Thinking that is signed against it is shed. */
  startSegment(frame: Frame, change: SegmentChange = {}): void {
    this.record({ type: 'segment', frame, ...change });
  }

  /** The size of the next request: the server's last count, and a guess at what came since. */
  get tokens(): number {
    return this.counted
      ? this.counted + estimateTokens(this.uncounted)
      : estimateTokens(this.entries.flatMap((entry) => entry.content));
  }

  /** The messages of the next request: roles merged, and every call answered first thing, in call order. */
  messages(): Message[] {
    const { merged, entries } = this;
    const { messages } = merged;
    for (let index = merged.entries; index < entries.length; index++) {
      const entry = entries[index];
      if (entry?.role !== 'assistant' || !entry.content.length) continue;
      messages.push(...userMessage(messages.at(-1), entries.slice(merged.entries, index)));
      if (!messages.length)
        messages.push({ role: 'user', content: [noteBlock('The start of this conversation was lost.')] });
      messages.push(entry);
      merged.entries = index + 1;
    }
    return messages.concat(userMessage(messages.at(-1), entries.slice(merged.entries)));
  }

  /** What has been delivered since the last reply, results aside. */
  unanswered(): Block[] {
    return this.entries
      .slice(this.answered)
      .flatMap(({ content }) => content.filter((block) => block.type !== 'result'));
  }

  /** Takes in a record that is already in the log. */
  apply(record: HistoryRecord): void {
    switch (record.type) {
      case 'queue':
        this.waiting.push(...record.content);
        break;
      case 'unqueue': {
        const at = this.waitingAt(record.text);
        if (at >= 0) this.waiting.splice(at, 1);
        break;
      }
      case 'deliver':
        this.prompts.push(...this.waiting.filter(isPrompt).map(({ text }) => text));
        this.add('user', this.waiting.splice(0));
        break;
      case 'reply':
        for (const block of record.content) if (block.type === 'call') this.callIds.add(block.id);
        this.add('assistant', record.content);
        if (record.tokens) this.count(record.tokens);
        break;
      case 'result':
        this.add('user', [record.result]);
        break;
      case 'segment':
        this.applySegment(record);
    }
  }

  private record(record: HistoryRecord): void {
    const clean = cleaned(record);
    this.onRecord(clean);
    this.apply(clean);
  }

  private waitingAt(text: string): number {
    return this.waiting.findLastIndex((block) => block.type === 'text' && block.text === text);
  }

  private count(tokens: number): void {
    this.counted = tokens;
    this.uncounted = [];
  }

  private add(role: Message['role'], blocks: Block[]): void {
    const content = blocks.filter((block) => !isBlank(block));
    this.entries.push({ role, content });
    this.images.push(...imagesIn(content));
    if (this.counted) this.uncounted.push(...content);
  }

  /** Where the entries start that no reply has followed. */
  private get answered(): number {
    return this.entries.findLastIndex(({ role, content }) => role === 'assistant' && content.length) + 1;
  }

  private applySegment(segment: { frame: Frame } & SegmentChange): void {
    const { frame, compact, shed, withdraw, dropImages, keepImages } = segment;
    const foreign = shed || frame.identity !== this.frame?.identity;
    this.frame = frame;
    if (withdraw) {
      this.prompts.length -= this.unanswered().filter(isPrompt).length;
      for (const entry of this.entries.slice(this.answered))
        entry.content = entry.content.filter((block) => !isFromUser(block));
      this.add('user', [noteBlock('A prompt here was too long to send. The user knows.')]);
    }
    if (compact) {
      const kept = compact.keep ? this.messages().slice(-compact.keep) : [];
      const carried = compact.carry ? this.unanswered() : [];
      this.entries = [{ role: 'user', content: [noteBlock(compact.summary), ...carried] }, ...kept];
    }
    if (compact || withdraw) this.count(0);
    const images = this.entries.flatMap(({ content }) => imagesIn(content));
    const surplus = dropImages ? images.length : images.length - (keepImages ?? images.length);
    const dropped = new Set<Block>(images.splice(0, surplus));
    const why = dropImages ? 'The model server rejected it.' : 'It made room for later ones.';
    this.images = images;
    this.merged = { messages: [], entries: 0 };
    this.entries = this.entries.map(({ role, content }) => ({
      role,
      content: content
        .flatMap((block) => carriedOver(block, foreign))
        .map((block) => (dropped.size ? withoutImages(block, dropped, why) : block)),
    }));
  }
}

const IMAGE_TOKENS = 1600;

/** On the high side, at three bytes a token. */
export function estimateTokens(blocks: Block[]): number {
  let tokens = 0;
  for (const block of blocks) {
    if (block.type === 'image') tokens += IMAGE_TOKENS;
    else if (block.type === 'result') tokens += 10 + estimateTokens(block.content);
    else {
      const text = block.type === 'call' ? JSON.stringify([block.name, block.id, block.input]) : block.text;
      tokens += Math.ceil(Buffer.byteLength(text) / 3);
    }
  }
  return tokens;
}
