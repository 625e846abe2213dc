import type { IncomingHttpHeaders } from 'node:http';
import { MIMEType } from 'node:util';
import { type Decoded, decode } from '../base/text/codec.ts';

/** `data` is text with no sentences: JSON, a feed, a script. */
export type Kind = 'html' | 'text' | 'data';

function kindOf(type: string): Kind | undefined {
  if (type === 'text/html' || type === 'application/xhtml+xml') return 'html';
  if (/^(application|text)\/(.+\+|x-|x-nd)?(json|xml|yaml|toml|javascript)$/.test(type)) return 'data';
  return type.startsWith('text/') ? 'text' : undefined;
}

/** With no `kind`, it is not something to read. A missing or broken header counts as plain text. */
export function contentTypeOf(headers: IncomingHttpHeaders): { type: string; kind?: Kind; charset?: string } {
  try {
    const { essence, params } = new MIMEType(String(headers['content-type']));
    return { type: essence, kind: kindOf(essence), charset: params.get('charset') ?? undefined };
  } catch {
    return { type: 'text/plain', kind: 'text' };
  }
}

const DECLARATION = /<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w-]+)/i;

/** By the header's charset, else by the page's own. */
export function decodePage(bytes: Buffer, charset: string | undefined): Promise<Decoded> {
  const declared = charset ?? DECLARATION.exec(bytes.toString('latin1', 0, 4096))?.[1];
  // On the web, Latin-1 means its Windows superset, which has curly quotes and the euro sign.
  return decode(bytes, declared?.replace(/^(iso-8859-1|latin1)$/i, 'windows-1252'));
}
