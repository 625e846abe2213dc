import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import { defineTool, described } from '../tool.ts';

const pageKey = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/^doc\/|\.(md|txt)$/g, '');

export const introspect = defineTool({
  name: 'introspect',
  description:
    "Answer questions about Kiwi itself (commands, keys, settings, permissions) from its manual. With no input it returns the manual's index.",
  deferred: true,
  schema: z.object({
    query: z.optional(described(z.string(), 'A question or keywords, in English')),
    page: z.optional(described(z.string(), 'A page from the index, to read whole')),
  }),
  schedule: () => 'parallel',
  title: ({ query, page }) => oneLine(`Read Kiwi's manual: ${page || query || 'index'}`),
  effects: () => [],
  async run({ query, page }, { settings }) {
    const { indexOf, readManual, searchManual } = await import('./manual.ts');
    const pages = readManual();
    if (page) {
      const found = pages.find(({ name }) => pageKey(name) === pageKey(page));
      if (found) return { text: found.text };
      throw new KiwiError(
        `There is no page "${oneLine(page)}". The pages: ${pages.map(({ name }) => name).join(', ')}.`,
      );
    }
    const index = `The manual's pages and their sections. Pass \`page\` to read one.\n\n${indexOf(pages)}`;
    if (!query?.trim() || settings.current.introspect.progressiveMode)
      return { text: index, summary: 'index' };
    const sections = searchManual(pages, query);
    if (!sections.length) return { text: `No section matches. ${index}`, summary: 'no match' };
    return {
      text: sections.map(({ page, text }) => `[${page}]\n${text}`).join('\n\n'),
      summary: [...new Set(sections.map(({ page }) => page))].join(', '),
    };
  },
});
