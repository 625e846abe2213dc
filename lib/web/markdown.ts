// HTML to Markdown that keeps code blocks, tables and links.
import { setImmediate as nextTick } from 'node:timers/promises';
import { parseHTML } from 'linkedom';
import TurndownService from 'turndown';
import { KiwiError } from '../errors.ts';

const UNSEEN = 'head, title, script, style, noscript, template, svg, iframe, select, .headerlink, .linenos';
const FURNITURE = `nav, footer, aside.sidebar, body > header, body > aside, dialog, button, [role=navigation],
  [role=banner], [role=contentinfo], [role=search], #nav, #menu, #sidebar, #header, #footer, .navbar, .sidebar`;
const CONTAINERS = /^(HTML|BODY|MAIN|ARTICLE|SECTION|DIV|CENTER|FORM)$/;
const BLOCKS = /^(P|H[1-6]|PRE|TABLE|UL|OL|DL|BLOCKQUOTE|SECTION|ARTICLE|DIV|BR)$/;
/** Turndown's time grows faster than its input, and nothing else runs meanwhile. */
const PIECE_LENGTH = 20_000;

const rowsOf = (table: Element): Element[] =>
  [...table.querySelectorAll('tr')].filter((row) => row.closest('table') === table);

/** A table that lays a page out, or numbers the lines of code, holds what a Markdown cell cannot. */
const isData = (table: Element | null): boolean =>
  Boolean(table && !table.querySelector('table, pre, h1, h2'));

function codeBlock(pre: Element): string {
  const classes = [pre.querySelector('code'), pre, pre.parentElement, pre.parentElement?.parentElement]
    .map((node) => node?.getAttribute('class'))
    .join(' ');
  const language = /\b(?:language|lang|highlight-source|highlight)-([\w+#]+)/.exec(classes)?.[1] ?? '';
  for (const lineBreak of pre.querySelectorAll('br')) lineBreak.replaceWith('\n');
  const code = pre.textContent.replace(/^\n|\n$/g, '');
  let fence = '```';
  while (code.includes(fence)) fence += '`';
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

function table(node: Element, turndown: TurndownService): string {
  const cellsOf = (cell: Element): string[] => {
    const text = cell.children.length ? turndown.turndown(cell as HTMLElement) : cell.textContent.trim();
    const span = Math.min(Math.max(Math.trunc(Number(cell.getAttribute('colspan'))) || 1, 1), 50);
    return [text.replace(/\s+/g, ' ').replaceAll('|', '\\|'), ...Array(span - 1).fill('')];
  };
  const [header = [], ...rows] = rowsOf(node).map((row) => [...row.children].flatMap(cellsOf));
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

/** `whole` keeps the menus, sidebars and footers. */
export async function htmlToMarkdown(
  html: string,
  url: URL,
  { whole, signal }: { whole: boolean; signal: AbortSignal },
): Promise<{ title?: string; text: string }> {
  try {
    // The wrapper gives a fragment, or a page that leaves out <html> and <body>, one root.
    const root = parseHTML(`<main-root>${html.replace(/<[!?](doctype|xml)[^>]*>/i, '')}</main-root>`).document
      .documentElement;
    const title = root.querySelector('title')?.textContent.trim();
    const turndown = converter(URL.parse(root.querySelector('base')?.getAttribute('href') ?? '', url) ?? url);
    for (const node of root.querySelectorAll(UNSEEN)) node.remove();
    const parts: string[] = [];
    for (const piece of piecesOf(whole ? root : mainContent(root))) {
      parts.push(turndown.turndown(piece));
      await nextTick(undefined, { signal });
    }
    return { title, text: parts.filter(Boolean).join('\n\n') };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new KiwiError(`${url.href} is nested too deeply to read. Try reader: true.`);
  }
}
