// All of web_fetch that is loaded on first use.

import { oneLine } from '../base/text/clip.ts';
import { wrapLongLines } from '../base/text/runs.ts';
import type { Settings } from '../config/settings-schema.ts';
import { AddressGuard } from './address.ts';
import { convertPage } from './convert.ts';
import { selective, truncated } from './excerpt.ts';
import { fetchByReader, fetchPage, type PageOptions } from './page.ts';

const NEARLY_EMPTY_LENGTH = 200;

export interface Reading extends Pick<PageOptions, 'checkRedirect' | 'signal'> {
  mode: 'selective' | 'truncated' | 'full';
  searchTerms: string;
  reader: boolean;
  settings: Settings['web'];
}

export async function readPage(
  url: URL,
  reading: Reading,
): Promise<{ text: string; title?: string; warning?: string }> {
  const { mode, settings, signal } = reading;
  const options = {
    guard: new AddressGuard(settings.allowHosts),
    checkRedirect: reading.checkRedirect,
    signal,
  };
  const page = await (reading.reader
    ? fetchByReader(url, settings.jinaReaderUrl, options)
    : fetchPage(url, options));
  page.text = page.text.replaceAll('\r\n', '\n');
  if (page.kind === 'html')
    Object.assign(page, await convertPage(page.text, page.url, { whole: mode === 'full', signal }));
  const { text, note } =
    mode === 'selective'
      ? await selective(page.text, page.kind, reading.searchTerms, signal)
      : mode === 'truncated'
        ? truncated(page.text)
        : { text: page.text, note: undefined };

  const heading = [
    page.title && `Title: ${oneLine(page.title, 200)}`,
    page.url.href !== url.href && `Redirected to ${page.url.href}`,
    page.warning && `Jina Reader warns that this may not be the real page: ${oneLine(page.warning, 500)}`,
  ];
  const nearlyEmpty = page.kind === 'html' && page.text.length < NEARLY_EMPTY_LENGTH;
  const parts = [
    heading.filter(Boolean).join('\n'),
    wrapLongLines(text.trimEnd()) || '(no text)',
    note && `[${note}]`,
    nearlyEmpty &&
      '[The page is nearly empty. If scripts build it or it is a bot challenge, try reader: true.]',
  ];
  return { text: parts.filter(Boolean).join('\n\n'), title: page.title, warning: page.warning };
}
