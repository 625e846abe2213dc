// One request within the web's limits: size, time and tries.
import { STATUS_CODES } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { unlessAborted } from '../base/abort.ts';
import { hasCode, KiwiError, messageOf } from '../base/errors.ts';
import { type Incoming, type Outgoing, retryAfterMs, send } from '../base/http/http.ts';
import { version } from '../package.ts';

const MAX_BYTES = 10 * 1024 * 1024;
const RETRY_WAITS_MS = [250, 500, 1000];
const LONGEST_RETRY_WAIT_MS = 5000;
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];
const PASSING_CODES = ['ECONNRESET', 'EPIPE', 'ETIMEDOUT', 'EAI_AGAIN', 'UND_ERR_SOCKET'];
const UNKNOWN_SIGNER_CODES = [
  'DEPTH_ZERO_SELF_SIGNED_CERT',
  'SELF_SIGNED_CERT_IN_CHAIN',
  'UNABLE_TO_GET_ISSUER_CERT_LOCALLY',
  'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
];

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

export interface Transferred extends Omit<Incoming, 'body'> {
  bytes: Buffer;
}

export interface TransferOptions extends Outgoing {
  signal: AbortSignal;
  /** Whether the body is worth reading. If not, `bytes` is empty. */
  wants?(response: Incoming): boolean;
  /** Whether a failure would only repeat, though its status is that of a passing one. */
  isFinal?(response: Transferred): boolean;
}

async function readBody({ headers, body }: Incoming, url: URL): Promise<Buffer> {
  const decompress = DECOMPRESSORS.get(String(headers['content-encoding']).toLowerCase());
  // An error in the pipeline reaches the loop below through its last stream.
  const plain: Readable = decompress ? pipeline(body, decompress(), () => {}) : body;
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of plain) {
    size += part.length;
    if (size > MAX_BYTES)
      throw new KiwiError(`The answer from ${url.host} is larger than the limit of 10 MB.`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

async function attempt(url: URL, { wants, isFinal, ...outgoing }: TransferOptions): Promise<Transferred> {
  const response = await send(url, {
    ...outgoing,
    headers: {
      'user-agent': `Mozilla/5.0 (compatible; Kiwi/${version})`,
      'accept-encoding': 'gzip, br',
      ...outgoing.headers,
    },
  });
  try {
    const bytes = wants?.(response) === false ? Buffer.alloc(0) : await readBody(response, url);
    return { status: response.status, headers: response.headers, bytes };
  } finally {
    response.body.destroy();
  }
}

function connectionFailure(error: unknown, url: URL): KiwiError {
  if (error instanceof KiwiError) return error;
  if (hasCode(error, 'ENOTFOUND', 'EAI_AGAIN'))
    return new KiwiError(`Could not look up ${url.hostname}. Check the name and the network.`);
  // Trying several addresses fails with an AggregateError, whose own message is empty.
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  const cure = hasCode(cause, ...UNKNOWN_SIGNER_CODES)
    ? ' If its signer is to be trusted, the user can name that certificate in NODE_EXTRA_CA_CERTS.'
    : '';
  return new KiwiError(`The request to ${url.host} failed: ${messageOf(cause)}.${cure}`);
}

/** Tries again after a passing failure. The last answer is returned, whatever its status. */
export async function transfer(url: URL, options: TransferOptions): Promise<Transferred> {
  for (let retries = 0; ; retries++) {
    let wait = RETRY_WAITS_MS[retries];
    try {
      const response = await attempt(url, options);
      if (wait === undefined || !PASSING_STATUSES.includes(response.status)) return response;
      if (options.isFinal?.(response)) return response;
      wait = retryAfterMs(response.headers['retry-after']) ?? wait;
      if (wait > LONGEST_RETRY_WAIT_MS) return response;
    } catch (error) {
      options.signal.throwIfAborted();
      if (wait === undefined || !hasCode(error, ...PASSING_CODES)) throw connectionFailure(error, url);
    }
    await sleep(wait, undefined, { signal: options.signal });
  }
}

/** Gives `work`, with all its redirects and retries, a signal that also ends when time is up. */
export async function withDeadline<T>(
  url: URL,
  { signal, timeoutMs = 30_000 }: { signal: AbortSignal; timeoutMs?: number },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const deadline = new AbortController();
  const late = new KiwiError(`${url.host} did not finish answering within ${timeoutMs / 1000} s.`);
  const timer = setTimeout(() => deadline.abort(late), timeoutMs);
  const either = AbortSignal.any([signal, deadline.signal]);
  // A name look-up cannot be aborted, so the work is not always waited for.
  return unlessAborted(work(either), either).finally(() => clearTimeout(timer));
}

/** "429 Too Many Requests (retry after 60 s)". */
export function describeStatus({ status, headers }: Transferred): string {
  const wait = retryAfterMs(headers['retry-after']);
  const words = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  return wait ? `${words} (retry after ${Math.ceil(wait / 1000)} s)` : words;
}
