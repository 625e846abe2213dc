import { messageOf } from '../base/errors.ts';
import { retryAfterMs } from '../base/http/http.ts';
import { oneLine } from '../base/text/clip.ts';
import { ModelError } from './model.ts';

/** What a server said, in an error response or inside a stream, where there is no status. */
export interface Failure {
  status?: number;
  /** Its error type and code, such as `overloaded_error`. */
  kinds: (string | null | undefined)[];
  message: string;
  headers?: { get(name: string): string | null | undefined };
}

export interface Server {
  url: string;
  keyName?: string;
}

const OVERFLOW =
  /(prompt|input) (is )?too long|context[_ ](length|window|size)|maximum (context|prompt length)|input token count.*exceeds|reduce the length/i;
const STALE_THINKING =
  /bound to a different conversation|signature|encrypted[_ ]content|reasoning_(content|details)|type 'reasoning'|'reasoning' is unsupported/i;
const FINAL = /enforced_spend_limit_reached|insufficient_quota|billing_error/;
const FINAL_IN_STREAM = /invalid_request|authentication|permission|not_found/;

function waitAskedFor(headers: Failure['headers']): number | undefined {
  const milliseconds = Number.parseFloat(headers?.get('retry-after-ms') ?? '');
  return milliseconds >= 0 ? milliseconds : retryAfterMs(headers?.get('retry-after'));
}

/** Names the cause of a failure, and what would help. */
export function explainFailure({ status, kinds, message, headers }: Failure, server: Server): ModelError {
  const said = oneLine(message, 400);
  const all = `${kinds.join(' ')} ${message}`;
  const answered = `The model server answered${status ? ` ${status}` : ''}: ${said}`;
  // Gemini and xAI answer a wrong key with 400.
  if (
    status === 401 ||
    status === 403 ||
    (status === 400 && /(valid|incorrect) API key|API key not valid/i.test(all))
  ) {
    const advice = server.keyName
      ? `Set ${server.keyName}, or enter a key with /config.`
      : 'It was sent none. Name the variable that holds its key in apiKeyEnv.';
    return new ModelError(`The model server refused the key (${status}: ${said}). ${advice}`, 'none');
  }
  if (status === 404)
    return new ModelError(
      `${answered}\nChoose a model with /model, or check the base URL (${server.url}) with /config.`,
      'none',
    );
  if (status === 402 || FINAL.test(all))
    return new ModelError(`${answered}\nRaise the account's spending limit, or add credit.`, 'none');
  if (status === 413 || /request_too_large/.test(all)) return new ModelError(answered, 'shrink');
  // A limit on tokens a minute is worded much like an overflow.
  if (status !== 429 && OVERFLOW.test(all)) return new ModelError(answered, 'compact');
  if ((status === 400 || status === 422) && STALE_THINKING.test(all))
    return new ModelError(answered, 'shed-thinking');
  if (status === 400 && /\bimages?\b|image_url/i.test(all)) return new ModelError(answered, 'drop-images');

  const passing = status ? [408, 409, 429].includes(status) || status >= 500 : !FINAL_IN_STREAM.test(all);
  const advice = headers?.get('x-should-retry');
  return new ModelError(
    answered,
    (advice ? advice === 'true' : passing) ? 'retry' : 'none',
    waitAskedFor(headers),
  );
}

/** For a connection that could not be made, broke, or went silent. */
export function explainConnection(error: unknown, server: Server): ModelError {
  let cause = error;
  while (cause instanceof Error && cause.cause) cause = cause.cause;
  const why = messageOf(cause) || String((cause as { code?: string }).code);
  return new ModelError(
    `The connection to the model server at ${server.url} failed: ${oneLine(why, 200)}\n` +
      'Check that it is running and reachable, or change the base URL with /config.',
    'retry',
  );
}

const STATED_LIMIT =
  /> (\d+) maximum|maximum (?:context|prompt) length is (\d+)|context size \((\d+)|tokens allowed \((\d+)|with (\d+) maximum context/;

/** Most servers name their context size when they refuse a request that is over it. */
export const statedLimit = (refusal: string): number | undefined =>
  Number(STATED_LIMIT.exec(refusal)?.slice(1).find(Boolean)) || undefined;
