import { type Anthropic, APIConnectionError, APIError, BaseAnthropic } from '@anthropic-ai/sdk';
import { Messages } from '@anthropic-ai/sdk/resources/messages/messages';
import { Models } from '@anthropic-ai/sdk/resources/models';
import { modelFetch } from '../base/http/fetch.ts';
import { messagesRequest, type Signed } from './anthropic-request.ts';
import { sdkArguments } from './body.ts';
import { explainConnection, explainFailure, type Server } from './failures.ts';
import {
  type Block,
  type Endpoint,
  ModelError,
  type Provider,
  parseArguments,
  type Reply,
  type StreamOptions,
  type ThinkingBlock,
} from './model.ts';

const STOPS: Record<string, Reply['stop']> = {
  tool_use: 'tools',
  max_tokens: 'cut',
  model_context_window_exceeded: 'full',
  pause_turn: 'pause',
  refusal: 'refusal',
  schema_enforcement_failed: 'invalid',
};

const thinkingBlock = (text: string, signed?: Signed): ThinkingBlock => ({
  type: 'thinking',
  text,
  bound: true,
  opaque: signed && { anthropic: signed },
});

/** Only the fields that go back to the server. Blocks of kinds that Kiwi never asks for are passed over. */
function openBlock(block: Anthropic.ContentBlock): Block | undefined {
  if (block.type === 'text') return { type: 'text', text: block.text };
  if (block.type === 'thinking')
    return thinkingBlock(block.thinking, block.signature ? { signature: block.signature } : undefined);
  if (block.type === 'redacted_thinking') return thinkingBlock('', { redacted: block.data });
  if (block.type === 'tool_use')
    return { type: 'call', id: block.id, name: block.name, input: block.input ?? {} };
  return undefined;
}

/**
 * Undefined if the stream ended before the reply did. The SDK's own accumulator completes cut arguments into a
 * plausible object, so they are parsed here.
 */
async function collect(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  options: StreamOptions,
): Promise<Reply | undefined> {
  const blocks: (Block | undefined)[] = [];
  const json: string[] = [];
  const reply: Reply = {
    content: [],
    stop: 'end',
    unfinished: [],
    usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  };
  let whole = false;
  for await (const event of events) {
    if (event.type === 'content_block_start') blocks[event.index] = openBlock(event.content_block);
    if (event.type === 'content_block_delta') {
      const { delta, index } = event;
      const block = blocks[index];
      if (delta.type === 'input_json_delta') json[index] = (json[index] ?? '') + delta.partial_json;
      if (delta.type === 'signature_delta' && block?.type === 'thinking' && delta.signature)
        block.opaque = { anthropic: { signature: delta.signature } };
      if (delta.type === 'text_delta' && block?.type === 'text') {
        block.text += delta.text;
        options.onText('text', delta.text);
      }
      if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
        block.text += delta.thinking;
        options.onText('thinking', delta.thinking);
      }
    }
    if (event.type === 'message_start' || event.type === 'message_delta') {
      const counted = event.type === 'message_start' ? event.message.usage : event.usage;
      reply.usage = {
        input: counted?.input_tokens ?? reply.usage.input,
        output: counted?.output_tokens ?? reply.usage.output,
        cacheRead: counted?.cache_read_input_tokens ?? reply.usage.cacheRead,
        cacheWrite: counted?.cache_creation_input_tokens ?? reply.usage.cacheWrite,
      };
    }
    if (event.type === 'message_delta') {
      const details = event.delta.stop_details;
      reply.stop = STOPS[event.delta.stop_reason ?? ''] ?? 'end';
      if (details) reply.detail = [details.category, details.explanation].filter(Boolean).join(': ');
    }
    if (event.type === 'message_stop') whole = true;
  }
  options.signal.throwIfAborted();
  if (!whole) return undefined;

  blocks.forEach((block, index) => {
    if (block?.type === 'call') {
      const cut = (reply.stop === 'cut' || reply.stop === 'full') && index === blocks.length - 1;
      const input = cut ? undefined : parseArguments(json[index] || JSON.stringify(block.input));
      if (!input) reply.unfinished.push(block.id);
      block.input = input ?? {};
    }
    // Thinking that was cut before its signature cannot be sent back.
    if (block && (block.type !== 'thinking' || block.opaque)) reply.content.push(block);
  });
  return reply;
}

function explain(error: unknown, server: Server): ModelError {
  if (error instanceof ModelError) return error;
  if (!(error instanceof APIError) || error instanceof APIConnectionError)
    return explainConnection(error, server);
  const body = (error.error as { error?: { message?: string; details?: { error_code?: string } } })?.error;
  const { status, headers, type } = error;
  return explainFailure(
    { status, headers, kinds: [type, body?.details?.error_code], message: body?.message ?? error.message },
    server,
  );
}

export function anthropicProvider({ apiKey, keyName, withheld, baseUrl, idleTimeoutMs }: Endpoint): Provider {
  // The whole client would bring every other API of the SDK into the start-up.
  const client = new BaseAnthropic({
    // Without a key the SDK would go looking for profiles on disk. A local server takes any.
    apiKey: apiKey ?? 'none',
    authToken: null,
    defaultHeaders: withheld && { ...withheld, authorization: `Bearer ${apiKey ?? 'none'}` },
    // OpenAI's protocols have the /v1 in the base URL, and people copy it from there.
    baseURL: baseUrl.replace(/\/v1\/?$/, ''),
    fetch: modelFetch,
    maxRetries: 0,
    timeout: idleTimeoutMs,
    streamIdleTimeout: idleTimeoutMs,
    openTelemetry: false,
    logLevel: 'off',
  });
  const server = { url: client.baseURL.replace(/\/\/[^/]*@/, '//'), keyName };

  return {
    async stream(request, options) {
      try {
        const { data, response } = await new Messages(client)
          .create(...sdkArguments(request, 'messages', messagesRequest, options.signal))
          .withResponse();
        const reply = await collect(data, options);
        if (reply) return reply;
        if (response.headers.get('content-type')?.includes('event-stream'))
          throw new ModelError("The model's reply was cut off before its end.", 'retry');
        throw new ModelError(
          `What ${server.url} sent is not a Messages stream. Check the base URL with /config.`,
          'none',
        );
      } catch (error) {
        options.signal.throwIfAborted();
        throw explain(error, server);
      }
    },
    async listModels(signal) {
      try {
        return (await new Models(client).list({ limit: 100 }, { signal })).data.map((model) => model.id);
      } catch (error) {
        throw explain(error, server);
      }
    },
  };
}
