// Chat completions, as OpenAI, Ollama, llama.cpp, vLLM and OpenRouter speak them.
import OpenAI from 'openai';
import { modelFetch } from '../base/http/fetch.ts';
import { type Endpoint, ModelError, type Provider } from './model.ts';
import { chatFailure } from './openai-failures.ts';
import { ReplyBuilder } from './openai-reply.ts';
import { chatRequest } from './openai-request.ts';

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

export function openaiProvider({ apiKey, baseUrl, idleTimeoutMs }: Endpoint): Provider {
  async function call<T>(
    signal: AbortSignal,
    work: (client: OpenAI, url: URL, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const url = apiUrl(baseUrl ?? 'https://api.openai.com');
    const attempt = new AbortController();
    const interrupt = (): void => attempt.abort(signal.reason);
    const silence = `${url.host} sent nothing for ${idleTimeoutMs / 1000} s (the streamIdleTimeout setting).`;
    const idle = setTimeout(() => attempt.abort(new ModelError(silence, 'retry')), idleTimeoutMs);
    signal.addEventListener('abort', interrupt);
    try {
      const client = new OpenAI({
        baseURL: url.href,
        // The SDK insists on a key, which a local server does without.
        apiKey: apiKey || 'none',
        defaultHeaders: apiKey ? undefined : { authorization: null },
        fetch: watchedFetch(() => idle.refresh()),
        timeout: idleTimeoutMs,
        maxRetries: 0,
        logLevel: 'off',
      });
      return await work(client, url, attempt.signal);
    } catch (error) {
      attempt.signal.throwIfAborted();
      throw chatFailure(error, url);
    } finally {
      clearTimeout(idle);
      signal.removeEventListener('abort', interrupt);
    }
  }

  return {
    stream: (request, { signal, onText }) =>
      call(signal, async (client, url, signal) => {
        const builder = new ReplyBuilder(onText);
        const { data, response } = await client.chat.completions
          .create(chatRequest(request, url), { signal })
          .withResponse();
        for await (const chunk of data) builder.add(chunk);
        signal.throwIfAborted();
        const reply = builder.finish();
        if (reply) return reply;
        if (response.headers.get('content-type')?.includes('event-stream'))
          throw new ModelError(`The reply from ${url.host} ended before it was whole.`, 'retry');
        throw new ModelError(
          `What ${url.host} sent is not a chat-completions stream. Check the base URL.`,
          'none',
        );
      }),
    listModels: (signal) =>
      call(signal, async (client, _, signal) =>
        (await client.models.list({ signal })).data.map(({ id }) => id),
      ),
  };
}
