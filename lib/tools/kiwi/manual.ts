// Kiwi's own manual, as it ships: the README and doc/.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Ranking } from '../../base/text/ranking.ts';
import { queryTerms, termsOf } from '../../base/text/terms.ts';
import { packageRoot } from '../../package.ts';

export interface Section {
  page: string;
  heading: string;
  /** With its heading. */
  text: string;
}

export interface ManualPage {
  /** Its file's name. */
  name: string;
  text: string;
  /** The first is the page's title and introduction. */
  sections: Section[];
}

const MAX_SECTIONS = 5;

/** The manual's word, and those that people ask with. */
const EVERYDAY_WORDS = Object.entries({
  exit: 'quit leave close',
  interrupt: 'stop cancel abort',
  key: 'keyboard shortcut keybinding keymap hotkey',
  conversation: 'chat session history',
  save: 'export',
  off: 'disable',
  colour: 'color',
  image: 'screenshot picture',
  secret: 'env password',
  setting: 'configure option preference',
  rewind: 'undo revert',
  selection: 'selected visual',
  openai: 'gpt chatgpt',
  cost: 'price spend expensive',
}).map(([word, others]) => ({ own: termsOf(word), others: termsOf(others) }));

/** A Markdown section starts at a heading outside code; one in Vim's help at a rule. */
function split(name: string, text: string): string[] {
  if (!name.endsWith('.md')) return text.split(/^[=-]{20,}\n/m);
  const starts = [...text.matchAll(/^```[\s\S]*?^```|^(#{2,3}) /gm)].filter((match) => match[1]);
  return [0, ...starts.map(({ index }) => index)].map((start, at) => text.slice(start, starts[at]?.index));
}

function readPage(path: string): ManualPage {
  const name = basename(path);
  const text = readFileSync(join(packageRoot, path), 'utf8').replaceAll('\r\n', '\n');
  const sections = split(name, text).map((part) => ({
    page: name,
    heading: (part.trim().split('\n', 1)[0] ?? '').replace(/^#+|\*\S+\*/g, '').trim(),
    text: part.trim(),
  }));
  return { name, text, sections };
}

export const readManual = (): ManualPage[] =>
  [
    'README.md',
    ...readdirSync(join(packageRoot, 'doc'))
      .sort()
      .map((name) => `doc/${name}`),
  ]
    .filter((path) => /\.(md|txt)$/.test(path))
    .map(readPage);

/** A word in a heading counts as a term of its own too, since it says more than any number of mentions. */
const inHeading = (terms: string[]): string[] => terms.map((term) => `#${term}`);

/** The best few, in order. */
export function searchManual(pages: ManualPage[], query: string): Section[] {
  // Every page is about Kiwi.
  const typed = queryTerms(query).filter((term, _, all) => term !== 'kiwi' || all.length === 1);
  const meant = EVERYDAY_WORDS.filter(({ others }) => others.some((term) => typed.includes(term)));
  const terms = [...new Set([...typed, ...meant.flatMap(({ own }) => own)])];
  const ranking = new Ranking<Section>([...terms, ...inHeading(terms)]);
  for (const { name, sections } of pages)
    for (const section of sections) {
      const words = termsOf(`${name} ${sections[0]?.heading} ${section.text}`);
      ranking.add(section, [...words, ...inHeading(termsOf(section.heading))].join(' '));
    }
  return ranking.ranked().slice(0, MAX_SECTIONS);
}

export const indexOf = (pages: ManualPage[]): string =>
  pages
    .map(
      ({ name, sections: [title, ...rest] }) =>
        `${name} (${title?.heading}): ${rest.map(({ heading }) => heading).join('; ')}`,
    )
    .join('\n');
