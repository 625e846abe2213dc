// Kiwi's history as a chat-completions request, in the dialect of the server that gets it.
import type { ChatCompletionCreateParamsStreaming } from 'openai/resources/chat/completions';
import { effortFor, isClaude } from './catalog.ts';
import { geminiSchema } from './gemini-schema.ts';
import { type Block, type Message, type ModelRequest, textOf } from './model.ts';
import { dataUrl, resultText, wireIds } from './openai-calls.ts';
import { serviceAt } from './services.ts';

/** What a block keeps for the server. */
export interface Kept {
  callId?: string;
  /** Gemini's signature, on a call or on the text. */
  extra_content?: unknown;
  /** The field that thinking came in, and so goes back in. */
  field?: 'reasoning_content' | 'reasoning' | 'content';
  /** OpenRouter's signed or encrypted form of it. */
  reasoning_details?: object[];
}

/** Wider than the SDK's type, which describes only OpenAI's own server. */
interface Sent {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | object[] | null;
  tool_calls?: { id: string; extra_content?: unknown }[];
  [field: string]: unknown;
}

type IdOf = (id: string) => string;

/** What Google has a client send with a call that Gemini did not make. */
const UNSIGNED = 'skip_thought_signature_validator';

const keptBy = (block: Block | undefined): Kept => (block && 'opaque' in block && block.opaque?.chat) || {};

const isGemini = (model: string): boolean => /gemini/i.test(model);

/** A known service has its own dialect. Behind any other address, the model's name is the best sign. */
function dialectOf(model: string, url: URL): string | undefined {
  const service = serviceAt(url)?.name;
  if (service) return service;
  if (isGemini(model)) return 'Gemini';
  if (/^deepseek-[\w-]+$/.test(model)) return 'DeepSeek';
  return /(mi|code|dev|magi|mini)stral|[ip]ixtral/i.test(model) ? 'Mistral' : undefined;
}

function assistantMessage({ content }: Message, idOf: IdOf): Sent | [] {
  const text = textOf(content);
  const calls = content
    .filter((block) => block.type === 'call')
    .map((call) => ({
      id: idOf(call.id),
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.input) },
      extra_content: keptBy(call).extra_content,
    }));
  if (!text && !calls.length) return [];
  const thinking = content.find((block) => block.type === 'thinking');
  const { field, reasoning_details } = keptBy(thinking);
  const message: Sent = {
    role: 'assistant',
    content: text || null,
    tool_calls: calls.length ? calls : undefined,
    reasoning_details,
    extra_content: keptBy(content.find((block) => block.type === 'text')).extra_content,
  };
  if (field === 'content') {
    const thought = { type: 'thinking', thinking: [{ type: 'text', text: thinking?.text }] };
    message.content = text ? [thought, { type: 'text', text }] : [thought];
  } else if (field && !(field === 'reasoning' && reasoning_details)) message[field] = thinking?.text;
  return message;
}

function userMessages({ content }: Message, idOf: IdOf): Sent[] {
  const results = content.filter((block) => block.type === 'result');
  const messages = results.map(
    (result): Sent => ({ role: 'tool', tool_call_id: idOf(result.callId), content: resultText(result) }),
  );
  // A tool message holds only text, so a result's images follow in the user's message.
  const images = [...results.flatMap((result) => result.content), ...content]
    .filter((block) => block.type === 'image')
    .map((image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } }));
  const text = textOf(content);
  if (images.length)
    messages.push({ role: 'user', content: [...images, { type: 'text', text: text || 'From the tools.' }] });
  else if (text) messages.push({ role: 'user', content: text });
  return messages;
}

/** Fills in what a server demands of every history, even one that another model wrote. */
function inDialect(messages: Sent[], dialect: string | undefined, model: string): Sent[] {
  return messages.flatMap((message, index): Sent | Sent[] => {
    if (dialect === 'Mistral' && message.role === 'user' && messages[index - 1]?.role === 'tool')
      return [{ role: 'assistant', content: 'I have the results.' }, message];
    if (message.role !== 'assistant') return message;
    if (dialect === 'DeepSeek') message.reasoning_content ??= '';
    const [call] = message.tool_calls ?? [];
    if (call && dialect === 'Gemini') call.extra_content ??= { google: { thought_signature: UNSIGNED } };
    if (call && dialect === 'OpenRouter' && isGemini(model))
      message.reasoning_details ??= [
        { type: 'reasoning.encrypted', id: call.id, data: UNSIGNED, format: 'google-gemini-v1', index: 0 },
      ];
    return message;
  });
}

export function chatRequest(request: ModelRequest, url: URL): ChatCompletionCreateParamsStreaming {
  const { model, system, tools, maxTokens } = request;
  const idOf = wireIds(request.messages, 'chat');
  const service = serviceAt(url)?.name;
  const history = request.messages.flatMap((message) =>
    (message.role === 'user' ? userMessages : assistantMessage)(message, idOf),
  );
  const messages: object[] = [
    ...(system ? [{ role: 'system', content: system }] : []),
    ...inDialect(history, dialectOf(model, url), model),
  ];
  // OpenAI's newer models refuse the older name, which is the only one that some local servers know.
  const limit = /(^|\.)openai\.(azure\.)?com$/.test(url.hostname) ? 'max_completion_tokens' : 'max_tokens';
  return {
    model,
    stream: true,
    // Mistral counts unasked, and refuses fields that it does not know.
    stream_options: service === 'Mistral' ? undefined : { include_usage: true },
    [limit]: maxTokens,
    reasoning_effort: effortFor(model, request.effort),
    // Claude alone caches only when asked.
    ...(service === 'OpenRouter' && isClaude(model) && { cache_control: { type: 'ephemeral' } }),
    messages: messages as ChatCompletionCreateParamsStreaming['messages'],
    tools: tools.length
      ? tools.map(({ name, description, input_schema }) => ({
          type: 'function',
          function: {
            name,
            description,
            parameters: isGemini(model) ? geminiSchema(input_schema) : input_schema,
          },
        }))
      : undefined,
  };
}
