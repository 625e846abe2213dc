import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { formatHit } from '../../web/hit.ts';
import { defineTool } from '../tool.ts';

const DEFAULT_RESULTS = 8;
const MAX_RESULTS = 25;

export const webSearch = defineTool({
  name: 'web_search',
  description: 'Search the web. Returns titles, URLs and snippets; read a page with web_fetch.',
  schema: z.object({ query: z.string(), max_results: z.optional(z.int().check(z.minimum(1))) }),
  editable: 'query',
  schedule: () => 'parallel',
  title: ({ query }) => `Search the web for ${oneLine(query)}`,
  effects: () => [{ kind: 'web' }],
  preview: async ({ query }) => ({ body: query }),
  async run({ query, max_results = DEFAULT_RESULTS }, { settings, signal }) {
    if (!query.trim()) throw new KiwiError('The query is empty. Say what to search for.');
    const { searchWeb } = await import('../../web/search.ts');
    const limit = Math.min(max_results, MAX_RESULTS);
    const { service, hits } = await searchWeb({ query, limit, urls: settings.current.web, signal });
    const shown = hits.slice(0, limit);
    return {
      text: shown.map(formatHit).join('\n\n') || `${service} found no results. Try fewer or other words.`,
      summary: `${count(shown.length, 'result')} from ${service}`,
    };
  },
});
