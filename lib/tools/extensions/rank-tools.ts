import { Ranking } from '../../base/text/ranking.ts';
import { queryTerms, termsOf } from '../../base/text/terms.ts';
import { definitionOf, namesOf, type Tool } from '../tool.ts';

const CANDIDATES = 20;

/** Verbs that people and tool authors use for the same act. */
const SAME_ACT = [
  'create add new make open',
  'delete remove drop erase',
  'get read fetch show view retrieve',
  'update edit change modify set',
  'search find query lookup',
  'send post',
  'stop kill cancel end',
].map(termsOf);

/** Each term, and a looser form by which "remove" meets "delete" and "repo" meets "repository". */
function widen(terms: string[]): string[] {
  return terms.flatMap((term) => [
    term,
    `~${SAME_ACT.find((verbs) => verbs.includes(term))?.[0] ?? term.slice(0, 4)}`,
  ]);
}

function textOf(tool: Tool): string {
  const inputs = Object.keys(definitionOf(tool).input_schema.properties ?? {});
  // A word in the name says more than one in the description.
  return [tool.name, tool.name, tool.name, tool.description, ...inputs].join(' ');
}

/** A shared verb says little: what the query is about must be in the tool's name, or most of it in its text. */
function isAbout(tool: Tool, terms: string[]): boolean {
  const things = terms.filter((term) => !SAME_ACT.flat().includes(term));
  const sharedWith = (text: string): number =>
    things.filter((thing) =>
      termsOf(text).some((own) => own === thing || (thing.length > 3 && own.startsWith(thing))),
    ).length;
  return !things.length || sharedWith(tool.name) > 0 || sharedWith(textOf(tool)) * 2 > things.length;
}

/** The tools that share a word with a query, best first, and whether any of them is what it asks for. */
export function rankTools(tools: Tool[], query: string): { found: Tool[]; fits: boolean } {
  const terms = queryTerms(query);
  const ranking = new Ranking<Tool>([...new Set(widen(terms))]);
  for (const tool of tools) ranking.add(tool, widen(termsOf(textOf(tool))).join(' '));
  const named = tools.filter((tool) =>
    query
      .split(/[\s,]+/)
      .some((word) => (word === query || /[_:]/.test(word)) && namesOf(tool).includes(word)),
  );
  const found = [...new Set([...named, ...ranking.ranked()])];
  return { found, fits: named.length > 0 || found.slice(0, CANDIDATES).some((tool) => isAbout(tool, terms)) };
}
