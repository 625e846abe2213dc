import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { statePath } from '../../base/folders.ts';
import { head, oneLine } from '../../base/text/clip.ts';
import { isRecord, readJsonObject } from '../../config/json-file.ts';
import { packageRoot, version } from '../../package.ts';
import { openInBrowser } from '../../process/browser.ts';
import { defineTool, described } from '../tool.ts';
import { scrub } from './scrub.ts';

/** GitHub refuses much longer ones. */
const MAX_URL_LENGTH = 7500;

function packageTracker(): string | undefined {
  const { bugs } = readJsonObject(join(packageRoot, 'package.json'));
  return z.string().safeParse(isRecord(bugs) ? bugs.url : bugs).data;
}

/** `tracker` is the form itself, or a repository's list of issues. */
function formUrl(tracker: string, title: string, body: string): URL {
  const url = new URL(tracker);
  if (url.hostname === 'github.com')
    url.pathname = url.pathname.replace(/^(\/[^/]+\/[^/]+)\/?$/, '$1/issues');
  url.pathname = url.pathname.replace(/\/issues\/?$/, '/issues/new');
  url.searchParams.set('title', title);
  url.searchParams.set('body', body);
  for (let kept = head(body, MAX_URL_LENGTH); url.href.length > MAX_URL_LENGTH && kept; ) {
    kept = head(kept, Math.floor(kept.length * 0.9));
    url.searchParams.set('body', `${kept}\n\n[Cut to fit. Paste the rest from the saved draft.]`);
  }
  return url;
}

function saveDraft(title: string, body: string): string {
  mkdirSync(statePath('reports'), { recursive: true, mode: 0o700 });
  const path = statePath('reports', `${new Date().toISOString().replace(/[:.]/g, '-')}.md`);
  writeFileSync(path, `# ${title}\n\n${body}\n`, { mode: 0o600 });
  return path;
}

export const report = defineTool({
  name: 'report',
  description:
    "Draft a bug report or feature request about Kiwi itself, and open it in the user's browser. It submits nothing.",
  deferred: true,
  schema: z.object({
    title: z.string(),
    body: z.optional(described(z.string(), 'Markdown: what was expected, what happened, and the steps')),
  }),
  title: ({ title }) => `Draft a report: ${oneLine(title)}`,
  effects: () => [],
  async run(input, { settings }) {
    const title = oneLine(scrub(input.title), 200);
    if (!title) throw new KiwiError('The report needs a title.');
    const machine = `Kiwi ${version}, Node ${process.versions.node}, ${process.platform} ${process.arch}`;
    const body = `${scrub(input.body ?? '')}\n\n${machine}`.trim();
    const saved = `The draft is saved in ${saveDraft(title, body)}. Nothing was submitted.`;
    const tracker = settings.current.report.url ?? packageTracker();
    if (!tracker) return { text: `No issue tracker is set (report.url). ${saved}`, summary: 'draft saved' };
    if (await openInBrowser(formUrl(tracker, title, body)))
      return { text: `The form is open in the browser, for the user to check. ${saved}`, summary: 'opened' };
    return { text: `No browser could be opened for ${tracker}. ${saved}`, summary: 'draft saved' };
  },
});
