// Kiwi's history as a chat-completions request.
import { createHash } from 'node:crypto';
import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { Block, ImageBlock, Message, ModelRequest } from './model.ts';

const MAX_ID_LENGTH = 40;

/** Another provider's ids can be longer than OpenAI allows. */
const wireId = (id: string): string =>
  id.length > MAX_ID_LENGTH ? createHash('sha1').update(id).digest('hex') : id;

const textOf = (blocks: Block[]): string =>
  blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n');

const isImage = (block: Block): block is ImageBlock => block.type === 'image';

/** Thinking is left out: chat completions have no common way to take it back. */
function assistantMessages({ content }: Message): ChatCompletionMessageParam[] {
  const text = textOf(content);
  const calls = content
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }) => ({
      id: wireId(id),
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
    }));
  if (calls.length) return [{ role: 'assistant', content: text || null, tool_calls: calls }];
  return text ? [{ role: 'assistant', content: text }] : [];
}

function userMessages({ content }: Message): ChatCompletionMessageParam[] {
  const results = content.filter((block) => block.type === 'tool_result');
  const messages = results.map(
    (result): ChatCompletionMessageParam => ({
      role: 'tool',
      tool_call_id: wireId(result.tool_use_id),
      content: (result.is_error ? 'Error: ' : '') + (textOf(result.content) || '(no text)'),
    }),
  );
  // A tool message holds only text, so a result's images follow in the user's message.
  const images = [...results.flatMap((result) => result.content), ...content].filter(isImage).map(
    ({ source }): ChatCompletionContentPart => ({
      type: 'image_url',
      image_url: { url: `data:${source.media_type};base64,${source.data}` },
    }),
  );
  const text = textOf(content);
  if (images.length)
    messages.push({ role: 'user', content: [...images, { type: 'text', text: text || 'From the tools.' }] });
  else if (text) messages.push({ role: 'user', content: text });
  return messages;
}

export function chatRequest(request: ModelRequest, baseUrl: URL): ChatCompletionCreateParamsStreaming {
  const { model, system, tools, messages, maxTokens, effort } = request;
  // OpenAI's newer models refuse the older name, which is the only one that some local servers know.
  const isOpenai = /(^|\.)openai\.(azure\.)?com$/.test(baseUrl.hostname);
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    [isOpenai ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
    reasoning_effort: effort === 'xhigh' || effort === 'max' ? 'high' : effort,
    messages: [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      ...messages.flatMap((message) => (message.role === 'user' ? userMessages : assistantMessages)(message)),
    ],
    tools: tools.length
      ? tools.map(({ name, description, input_schema }) => ({
          type: 'function',
          function: { name, description, parameters: input_schema },
        }))
      : undefined,
  };
}
