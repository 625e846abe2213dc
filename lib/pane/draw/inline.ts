import { Lexer, type MarkedToken, type Token } from 'marked';
import { cells, type Row } from './cells.ts';
import { STYLE, type Style } from './theme.ts';

/** The emphasis, code spans and links of one line of Markdown. */
export function inline(text: string, style: Style = STYLE.plain): Row {
  return /[*_`[\\~]/.test(text) ? render(Lexer.lexInline(text), style) : cells(text, style);
}

function render(tokens: Token[], style: Style): Row {
  return (tokens as MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case 'strong':
        // Far more often Python's __init__ than emphasis.
        return token.raw.startsWith('_')
          ? cells(token.raw, style)
          : render(token.tokens, { ...style, bold: true });
      case 'em':
        return render(token.tokens, { ...style, underline: true });
      case 'codespan':
        return cells(token.text, { ...style, ...STYLE.code });
      case 'escape':
        return cells(token.text, style);
      case 'link': {
        if (!token.raw.startsWith('[')) return cells(token.text, STYLE.link);
        const target = token.text === token.href ? [] : cells(` (${token.href})`, STYLE.muted);
        return [...render(token.tokens, { ...style, ...STYLE.link }), ...target];
      }
      default:
        return cells(token.raw, style);
    }
  });
}
