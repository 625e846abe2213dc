// Chat-completions servers agree on statuses far more than on error bodies, so both are read.
import { APIError } from 'openai';
import { messageOf } from '../errors.ts';
import { oneLine } from '../text/clip.ts';
import { retryAfterMs } from './http.ts';
import { ModelError } from './model.ts';

const OVERFLOW =
  /context_length_exceeded|exceed_context_size|maximum context length|context (size|window|length)|(prompt|input) is too long/i;

function rootCause(error: unknown): unknown {
  const cause = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return cause ? rootCause(cause) : error;
}

export function chatFailure(error: unknown, { host }: URL): ModelError {
  if (error instanceof ModelError) return error;
  if (!(error instanceof APIError && (error.status || error.error)))
    return new ModelError(
      `The connection to ${host} failed: ${messageOf(rootCause(error))}. Check that the server runs, and baseUrl.`,
      'retry',
    );

  // A failure inside a stream has no status of its own. OpenRouter gives one as the code.
  const status = error.status ?? (Number(error.code) || 500);
  const said = `${host} answered: ${oneLine(error.message, 500).replace(/\.$/, '')}.`;
  const clues = `${error.type} ${error.code} ${error.message}`;
  if (status === 402 || /insufficient_quota/.test(clues))
    return new ModelError(`${said} The account is out of credit.`, 'none');
  if (status === 401 || status === 403)
    return new ModelError(`${said} Check OPENAI_API_KEY, in the environment or /config.`, 'none');
  if (status === 413 || (status !== 429 && OVERFLOW.test(clues)))
    return new ModelError(`${said} The conversation does not fit the model's context.`, 'compact');
  if (status !== 429 && /\b(images?|image_url|vision|multimodal)\b/i.test(clues))
    return new ModelError(said, 'drop-images');
  if (/does not support tools|tool.choice|--jinja/.test(clues))
    return new ModelError(`${said} Kiwi needs a model and a server that can call tools.`, 'none');
  if (status === 404 || (status >= 300 && status < 400))
    return new ModelError(`${said} Check baseUrl, and pick a model with /model.`, 'none');
  if (status >= 500 || [408, 409, 429].includes(status))
    return new ModelError(said, 'retry', retryAfterMs(error.headers?.get('retry-after')));
  return new ModelError(said, 'none');
}
