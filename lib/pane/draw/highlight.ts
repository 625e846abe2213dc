// Colour for code, a line at a time: comments, strings, numbers, keywords and calls.
import { cells, type Row } from './cells.ts';
import { STYLE, type Style } from './theme.ts';

interface Family {
  names: string;
  comment: string;
  keywords: string;
}

const EVERYWHERE = 'if else for while return break true false';
const FAMILIES: Family[] = [
  {
    names:
      'js jsx mjs cjs javascript ts tsx typescript json jsonc go rs rust c h cc cpp hpp c++ java kt kotlin cs swift zig php css',
    comment: String.raw`//.*|/\*.*?(?:\*/|$)|^\s*\*(?: .*|/|$)`,
    keywords: `as async await case catch class const continue default defer do enum export extends finally fn from func
      function impl implements import in interface let match mod mut namespace new nil null of package private protected pub
      public range readonly self static struct switch this throw trait try type typedef typeof undefined use var void yield`,
  },
  {
    names: 'py python rb ruby',
    comment: '#.*',
    keywords: `and as assert async await class continue def del do elif end except False finally from import in is lambda
      match module nil None not or pass raise self True try with yield`,
  },
  {
    names: 'sh bash zsh shell console fish make makefile dockerfile yaml yml toml ini conf tmux',
    comment: String.raw`(?<!\S)#.*`,
    keywords: 'case do done elif esac export fi function in local sudo then until',
  },
  {
    names: 'lua',
    comment: '--.*',
    keywords: 'and do elseif end function in local nil not or repeat then until',
  },
  {
    names: 'sql',
    comment: '--.*',
    keywords:
      'AND AS BY CREATE DELETE FROM GROUP INSERT INTO JOIN NOT NULL ON OR ORDER SELECT SET TABLE UPDATE VALUES WHERE',
  },
];

const STRING = ['"', "'", '`'].map((quote) => String.raw`${quote}(?:[^${quote}\\]|\\.)*${quote}`).join('|');

const GRAMMARS = new Map(
  FAMILIES.flatMap(({ names, comment, keywords }) => {
    const token = new RegExp(String.raw`(${comment})|(${STRING})|(\b\d[\w.]*)|([A-Za-z_$][\w$]*)`, 'g');
    const grammar = { token, keywords: new Set(`${EVERYWHERE} ${keywords}`.split(/\s+/)) };
    return names.split(' ').map((name) => [name, grammar] as const);
  }),
);

const DIFF_STYLES: Record<string, Style> = { '+': STYLE.good, '-': STYLE.bad, '@': STYLE.code };

export function highlight(line: string, language: string): Row {
  if (language === 'diff' || language === 'patch') return cells(line, DIFF_STYLES[line.charAt(0)]);
  const grammar = GRAMMARS.get(language.toLowerCase());
  if (!grammar) return cells(line);
  const row: Row = [];
  let done = 0;
  for (const { 0: text, 1: comment, 2: string, 3: number, index } of line.matchAll(grammar.token)) {
    const end = index + text.length;
    let style: Style | undefined;
    if (comment) style = STYLE.muted;
    else if (string) style = STYLE.string;
    else if (number) style = STYLE.number;
    else if (grammar.keywords.has(text) && line[index - 1] !== '.') style = STYLE.keyword;
    else if (line[end] === '(') style = STYLE.call;
    if (!style) continue;
    row.push(...cells(line.slice(done, index)), ...cells(text, style));
    done = end;
  }
  return [...row, ...cells(line.slice(done))];
}
