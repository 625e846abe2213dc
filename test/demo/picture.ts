// Draws a screen, as `tmux capture-pane -e` prints it in true colour, as SVG.
const [WIDTH, HEIGHT, MARGIN] = [8.4, 18, 12];
/** Those of Neovim's default colour scheme. */
const PLAIN = { fill: '#e0e2ea', back: '#14161b', bold: false, underline: false };

type Style = typeof PLAIN;

function restyled(style: Style, codes: number[]): Style {
  const [code, ...rest] = codes;
  if (code === undefined) return style;
  if (code === 38 || code === 48 || code === 58) {
    const colour = `#${Buffer.from(rest.slice(1, 4)).toString('hex')}`;
    return restyled(
      { ...style, ...{ 38: { fill: colour }, 48: { back: colour }, 58: {} }[code] },
      rest.slice(4),
    );
  }
  const changes: Record<number, Partial<Style>> = {
    0: PLAIN,
    1: { bold: true },
    4: { underline: true },
    39: { fill: PLAIN.fill },
    49: { back: PLAIN.back },
  };
  return restyled({ ...style, ...changes[code] }, rest);
}

export function toSvg(screen: string, columns: number): string {
  const rows = screen.replace(/\n$/, '').split('\n');
  const [backs, texts]: string[][] = [[], []];
  let style = PLAIN;
  for (const [row, line] of rows.entries()) {
    let column = 0;
    for (const piece of `m${line}`.split('\x1b[')) {
      const [, codes, text] = /^([\d;:]*)m(.*)$/.exec(piece) ?? [];
      if (codes)
        style = restyled(
          style,
          codes.split(';').map((code) => Number.parseInt(code, 10)),
        );
      const x = (at: number) => (MARGIN + at * WIDTH).toFixed(1);
      const top = MARGIN + row * HEIGHT;
      const cells = [...text];
      if (cells.length && style.back !== PLAIN.back)
        backs.push(
          `<rect x="${x(column)}" y="${top}" width="${(cells.length * WIDTH).toFixed(1)}" height="${HEIGHT}" fill="${style.back}"/>`,
        );
      // Word by word, so that columns line up in whatever monospace font there is.
      const marks = `${style.bold ? ' font-weight="bold"' : ''}${style.underline ? ' text-decoration="underline"' : ''}`;
      for (const { 0: word, index } of text.matchAll(/\S+/g)) {
        const safe = word.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
        const place = `x="${x(column + index)}" y="${top + 13}" textLength="${(word.length * WIDTH).toFixed(1)}"`;
        texts.push(`<text ${place} fill="${style.fill}"${marks}>${safe}</text>`);
      }
      column += cells.length;
    }
  }
  const size = `${Math.round(2 * MARGIN + columns * WIDTH)} ${2 * MARGIN + rows.length * HEIGHT}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size}" font-family="ui-monospace, Menlo, 'DejaVu Sans Mono', monospace" font-size="14">`,
    '<title>Kiwi in Neovim: the language server has found an error in a proposal that waits for a key</title>',
    `<rect width="100%" height="100%" rx="6" fill="${PLAIN.back}"/>`,
    ...backs,
    ...texts,
    '</svg>\n',
  ].join('\n');
}
