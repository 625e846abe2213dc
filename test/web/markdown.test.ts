import { expect, test } from 'vitest';
import { htmlToMarkdown } from '../../lib/web/markdown.ts';

const convert = (html: string, whole = false) =>
  htmlToMarkdown(html, new URL('https://site.test/docs/a'), { whole }).text;

test.each([
  [
    '<pre><code class="language-js">if (a &lt; b) {\n\t<b>go</b>(x_y);\n}\n</code></pre>',
    '```js\nif (a < b) {\n\tgo(x_y);\n}\n```',
  ],
  ['<div class="highlight-python"><div><pre>\na<br>  b</pre></div></div>', '```python\na\n  b\n```'],
  ['<pre>```\na\n```</pre>', '````\n```\na\n```\n````'],
  ['<table><tr><td class="linenos">1</td><td><pre>a\nb</pre></td></tr></table>', '```\na\nb\n```'],
  [
    '<table><tr><th>Flag<th>Means<tr><td><code>a|b</code><td><p>one<p><a href="b">two</a><tr><td colspan=2>both</table>',
    '| Flag | Means |\n| --- | --- |\n| `a\\|b` | one [two](https://site.test/docs/b) |\n| both |  |',
  ],
  [
    '<a href="../x_(y)?a=1&amp;b=2">there</a> <a href="javascript:go()">here</a>',
    '[there](https://site.test/x_%28y%29?a=1&b=2) here',
  ],
  ['<table><tr><td rowspan=2>a<td>b<tr><td>c</table>', '| a | b |\n| --- | --- |\n| a | c |'],
  ['<base href="https://cdn.test/v2/"><a href="b">b</a>', '[b](https://cdn.test/v2/b)'],
  ['<img alt="A chart" src="data:image/png;base64,AAAA"><img src="dot.gif">', 'A chart'],
  ['<h2>max_results</h2>use &lt;b&gt; &amp;amp; more', '## max_results\n\nuse <b> &amp; more'],
  [
    '<!doctype html><html><head><title>T</title><style>p{}</style><body><p>a<script>b()</script><!-- c -->',
    'a',
  ],
  ['<!DOCTYPE html><html><head><title>T</title><p>No body tag', 'No body tag'],
  ['<pre><div>a</div><div><br></div><div><div>b</div></div><div>c</div>\n</pre>', '```\na\n\nb\nc\n```'],
  ['<del>$20</del> $10 for 10<sup>6</sup>', '~~$20~~ $10 for 10^6'],
  ['<details><summary>Why</summary>Because</details>', 'Why\n\nBecause'],
  ['<main hidden>Old</main><main>Shown</main>', 'Shown'],
  ['<main>One</main><main>Two</main>', 'One\n\nTwo'],
  ['', ''],
])('%s', (html, markdown) => expect(convert(html)).toBe(markdown));

test('leaves out menus and footers, but not from the whole page', () => {
  const html =
    '<body><nav>Menu</nav><div class="sidebar"><p>The article itself.</p></div><footer>Legal</footer></body>';
  expect(convert(html)).toBe('The article itself.');
  expect(convert(html, true)).toBe('Menu\n\nThe article itself.\n\nLegal');
  expect(convert('<div>Cookies</div><main>Text</main>')).toBe('Text');
});

test('a long page is converted in pieces, with nothing lost', () => {
  const lines = Array.from({ length: 4000 }, (_, index) => `Paragraph ${index} & more.`);
  const text = convert(`<body><div>${lines.map((line) => `<p>${line}</p>`).join('')}</div></body>`);
  expect(text).toBe(lines.join('\n\n'));
});

test('a very long table keeps every row, under a repeated header', () => {
  const rows = Array.from(
    { length: 1000 },
    (_, index) => `<tr><td title="${'x'.repeat(100)}">${index}</td></tr>`,
  );
  const text = convert(`<table><tr><th>Number</th></tr>${rows.join('')}</table>`);
  expect(text.match(/\d+/g)?.map(Number)).toEqual([...rows.keys()]);
  expect(text.match(/Number/g)).toHaveLength(4);
});

test("an icon's title is not the page's", () => {
  const html = '<svg><title>Icon</title></svg><title>Page</title>';
  expect(htmlToMarkdown(html, new URL('https://site.test/'), { whole: false }).title).toBe('Page');
});
