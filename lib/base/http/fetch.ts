import { addAbortSignal } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { send } from './http.ts';
import { Headers } from './sdk-globals.ts';

/**
 * `fetch` for model services: light to load, and it honours the proxy variables. It is as much of `fetch` as
 * the two SDKs use: a whole body out, and a body back that is read whole or iterated.
 */
export const modelFetch: typeof fetch = async (input, init = {}) => {
  const url = String(input);
  const { status, headers, body } = await send(new URL(url), {
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers as Iterable<string[]> | undefined)),
    body: init.body as string | Buffer | undefined,
    signal: init.signal ?? undefined,
  });
  // The SDKs know an interrupt from a lost connection by the AbortError.
  if (init.signal) addAbortSignal(init.signal, body);
  const response = {
    url,
    status,
    ok: status >= 200 && status < 300,
    headers: new Headers(headers),
    body,
    text: () => text(body),
    json: () => json(body),
  };
  return response as unknown as Response;
};
