import { APIError } from 'openai';
import { oneLine } from '../base/text/clip.ts';
import { explainConnection, explainFailure } from './failures.ts';
import { ModelError } from './model.ts';

const NO_IMAGES = /image input|multimodal/i;
const NO_TOOLS = /does not support tools|tool.choice|--jinja/;
const NEEDS_RESPONSES = /\/v1\/responses/;

/** The SDK reads only `{error}`. Gemini puts that in a list, and Mistral and vLLM send its fields bare. */
export function errorBody(body: unknown): object {
  const first = Array.isArray(body) ? body[0] : body;
  return first?.error ? first : { error: first };
}

export function openaiFailure(error: unknown, url: URL, keyName?: string): ModelError {
  const server = { url: url.origin + url.pathname, keyName };
  if (error instanceof ModelError) return error;
  if (!(error instanceof APIError && (error.status || error.error))) return explainConnection(error, server);

  // OpenRouter has the words of the service behind it here, under a message that says only that it failed.
  const raw = (error.error as { metadata?: { raw?: unknown } } | undefined)?.metadata?.raw;
  const message = error.message.replace(`${error.status} `, '') + (typeof raw === 'string' ? `: ${raw}` : '');
  if (error.status === 400 && NEEDS_RESPONSES.test(message))
    return new ModelError(
      `${oneLine(message, 400)}\nSet provider to "openai-responses" with /config.`,
      'none',
    );
  // Servers say what a model cannot do under all sorts of statuses, 404 and 500 among them.
  if (NO_IMAGES.test(message))
    return new ModelError(`The model takes no images: ${oneLine(message, 400)}`, 'drop-images');
  if (NO_TOOLS.test(message))
    return new ModelError(
      `Kiwi needs a model and a server that can call tools: ${oneLine(message, 400)}`,
      'none',
    );
  // A failure inside a stream has no status of its own. OpenRouter gives one as the code.
  const status = error.status ?? (Number(error.code) || undefined);
  return explainFailure({ status, kinds: [error.type, error.code], message, headers: error.headers }, server);
}
