// Gets a page, from its own server or through the reader.
import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import { type Incoming, proxyFor } from '../base/http/http.ts';
import { readKey } from '../config/credentials.ts';
import type { AddressGuard } from './address.ts';
import { contentTypeOf, decodePage, type Kind } from './content.ts';
import { bearer, callService } from './service.ts';
import { describeStatus, type Transferred, transfer, withDeadline } from './transfer.ts';
import { webUrl } from './url.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Page {
  /** After redirects. */
  url: URL;
  kind: Kind;
  text: string;
  title?: string;
  warning?: string;
}

export interface PageOptions {
  guard: AddressGuard;
  /** Throws to refuse. */
  checkRedirect(url: URL): void;
  signal: AbortSignal;
  timeoutMs?: number;
}

const isReadable = ({ status, headers }: Incoming): boolean =>
  status < 300 && Boolean(contentTypeOf(headers).kind);

async function request(url: URL, guard: AddressGuard, signal: AbortSignal): Promise<Transferred> {
  if (proxyFor(url)) await guard.checkName(url);
  else guard.checkSpelling(url);
  return transfer(url, {
    headers: { accept: 'text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5' },
    lookup: guard.lookupFor(url),
    wants: isReadable,
    signal,
  });
}

async function pageOf(url: URL, response: Transferred): Promise<Page> {
  if (response.headers['cf-mitigated'] === 'challenge')
    throw new KiwiError(`${url.host} answered with a bot challenge. Try reader: true, or another source.`);
  if (response.status >= 300) {
    const cure = response.status === 403 ? ' It may be turning bots away: try reader: true.' : '';
    throw new KiwiError(`${url.href} answered ${describeStatus(response)}.${cure}`);
  }
  const { type, kind, charset } = contentTypeOf(response.headers);
  if (!kind) {
    const cure = type === 'application/pdf' ? ' Try reader: true.' : '';
    throw new KiwiError(`${url.href} is ${type}. Only HTML, text, JSON and feeds can be fetched.${cure}`);
  }
  const { text, binary } = await decodePage(response.bytes, charset);
  if (binary) throw new KiwiError(`${url.href} holds binary data, not text.`);
  return { url, kind, text };
}

export function fetchPage(start: URL, options: PageOptions): Promise<Page> {
  return withDeadline(start, options, async (signal) => {
    let url = start;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await request(url, options.guard, signal);
      const { location } = response.headers;
      if (!location || !REDIRECTS.includes(response.status)) return pageOf(url, response);
      // Headers are read as Latin-1, but servers write a path in UTF-8.
      url = webUrl(Buffer.from(String(location), 'latin1').toString(), url);
      options.checkRedirect(url);
    }
    throw new KiwiError(`${start.href} redirects more than ${MAX_REDIRECTS} times, probably in a loop.`);
  });
}

export async function fetchByReader(url: URL, readerUrl: string, options: PageOptions): Promise<Page> {
  // An internal URL is not for a third party's eyes either.
  await withDeadline(url, options, () => options.guard.checkName(url));
  const words = z.nullish(z.string());
  const { data } = await callService(
    { name: 'Jina Reader', keyName: 'JINA_API_KEY' },
    new URL(readerUrl.replace(/\/?$/, '/') + url.href),
    { headers: bearer(readKey('JINA_API_KEY')), signal: options.signal },
    z.object({ data: z.object({ url: words, title: words, content: words, warning: words }) }),
  );
  const reached = data.url ? webUrl(data.url, url) : url;
  if (reached.href !== url.href) options.checkRedirect(reached);
  return {
    url: reached,
    kind: 'text',
    text: data.content ?? '',
    title: data.title ?? undefined,
    warning: data.warning ?? undefined,
  };
}
