// Puts a reply together from chat-completions chunks, in each of the ways that servers send them.
import { randomBytes } from 'node:crypto';
import type { CompletionUsage } from 'openai/resources/completions';
import type { Usage } from '../protocol/messages.ts';
import { type Block, parseArguments, type Reply, type StreamOptions } from './model.ts';

interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
}

/** Wider than the SDK's type, which describes only OpenAI's own server. */
export interface Chunk {
  choices?: {
    finish_reason?: string | null;
    delta?: {
      content?: string | null;
      refusal?: string | null;
      reasoning?: string | null;
      reasoning_content?: string | null;
      tool_calls?: CallDelta[] | null;
    };
  }[];
  usage?: CompletionUsage | null;
}

interface Call {
  index: CallDelta['index'];
  id: CallDelta['id'];
  name: string;
  json: string;
}

export class ReplyBuilder {
  private text = '';
  private thinking = '';
  private refusal = '';
  private readonly calls: Call[] = [];
  private finishReason?: string;
  private usage: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

  constructor(private readonly onText: StreamOptions['onText']) {}

  add({ choices, usage }: Chunk): void {
    if (usage) {
      const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
      const input = (usage.prompt_tokens ?? 0) - cacheRead;
      this.usage = { input, output: usage.completion_tokens ?? 0, cacheRead, cacheWrite: 0 };
    }
    const { delta, finish_reason } = choices?.[0] ?? {};
    if (finish_reason) this.finishReason = finish_reason;
    this.append('thinking', delta?.reasoning || delta?.reasoning_content);
    this.append('text', delta?.content);
    this.refusal += delta?.refusal ?? '';
    for (const part of delta?.tool_calls ?? []) this.addToCall(part);
  }

  private append(kind: 'text' | 'thinking', text: string | null | undefined): void {
    if (!text) return;
    this[kind] += text;
    this.onText(kind, text);
  }

  private addToCall({ index, id, function: { name, arguments: part } = {} }: CallDelta): void {
    const json = typeof part === 'string' ? part : part ? JSON.stringify(part) : '';
    const atIndex = this.calls.filter((call) => index == null || call.index === index);
    const open = (id && atIndex.findLast((call) => call.id === id)) || atIndex.at(-1);
    const hasNewId = id && open?.id && id !== open.id;
    // With no id or index to tell calls apart, a name after whole arguments starts the next one.
    const followsWhole = name && open?.name && (json || !id) && parseArguments(open.json);
    if (open && !hasNewId && !followsWhole) {
      open.id ||= id;
      open.name ||= name ?? '';
      open.json += json;
    } else this.calls.push({ index, id, name: name ?? '', json });
  }

  /** Undefined if the stream ended before the reply did. */
  finish(): Reply | undefined {
    if (!this.finishReason || this.finishReason === 'error') return undefined;
    const cut = this.finishReason === 'length';
    const content: Block[] = [];
    const unfinished: string[] = [];
    if (this.thinking.trim()) content.push({ type: 'thinking', thinking: this.thinking, signature: '' });
    if (this.text.trim()) content.push({ type: 'text', text: this.text });
    for (const call of this.calls) {
      // Servers repeat ids, omit them, and use characters that Anthropic refuses; none needs its own back.
      const id = `call_${randomBytes(12).toString('hex')}`;
      const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
      const input = parseArguments(call.json.trim() || (cut ? '' : '{}'));
      if (!input) unfinished.push(id);
      content.push({ type: 'tool_use', id, name, input: input ?? {} });
    }
    const reply = { content, unfinished, usage: this.usage };
    if (this.refusal || this.finishReason === 'content_filter')
      return { ...reply, stop: 'refusal', detail: this.refusal || "The server's content filter stopped it." };
    return { ...reply, stop: cut ? 'cut' : this.calls.length ? 'tools' : 'end' };
  }
}
