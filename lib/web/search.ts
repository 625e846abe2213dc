import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import { readKey } from '../config/credentials.ts';
import type { Settings } from '../config/settings-schema.ts';
import type { Hit } from './hit.ts';
import { bearer, callService } from './service.ts';

export interface Search {
  query: string;
  limit: number;
  urls: Settings['web'];
  signal: AbortSignal;
}

const words = z.nullish(z.string());

async function searchExa({ query, limit, urls, signal }: Search, key: string): Promise<Hit[]> {
  const contents = { text: { maxCharacters: 500 }, highlights: true };
  const hit = z.object({
    url: z.string(),
    title: words,
    text: words,
    highlights: z.nullish(z.array(z.string())),
  });
  const { results } = await callService(
    { name: 'Exa', keyName: 'EXA_API_KEY' },
    new URL(urls.exaUrl),
    {
      method: 'POST',
      headers: { 'x-api-key': key },
      body: JSON.stringify({ query, numResults: limit, contents }),
      signal,
    },
    z.object({ results: z.array(hit) }),
  );
  return results.map(({ url, title, text, highlights }) => ({
    url,
    title: title ?? '',
    snippet: highlights?.join(' ') || text || '',
  }));
}

async function searchJina({ query, urls, signal }: Search, key: string): Promise<Hit[]> {
  const url = new URL(urls.jinaSearchUrl);
  url.searchParams.set('q', query);
  try {
    const { data } = await callService(
      { name: 'Jina', keyName: 'JINA_API_KEY' },
      url,
      { headers: { ...bearer(key), 'x-respond-with': 'no-content' }, signal },
      z.object({
        data: z.array(z.object({ url: z.string(), title: words, description: words, content: words })),
      }),
    );
    return data.map(({ url, title, description, content }) => ({
      url,
      title: title ?? '',
      snippet: description || content || '',
    }));
  } catch (error) {
    // Jina reports a search with no hits as a failure.
    if (error instanceof KiwiError && /no (search )?results/i.test(error.message)) return [];
    throw error;
  }
}

/** Asks the best service that has a key. */
export async function searchWeb(search: Search): Promise<{ service: string; hits: Hit[] }> {
  const exaKey = readKey('EXA_API_KEY');
  if (exaKey) return { service: 'Exa', hits: await searchExa(search, exaKey) };
  const jinaKey = readKey('JINA_API_KEY');
  if (jinaKey) return { service: 'Jina', hits: await searchJina(search, jinaKey) };
  const { searchDuckDuckGo } = await import('./duckduckgo.ts');
  const url = new URL(search.urls.duckduckgoUrl);
  return { service: 'DuckDuckGo', hits: await searchDuckDuckGo(search.query, url, search.signal) };
}
