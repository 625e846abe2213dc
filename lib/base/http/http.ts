// One HTTP exchange. node:http carries it, being far lighter to load than undici, unless there is a proxy.
import type { IncomingHttpHeaders } from 'node:http';
import type { LookupFunction } from 'node:net';
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { hasCode, KiwiError } from '../errors.ts';

export interface Outgoing {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
  signal?: AbortSignal;
  /** Finds the address of a direct connection, which is then a fresh one: a kept one would skip the look-up. */
  lookup?: LookupFunction;
}

export interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  /** As it came, still compressed. Read it or destroy it. */
  body: Readable;
}

function proxyVariable(name: string): string {
  const value = process.env[name] || process.env[name.toUpperCase()] || '';
  // As curl does, take a bare host:port for an HTTP proxy.
  const proxy = !value || value.includes('://') ? value : `http://${value}`;
  // The value is not quoted, as it may hold a password.
  if (proxy && !URL.canParse(proxy))
    throw new KiwiError(`${name.toUpperCase()} is not a URL like http://host:port.`);
  return proxy;
}

/** The proxy that the environment names for `url`, NO_PROXY aside. A proxy cannot reach this machine's loopback. */
export function proxyFor(url: URL): string {
  if (/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) return '';
  return (url.protocol === 'https:' && proxyVariable('https_proxy')) || proxyVariable('http_proxy');
}

const dispatchers = new Map<string, Dispatcher>();

async function sendByProxy(url: URL, proxy: string, { lookup, ...outgoing }: Outgoing): Promise<Incoming> {
  const { EnvHttpProxyAgent, request } = await import('./undici.ts');
  const dispatcher =
    (!lookup && dispatchers.get(proxy)) ||
    // Callers keep their own deadlines. Many proxies tunnel only to port 443, so plain HTTP is forwarded.
    new EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      proxyTunnel: false,
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: lookup && { lookup },
    });
  if (!lookup) dispatchers.set(proxy, dispatcher);
  const { statusCode, headers, body } = await request(url, {
    ...outgoing,
    dispatcher,
    reset: Boolean(lookup),
  });
  // Destroying an unread body emits an error, which would otherwise end the process.
  return { status: statusCode, headers, body: body.on('error', () => {}) };
}

/** Resolves when the headers arrive. It follows no redirect. */
export async function send(url: URL, outgoing: Outgoing): Promise<Incoming> {
  const proxy = proxyFor(url);
  if (proxy) return sendByProxy(url, proxy, outgoing);
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const { body, ...options } = outgoing;
  return new Promise((resolve, reject) => {
    let answered = false;
    const sent = request(url, { ...options, agent: options.lookup && false }, (response) => {
      answered = true;
      resolve({ status: response.statusCode ?? 0, headers: response.headers, body: response });
    });
    sent.on('error', (error) => {
      // A server may close a kept connection just as it is used again. llama.cpp does, after every stream.
      const wasStale = sent.reusedSocket && !answered && hasCode(error, 'ECONNRESET', 'EPIPE');
      if (wasStale) resolve(send(url, outgoing));
      else reject(error);
    });
    sent.end(body);
  });
}

/** The wait that a `Retry-After` header asks for, in seconds or as a date. */
export function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
