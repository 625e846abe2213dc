import { json, text } from 'node:stream/consumers';
import { send } from './http.ts';

/**
 * `fetch` for model services: light to load, and it honours the proxy variables. It is as much of `fetch` as
 * the two SDKs use: a text body out, and a body back that is read whole or iterated.
 */
export const modelFetch: typeof fetch = async (input, init = {}) => {
  const url = String(input);
  const { status, headers, body } = await send(new URL(url), {
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers)),
    body: init.body as string | undefined,
    signal: init.signal ?? undefined,
  });
  const response = {
    url,
    status,
    ok: status >= 200 && status < 300,
    headers: new Headers(
      Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    ),
    body,
    text: () => text(body),
    json: () => json(body),
  };
  return response as unknown as Response;
};
