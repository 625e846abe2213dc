// HTML to Markdown that keeps code blocks, tables and links.
import { parseHTML } from 'linkedom';
import TurndownService from 'turndown';
import { fenced } from '../base/text/markdown.ts';

const UNSEEN = 'title, script, style, noscript, template, svg, iframe, select, .headerlink, .linenos';
const FURNITURE = `nav, footer, aside.sidebar, body > header, body > aside, dialog, [role=navigation],
  [role=banner], [role=contentinfo], [role=search], #nav, #menu, #sidebar, #header, #footer, .navbar, .sidebar`;
const CONTAINERS = /^(HTML|BODY|MAIN|ARTICLE|SECTION|DIV|CENTER|FORM|UL|DL)$/;
const BLOCKS = /^(P|H[1-6]|PRE|TABLE|UL|OL|DL|BLOCKQUOTE|SECTION|ARTICLE|DIV|BR|LI|DT)$/;
/** Turndown's time grows faster than its input. */
const PIECE_LENGTH = 20_000;
const PIECE_ROWS = 250;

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
  // Some highlighters make each line a block, with no line break between them.
  for (const line of Array.from(pre.querySelectorAll('div')).reverse())
    if (!line.textContent.endsWith('\n') && !line.nextSibling?.nodeValue?.startsWith('\n')) line.after('\n');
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
    .addRule('struck', { filter: ['del', 's'], replacement: (content) => content && `~~${content}~~` })
    .addRule('raised', { filter: 'sup', replacement: (content) => content && `^${content}` })
    .addRule('block', { filter: ['summary', 'textarea'], replacement: (content) => `\n\n${content}\n\n` })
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
  const [marked, ...others] = body.querySelectorAll('main:not([hidden]), [role=main]:not([hidden])');
  const main = marked?.textContent.trim() && others.every((other) => marked.contains(other)) ? marked : body;
  // Some sites put such a class on what wraps the whole article.
  const half = main.textContent.length / 2;
  for (const node of main.querySelectorAll(FURNITURE))
    if (node.nodeName === 'NAV' || node.textContent.length < half) node.remove();
  return main;
}

export interface Converted {
  title?: string;
  text: string;
}

/** `whole` keeps the menus, sidebars and footers. */
export function htmlToMarkdown(html: string, url: URL, { whole }: { whole: boolean }): Converted {
  // The wrapper gives a fragment, or a page that leaves out <html> and <body>, one root.
  const { document } = parseHTML(`<page-root>${html.replace(/<[!?](doctype|xml)[^>]*>/gi, '')}</page-root>`);
  const root = document.documentElement;
  const title = root.querySelector('title:not(svg *)')?.textContent.trim();
  const turndown = converter(URL.parse(root.querySelector('base')?.getAttribute('href') ?? '', url) ?? url);
  for (const node of root.querySelectorAll(UNSEEN)) node.remove();
  const parts = [...piecesOf(whole ? root : mainContent(root))].map((piece) => turndown.turndown(piece));
  return { title, text: parts.filter(Boolean).join('\n\n') };
}
