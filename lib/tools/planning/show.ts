import * as z from 'zod/mini';
import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { statOf } from '../../workspace/paths.ts';
import { defineTool } from '../tool.ts';

export const show = defineTool({
  name: 'show',
  description:
    "Hand the user a list of places to go through, such as findings or call sites, as their editor's quickfix " +
    'list. text says in one line what is there.',
  deferred: true,
  schema: z.object({
    title: z.string(),
    places: z
      .array(z.object({ path: z.string(), line: z.int().check(z.gte(1)), text: z.string() }))
      .check(z.minLength(1)),
  }),
  title: ({ title }) => `Show ${oneLine(title)}`,
  effects: () => [],
  async run(input, { dirs, workspace }) {
    const given = input.places.map(({ path, line, text }) => ({
      path: absolutePath(dirs, path),
      line,
      text: text.trim().replace(/\s+/g, ' '),
    }));
    const places = workspace.keepVisible(given).filter(({ path }) => statOf(path)?.isFile());
    const missing = new Set(given.filter((place) => !places.includes(place)).map(({ path }) => path));
    const names = [...missing].map((path) => displayPath(dirs, path)).join(', ');
    const left = names && `Left out, as no file that you can read has that path: ${names}.`;
    if (!places.length) return { text: left, isError: true };
    const summary = count(places.length, 'place');
    const lines = places.map(({ path, line, text }) => `${displayPath(dirs, path)}:${line}: ${text}`);
    return {
      text: `The user has the list, with ${summary}. ${left}`.trim(),
      summary,
      body: [...lines, left].join('\n').trim(),
      places: { title: oneLine(input.title), places },
    };
  },
});
