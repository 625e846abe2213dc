import { Readable } from 'node:stream';
import { send } from '../../base/http/http.ts';

const WITHOUT_BODY = [204, 205, 304];

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/**
 * `fetch` for remote servers. Node's own ignores the proxy variables, and ends an event stream that has been
 * quiet for five minutes. The SDK follows redirects itself, within the server's origin.
 */
export async function remoteFetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const { status, headers, body } = await send(new URL(url), {
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers)),
    body: init.body?.toString(),
    signal: init.signal ?? undefined,
  });
  const fields = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (!WITHOUT_BODY.includes(status))
    return new Response(Readable.toWeb(body) as ReadableStream, { status, headers: fields });
  body.resume();
  return new Response(null, { status, headers: fields });
}
