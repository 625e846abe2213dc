// OpenAI's two protocols, which most other servers speak too: chat completions and Responses.
import OpenAI, { type APIError } from 'openai';
import { modelFetch } from '../base/http/fetch.ts';
import { sdkArguments } from './body.ts';
import { knownFirst } from './catalog.ts';
import { type Endpoint, ModelError, type Provider, type Reply } from './model.ts';
import { errorBody, openaiFailure } from './openai-failures.ts';
import { ChatReply } from './openai-reply.ts';
import { chatRequest } from './openai-request.ts';
import { ResponsesReply } from './responses-reply.ts';
import { responsesRequest } from './responses-request.ts';

class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, errorBody(body), text, headers);
  }
}

/** `baseUrl` also serves Anthropic's protocol, where it is written without the /v1. */
function apiUrl(baseUrl: string): URL {
  const url = new URL(baseUrl);
  if (url.pathname === '/') url.pathname = '/v1';
  return url;
}

/** Calls `onData` for all that arrives, even the comments by which a server shows that it is still there. */
const watchedFetch =
  (onData: () => void): typeof fetch =>
  async (input, init) => {
    const response = await modelFetch(input, init);
    async function* watched(): AsyncGenerator<Uint8Array> {
      for await (const part of response.body ?? []) {
        onData();
        yield part;
      }
    }
    return { ...response, body: watched() } as unknown as Response;
  };

export function openaiProvider({
  protocol,
  apiKey,
  keyName,
  withheld,
  baseUrl,
  idleTimeoutMs,
}: Endpoint): Provider {
  const url = apiUrl(baseUrl);

  async function call<T>(
    signal: AbortSignal,
    work: (client: OpenAI, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const attempt = new AbortController();
    const interrupt = (): void => attempt.abort(signal.reason);
    const silence = `${url.host} sent nothing for ${idleTimeoutMs / 1000} s (the streamIdleTimeout setting).`;
    const idle = setTimeout(() => attempt.abort(new ModelError(silence, 'retry')), idleTimeoutMs);
    signal.addEventListener('abort', interrupt);
    try {
      const client = new Client({
        baseURL: url.href,
        // The SDK insists on a key, which a local server does without.
        apiKey: apiKey || 'none',
        defaultHeaders:
          withheld || !apiKey
            ? { ...withheld, authorization: apiKey ? `Bearer ${apiKey}` : null }
            : undefined,
        fetch: watchedFetch(() => idle.refresh()),
        timeout: idleTimeoutMs,
        maxRetries: 0,
        logLevel: 'off',
      });
      return await work(client, attempt.signal);
    } catch (error) {
      attempt.signal.throwIfAborted();
      throw openaiFailure(error, url, keyName);
    } finally {
      clearTimeout(idle);
      signal.removeEventListener('abort', interrupt);
    }
  }

  async function read<Event>(
    sent: { withResponse(): Promise<{ data: AsyncIterable<Event>; response: Response }> },
    builder: { add(event: Event): void; finish(): Reply | undefined },
  ): Promise<Reply> {
    const { data, response } = await sent.withResponse();
    for await (const event of data) builder.add(event);
    const reply = builder.finish();
    if (reply) return reply;
    if (response.headers.get('content-type')?.includes('event-stream'))
      throw new ModelError(`The reply from ${url.host} ended before it was whole.`, 'retry');
    const kind = protocol === 'chat' ? 'chat-completions' : 'Responses';
    throw new ModelError(`What ${url.host} sent is not a ${kind} stream. Check the base URL.`, 'none');
  }

  let summaries = true;
  const stream: Provider['stream'] = async (request, options) => {
    const { onText } = options;
    const askedForSummary = summaries && protocol === 'responses';
    try {
      return await call(options.signal, ({ chat, responses }, signal) =>
        protocol === 'chat'
          ? read(
              chat.completions.create(
                ...sdkArguments(request, 'messages', (part) => chatRequest(part, url), signal),
              ),
              new ChatReply(onText),
            )
          : read(
              responses.create(
                ...sdkArguments(request, 'input', (part) => responsesRequest(part, summaries), signal),
              ),
              new ResponsesReply(onText),
            ),
      );
    } catch (error) {
      // OpenAI shows its reasoning only to organisations that it has verified.
      if (!askedForSummary || !/reasoning[ .]summar/i.test(String(error))) throw error;
      summaries = false;
      return stream(request, options);
    }
  };

  return {
    stream,
    listModels: (signal) =>
      call(signal, async (client, signal) =>
        // Gemini lists its models under a prefix that requests do without.
        knownFirst(
          (await client.models.list({ signal })).data.map(({ id }) => id.replace(/^models\/(?=gem)/, '')),
        ),
      ),
  };
}
