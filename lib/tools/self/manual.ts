// Kiwi's own manual, as it ships in doc/.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../package.ts';
import { Ranking } from '../../text/ranking.ts';
import { queryTerms, termsOf } from '../../text/terms.ts';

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

/** A heading says more about a section than any line in it. */
const HEADING_WEIGHT = 3;

/** A Markdown section starts at a heading outside code; one in Vim's help at a rule. */
function split(name: string, text: string): string[] {
  if (!name.endsWith('.md')) return text.split(/^[=-]{20,}\n/m);
  const starts = [...text.matchAll(/^```[\s\S]*?^```|^(#{2,3}) /gm)].filter((match) => match[1]);
  return [0, ...starts.map(({ index }) => index)].map((start, at) => text.slice(start, starts[at]?.index));
}

function readPage(name: string): ManualPage {
  const text = readFileSync(join(packageRoot, 'doc', name), 'utf8').replaceAll('\r\n', '\n');
  const sections = split(name, text).map((part) => ({
    page: name,
    heading: (part.trim().split('\n', 1)[0] ?? '').replace(/^#+|\*\S+\*/g, '').trim(),
    text: part.trim(),
  }));
  return { name, text, sections };
}

export const readManual = (): ManualPage[] =>
  readdirSync(join(packageRoot, 'doc'))
    .filter((name) => /\.(md|txt)$/.test(name))
    .sort()
    .map(readPage);

/** Best first. */
export function searchManual(pages: ManualPage[], query: string): Section[] {
  // Every page is about Kiwi.
  const terms = queryTerms(query);
  const ranking = new Ranking<Section>(terms.length > 1 ? terms.filter((term) => term !== 'kiwi') : terms);
  for (const { name, sections } of pages)
    for (const section of sections) {
      const words = `${name} ${sections[0]?.heading} ${`${section.heading} `.repeat(HEADING_WEIGHT)} ${section.text}`;
      ranking.add(section, termsOf(words).join(' '));
    }
  return ranking.ranked();
}

export const indexOf = (pages: ManualPage[]): string =>
  pages
    .map(
      ({ name, sections: [title, ...rest] }) =>
        `${name} (${title?.heading}): ${rest.map(({ heading }) => heading).join('; ')}`,
    )
    .join('\n');
