// Puts a reply together from chat-completions chunks, in each of the ways that servers send them.
import type { Usage } from '../protocol/messages.ts';
import { type Block, parseArguments, type Reply, type StreamOptions } from './model.ts';
import { callBlock } from './openai-calls.ts';
import type { Kept } from './openai-request.ts';

interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  extra_content?: unknown;
}

/** Mistral's reasoning models send their content in parts. */
interface Part {
  text?: string;
  thinking?: Part[];
}

/** One of OpenRouter's `reasoning_details`, or a piece of one. */
interface Detail {
  type?: string;
  index?: number;
  format?: string;
  text?: string;
  summary?: string;
}

/** Wider than the SDK's type, which describes only OpenAI's own server. */
export interface Chunk {
  choices?: {
    finish_reason?: string | null;
    delta?: {
      content?: string | Part[] | null;
      refusal?: string | null;
      reasoning?: string | null;
      reasoning_content?: string | null;
      reasoning_details?: Detail[] | null;
      extra_content?: unknown;
      tool_calls?: CallDelta[] | null;
    };
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    prompt_cache_hit_tokens?: number;
    /** What OpenRouter charged, in US dollars. */
    cost?: unknown;
  } | null;
}

interface Call extends Pick<CallDelta, 'index' | 'id' | 'extra_content'> {
  name: string;
  json: string;
}

const STOPS: Record<string, Reply['stop']> = {
  length: 'cut',
  model_length: 'full',
  model_context_window_exceeded: 'full',
};

/** Nothing, where there is nothing to keep. */
const keeping = (kept: Kept): { opaque?: { chat: Kept } } =>
  Object.values(kept).some(Boolean) ? { opaque: { chat: kept } } : {};

export class ChatReply {
  private text = '';
  private thinking = '';
  private refusal = '';
  private field: Kept['field'];
  private extra: unknown;
  private readonly details: Detail[] = [];
  private readonly calls: Call[] = [];
  private finishReason?: string;
  private usage: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

  constructor(private readonly onText: StreamOptions['onText']) {}

  add({ choices, usage }: Chunk): void {
    if (usage) this.count(usage);
    const { delta, finish_reason } = choices?.[0] ?? {};
    if (finish_reason) this.finishReason = finish_reason;
    if (!delta) return;
    if (delta.reasoning_content) this.think('reasoning_content', delta.reasoning_content);
    else this.think('reasoning', delta.reasoning);
    const parts: Part[] =
      typeof delta.content === 'string' ? [{ text: delta.content }] : (delta.content ?? []);
    for (const part of parts) {
      for (const { text } of part.thinking ?? []) this.think('content', text);
      if (part.text) this.append('text', part.text);
    }
    this.refusal += delta.refusal ?? '';
    this.extra = delta.extra_content ?? this.extra;
    for (const detail of delta.reasoning_details ?? []) this.addDetail(detail);
    for (const part of delta.tool_calls ?? []) this.addToCall(part);
  }

  private count(usage: NonNullable<Chunk['usage']>): void {
    const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
    const cacheWrite = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
    const input = (usage.prompt_tokens ?? 0) - cacheRead - cacheWrite;
    // Gemini and xAI count thinking, which they charge for, only in the total.
    const output = Math.max(
      usage.completion_tokens ?? 0,
      (usage.total_tokens ?? 0) - (usage.prompt_tokens ?? 0),
    );
    this.usage = { input, output, cacheRead, cacheWrite };
    if (typeof usage.cost === 'number') this.usage.cost = usage.cost;
  }

  private think(field: Kept['field'], text: string | null | undefined): void {
    if (!text) return;
    this.field = field;
    this.append('thinking', text);
  }

  private append(kind: 'text' | 'thinking', text: string): void {
    this[kind] += text;
    this.onText(kind, text);
  }

  /** Text and summaries come in pieces, the signature with the last. Encrypted ones come whole. */
  private addDetail(piece: Detail): void {
    const open = this.details.at(-1);
    const words = piece.type === 'reasoning.summary' ? 'summary' : 'text';
    if (
      !open ||
      piece.type === 'reasoning.encrypted' ||
      open.type !== piece.type ||
      open.index !== piece.index
    )
      this.details.push({ ...piece });
    else
      Object.assign(open, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), {
        [words]: (open[words] ?? '') + (piece[words] ?? ''),
      });
  }

  private addToCall({ index, id, extra_content, function: { name, arguments: part } = {} }: CallDelta): void {
    const json = typeof part === 'string' ? part : part ? JSON.stringify(part) : '';
    const atIndex = this.calls.filter((call) => index == null || call.index === index);
    const open = (id && atIndex.findLast((call) => call.id === id)) || atIndex.at(-1);
    const hasNewId = id && open?.id && id !== open.id;
    // With no id or index to tell calls apart, a name after whole arguments starts the next one.
    const followsWhole = name && open?.name && (json || !id) && parseArguments(open.json);
    if (open && !hasNewId && !followsWhole) {
      open.id ||= id;
      open.name ||= name ?? '';
      open.extra_content ??= extra_content;
      open.json += json;
    } else this.calls.push({ index, id, name: name ?? '', json, extra_content });
  }

  /** Undefined if the stream ended before the reply did. */
  finish(): Reply | undefined {
    if (!this.finishReason || this.finishReason === 'error') return undefined;
    const cut = STOPS[this.finishReason];
    const content: Block[] = [];
    const unfinished: string[] = [];
    const reasoning_details = this.details.length ? this.details : undefined;
    if (this.thinking || reasoning_details)
      content.push({
        type: 'thinking',
        text: this.thinking,
        ...(this.details.some(({ format }) => format?.startsWith('anthropic')) && { bound: true }),
        ...keeping({ field: this.field, reasoning_details }),
      });
    if (this.text.trim())
      content.push({ type: 'text', text: this.text, ...keeping({ extra_content: this.extra }) });
    for (const [at, { id, name, json, extra_content }] of this.calls.entries()) {
      const { call, whole } = callBlock(name, json, Boolean(cut));
      // Results could not be told apart under one id.
      const callId = id && this.calls.findIndex((other) => other.id === id) === at ? id : undefined;
      if (!whole) unfinished.push(call.id);
      content.push({ ...call, ...keeping({ callId, extra_content }) });
    }
    const reply = { content, unfinished, usage: this.usage };
    if (this.refusal || this.finishReason === 'content_filter')
      return { ...reply, stop: 'refusal', detail: this.refusal || "The server's content filter stopped it." };
    return { ...reply, stop: cut ?? (this.calls.length ? 'tools' : 'end') };
  }
}
