import { APIError } from 'openai';
import { oneLine } from '../base/text/clip.ts';
import { explainConnection, explainFailure } from './failures.ts';
import { ModelError } from './model.ts';

const NO_IMAGES = /image input|multimodal/i;
const NO_TOOLS = /does not support tools|tool.choice|--jinja/;

export function chatFailure(error: unknown, url: URL): ModelError {
  const service = { url: url.origin + url.pathname, keyName: 'OPENAI_API_KEY' };
  if (error instanceof ModelError) return error;
  if (!(error instanceof APIError && (error.status || error.error))) return explainConnection(error, service);

  const message = error.message.replace(`${error.status} `, '');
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
  return explainFailure(
    { status, kinds: [error.type, error.code], message, headers: error.headers },
    service,
  );
}
