// The keyless search. DuckDuckGo has no API for it, so this reads its plain "html" and "lite" pages.
import { parseHTML } from 'linkedom';
import { KiwiError } from '../base/errors.ts';
import type { Hit } from './hit.ts';
import { describeStatus, transfer, withDeadline } from './transfer.ts';

const MAX_QUERY_LENGTH = 499;
const CURE =
  'For reliable search, the user can set EXA_API_KEY or JINA_API_KEY, in the environment or /config.';

/** Where a result leads. Undefined for an advertisement, which leads to DuckDuckGo itself. */
function targetOf(link: Element): string | undefined {
  const url = URL.parse(link.getAttribute('href') ?? '', 'https://duckduckgo.com');
  if (url?.hostname !== 'duckduckgo.com') return url?.href;
  return url.searchParams.get('uddg') ?? undefined;
}

function hitsIn(document: Document): Hit[] {
  const hits: Hit[] = [];
  let last: Hit | undefined;
  // The lite page puts a snippet in a row of its own, so only order ties it to its link.
  for (const node of document.querySelectorAll(
    '#links h2 a, a.result-link, .result__snippet, .result-snippet',
  )) {
    if (node.closest('.result--ad, .result-sponsored')) last = undefined;
    else if (node.matches('.result__snippet, .result-snippet')) {
      if (last) last.snippet = node.textContent;
    } else {
      const url = targetOf(node);
      last = url ? { title: node.textContent, url, snippet: '' } : undefined;
      if (last) hits.push(last);
    }
  }
  return hits;
}

export async function searchDuckDuckGo(query: string, url: URL, signal: AbortSignal): Promise<Hit[]> {
  if (query.length > MAX_QUERY_LENGTH)
    throw new KiwiError(`DuckDuckGo takes at most ${MAX_QUERY_LENGTH} characters. Shorten the query.`);
  const response = await withDeadline(url, { signal }, (signal) =>
    transfer(url, {
      method: 'POST',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: new URLSearchParams({ q: query }).toString(),
      signal,
    }),
  );
  const { document } = parseHTML(response.bytes.toString());
  if (response.status === 202 || document.querySelector('#challenge-form, [class*="anomaly-modal"]'))
    throw new KiwiError(`DuckDuckGo blocked the search with a bot challenge. ${CURE}`);
  if (response.status !== 200)
    throw new KiwiError(`DuckDuckGo answered ${describeStatus(response)}. ${CURE}`);
  const hits = hitsIn(document);
  if (
    hits.length ||
    document.querySelector('#links, .no-results') ||
    /no (more )?results/i.test(String(response.bytes))
  )
    return hits;
  throw new KiwiError(`DuckDuckGo sent a page that is not search results, perhaps a bot challenge. ${CURE}`);
}
