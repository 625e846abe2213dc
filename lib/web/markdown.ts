// HTML to Markdown that keeps code blocks, tables and links.
import { setImmediate as nextTick } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import { parseHTML } from 'linkedom';
import TurndownService from 'turndown';
import { KiwiError } from '../errors.ts';
import { fenced } from '../text/markdown.ts';

const UNSEEN = 'title, script, style, noscript, template, svg, iframe, select, .headerlink, .linenos';
const FURNITURE = `nav, footer, aside.sidebar, body > header, body > aside, dialog, [role=navigation],
  [role=banner], [role=contentinfo], [role=search], #nav, #menu, #sidebar, #header, #footer, .navbar, .sidebar`;
const CONTAINERS = /^(HTML|BODY|MAIN|ARTICLE|SECTION|DIV|CENTER|FORM|UL|DL)$/;
const BLOCKS = /^(P|H[1-6]|PRE|TABLE|UL|OL|DL|BLOCKQUOTE|SECTION|ARTICLE|DIV|BR|LI|DT)$/;
/** Turndown's time grows faster than its input, and nothing else runs meanwhile. */
const PIECE_LENGTH = 20_000;
const PIECE_ROWS = 250;
const STEP_LIMIT_MS = 10_000;

// The lists of Turndown's own DOM cannot be spread.
const rowsOf = (table: Element): Element[] =>
  Array.from(table.querySelectorAll('tr')).filter((row) => row.closest('table') === table);

/** A table that lays a page out, or numbers the lines of code, holds what a Markdown cell cannot. */
const isData = (table: Element | null): boolean =>
  Boolean(table && !table.querySelector('table, pre, h1, h2'));

function codeBlock(pre: Element): string {
  const classes = [pre.querySelector('code'), pre, pre.parentElement, pre.parentElement?.parentElement]
    .map((node) => node?.getAttribute('class'))
    .join(' ');
  const language = /\b(?:language|lang|highlight-source|highlight)-([\w+#]+)/.exec(classes)?.[1] ?? '';
  for (const lineBreak of Array.from(pre.querySelectorAll('br'))) lineBreak.replaceWith('\n');
  return `\n\n${fenced(pre.textContent.replace(/^\n|\n$/g, ''), language)}\n\n`;
}

const spanOf = (cell: Element, attribute: string): number =>
  Math.min(Math.max(Math.trunc(Number(cell.getAttribute(attribute))) || 1, 1), 50);

/** A cell that spans rows is repeated in each, so that the others stay in their columns. */
function gridOf(node: Element, turndown: TurndownService): string[][] {
  const rows = rowsOf(node);
  const grid = rows.map((): string[] => []);
  for (const [top, row] of rows.entries()) {
    let column = 0;
    for (const cell of Array.from(row.children)) {
      while (grid[top]?.[column] !== undefined) column++;
      const markdown = cell.children.length
        ? turndown.turndown(cell as HTMLElement)
        : cell.textContent.trim();
      const text = markdown.replace(/\s+/g, ' ').replaceAll('|', '\\|');
      for (const cells of grid.slice(top, top + spanOf(cell, 'rowspan')))
        for (let offset = 0; offset < spanOf(cell, 'colspan'); offset++)
          cells[column + offset] = offset ? '' : text;
    }
  }
  return grid;
}

function table(node: Element, turndown: TurndownService): string {
  const [header = [], ...rows] = gridOf(node, turndown);
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), header.length);
  const padded = Array.from({ length: width }, (_, column) => header[column] ?? '');
  const lines = [padded, padded.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  return `\n\n${node.querySelector('caption')?.textContent.trim() ?? ''}\n\n${lines.join('\n')}\n\n`;
}

function converter(base: URL): TurndownService {
  const absolute = (node: Element, attribute: string): string | undefined => {
    const target = node.getAttribute(attribute);
    const url = target ? URL.parse(target, base) : null;
    if (!url || !/^(https?|mailto):$/.test(url.protocol)) return undefined;
    return url.href.replaceAll('(', '%28').replaceAll(')', '%29');
  };
  const turndown = new TurndownService({ headingStyle: 'atx', bulletListMarker: '-', hr: '---' });
  // A model reads this, and would copy `snake\_case` as it stands.
  turndown.escape = (text) => text;
  return turndown
    .addRule('code', { filter: 'pre', replacement: (_, node) => codeBlock(node) })
    .addRule('table', {
      filter: (node) => node.nodeName === 'TABLE' && isData(node),
      replacement: (_, node) => table(node, turndown),
    })
    .addRule('link', {
      filter: 'a',
      replacement(content, node) {
        const [text, url] = [content.trim().replace(/\s+/g, ' '), absolute(node, 'href')];
        return text && url ? `[${text}](${url})` : content;
      },
    })
    .addRule('image', {
      filter: 'img',
      replacement(_, node) {
        const [text, url] = [node.getAttribute('alt')?.trim(), absolute(node, 'src')];
        return text && url ? `![${text}](${url})` : (text ?? '');
      },
    });
}

/** The HTML of `node` in runs of whole blocks. */
function* piecesOf(node: Element): Generator<string> {
  let piece = '';
  for (const child of [...node.childNodes] as Element[]) {
    const html = String(child);
    if (html.length > PIECE_LENGTH && CONTAINERS.test(child.nodeName)) {
      yield piece;
      yield* piecesOf(child);
      piece = '';
    } else if (html.length > 5 * PIECE_LENGTH && child.nodeName === 'TABLE' && isData(child)) {
      yield piece;
      const [header, ...rows] = rowsOf(child);
      do yield `<table>${header ?? ''}${rows.splice(0, PIECE_ROWS).join('')}</table>`;
      while (rows.length);
      piece = '';
    } else if (piece.length > PIECE_LENGTH && BLOCKS.test(child.nodeName)) {
      yield piece;
      piece = html;
    } else piece += html;
  }
  yield piece;
}

function mainContent(body: Element): Element {
  const marked = body.querySelector('main, [role=main]');
  const main = marked?.textContent.trim() ? marked : body;
  // Some sites put such a class on what wraps the whole article.
  const half = main.textContent.length / 2;
  for (const node of main.querySelectorAll(FURNITURE))
    if (node.nodeName === 'NAV' || node.textContent.length < half) node.remove();
  return main;
}

function parsePage(html: string, whole: boolean): { title?: string; base: string; pieces: string[] } {
  // The wrapper gives a fragment, or a page that leaves out <html> and <body>, one root.
  const { document } = parseHTML(`<page-root>${html.replace(/<[!?](doctype|xml)[^>]*>/gi, '')}</page-root>`);
  const root = document.documentElement;
  const title = root.querySelector('title')?.textContent.trim();
  const base = root.querySelector('base')?.getAttribute('href') ?? '';
  for (const node of root.querySelectorAll(UNSEEN)) node.remove();
  return { title, base, pieces: [...piecesOf(whole ? root : mainContent(root))] };
}

/** Some shapes of HTML take the parsers minutes or all their stack, and only `vm` can stop a running function. */
function bounded<T>(url: URL, step: () => T): T {
  try {
    return runInNewContext('step()', { step }, { timeout: STEP_LIMIT_MS });
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (!timedOut && !(error instanceof RangeError)) throw error;
    throw new KiwiError(`${url.href} is too large or nested too deeply to read. Try reader: true.`);
  }
}

/** `whole` keeps the menus, sidebars and footers. */
export async function htmlToMarkdown(
  html: string,
  url: URL,
  { whole, signal }: { whole: boolean; signal: AbortSignal },
): Promise<{ title?: string; text: string }> {
  const { title, base, pieces } = bounded(url, () => parsePage(html, whole));
  const turndown = converter(URL.parse(base, url) ?? url);
  const parts: string[] = [];
  for (const piece of pieces) {
    await nextTick(undefined, { signal });
    parts.push(bounded(url, () => turndown.turndown(piece)));
  }
  return { title, text: parts.filter(Boolean).join('\n\n') };
}
