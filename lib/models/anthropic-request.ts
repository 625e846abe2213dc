// Kiwi's history as a Messages request.
import type { Anthropic } from '@anthropic-ai/sdk';
import { effortFor, isClaude, thinkingOf } from './catalog.ts';
import {
  type Block,
  EFFORTS,
  type ImageBlock,
  type Message,
  type ModelRequest,
  type TextBlock,
} from './model.ts';

/** What a thinking block keeps: its signature, or all of it, encrypted. */
export type Signed = { signature: string } | { redacted: string };

type Sent = Anthropic.ContentBlockParam;

const CACHE = { cache_control: { type: 'ephemeral' } } as const;

const plainBlock = (block: TextBlock | ImageBlock): Anthropic.TextBlockParam | Anthropic.ImageBlockParam =>
  block.type === 'text'
    ? { type: 'text', text: block.text }
    : { type: 'image', source: { type: 'base64', media_type: block.mediaType, data: block.data } };

function wireBlock(block: Block): Sent | [] {
  if (block.type === 'call') return { type: 'tool_use', id: block.id, name: block.name, input: block.input };
  if (block.type === 'result') {
    const { callId, content, isError } = block;
    return { type: 'tool_result', tool_use_id: callId, content: content.map(plainBlock), is_error: isError };
  }
  if (block.type !== 'thinking') return plainBlock(block);
  const signed = block.opaque?.anthropic as Signed | undefined;
  if (!signed) return [];
  return 'redacted' in signed
    ? { type: 'redacted_thinking', data: signed.redacted }
    : { type: 'thinking', thinking: block.text, signature: signed.signature };
}

/**
 * Marks the end of this request for the cache, and the end of the one before: the server looks back only 20
 * blocks for a hit, and one step can add more.
 */
function wireMessages(messages: Message[]): Anthropic.MessageParam[] {
  return messages.flatMap(({ role, content: blocks }, index) => {
    const content = blocks.flatMap(wireBlock);
    const last = content.pop();
    if (!last) return [];
    const marked = role === 'user' && index >= messages.length - 3;
    return { role, content: [...content, marked ? { ...last, ...CACHE } : last] };
  });
}

function thinkingFor({ model, maxTokens }: ModelRequest): Anthropic.ThinkingConfigParam | undefined {
  const thinking = isClaude(model) && thinkingOf(model);
  if (thinking === 'effort') return { type: 'adaptive', display: 'summarized' };
  if (thinking !== 'budget' || maxTokens <= 2048) return undefined;
  return { type: 'enabled', budget_tokens: Math.floor(maxTokens / 2) };
}

export function messagesRequest(request: ModelRequest): Anthropic.MessageCreateParamsStreaming {
  const effort = effortFor(request.model, request.effort, EFFORTS);
  return {
    model: request.model,
    max_tokens: request.maxTokens,
    system: [{ type: 'text', text: request.system, ...CACHE }],
    tools: request.tools,
    messages: wireMessages(request.messages),
    thinking: thinkingFor(request),
    output_config: effort && { effort },
    stream: true,
  };
}
