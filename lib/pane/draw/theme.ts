export interface Style {
  /** One of the terminal's 256 colours. */
  colour?: number;
  bold?: boolean;
  underline?: boolean;
  inverse?: boolean;
}

// The first eight colours follow the user's theme, and this grey can be read on dark and on light.
export const STYLE = {
  plain: {},
  strong: { bold: true },
  muted: { colour: 244 },
  accent: { colour: 2, bold: true },
  heading: { colour: 4, bold: true },
  link: { colour: 4, underline: true },
  code: { colour: 6 },
  keyword: { colour: 5 },
  string: { colour: 2 },
  number: { colour: 3 },
  call: { colour: 4 },
  good: { colour: 2 },
  bad: { colour: 1 },
  busy: { colour: 6 },
  attention: { colour: 3 },
  asking: { colour: 3, bold: true },
  match: { colour: 3, bold: true, underline: true },
  currentMatch: { colour: 3, inverse: true },
} satisfies Record<string, Style>;

// East Asian terminals draw the usual box lines, bullets and ellipsis two cells wide. These are one cell everywhere.
export const SYMBOL = {
  prompt: '❯',
  rule: '╌',
  bar: '╎',
  bullet: '∙',
  done: '✓',
  failed: '✗',
  folded: '▸',
  unfolded: '▾',
  pending: '◦',
  spinner: '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏',
};
