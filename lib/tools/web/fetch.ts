import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { defaultSettings } from '../../config/settings-schema.ts';
import { webUrl } from '../../web/url.ts';
import { defineTool } from '../tool.ts';

export const webFetch = defineTool({
  name: 'web_fetch',
  description:
    'Read a web page as Markdown. selective (default): the text around search_terms. truncated: 8000 characters. reader: render scripts, through a third party.',
  schema: z.object({
    url: z.string(),
    mode: z.optional(z.enum(['selective', 'truncated', 'full'])),
    search_terms: z.optional(z.string()),
    reader: z.optional(z.boolean()),
  }),
  editable: 'url',
  schedule: () => 'parallel',
  title: ({ url, reader }) => `Fetch ${oneLine(url)}${reader ? ' through Jina Reader' : ''}`,
  effects({ url, reader }) {
    const { href } = webUrl(url);
    // Trusting a site is not agreeing to tell a third party about it, so the reader is judged too.
    const urls = reader ? [href, defaultSettings().web.jinaReaderUrl + href] : [href];
    return urls.map((url) => ({ kind: 'web', url }));
  },
  async preview({ url, reader }, { settings }) {
    const { host } = new URL(settings.current.web.jinaReaderUrl);
    const notice = reader ? `\n\nA third party, Jina Reader (${host}), sees this URL and the page.` : '';
    return { body: webUrl(url).href + notice };
  },
  async run({ url, mode = 'selective', search_terms = '', reader = false }, context) {
    const { readPage } = await import('../../web/read.ts');
    const { text, title, warning } = await readPage(webUrl(url), {
      mode,
      searchTerms: search_terms,
      reader,
      settings: context.settings.current.web,
      signal: context.signal,
      checkRedirect({ href }) {
        const { decision, reason } = context.judge({ kind: 'web', url: href });
        if (decision === 'deny') throw new KiwiError(`Refused the redirect to ${href}. ${reason}.`);
      },
    });
    return { text, summary: oneLine(warning ?? title ?? '', 50) || undefined };
  },
});
