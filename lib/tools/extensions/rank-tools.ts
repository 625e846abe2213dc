import { Ranking } from '../../base/text/ranking.ts';
import { queryTerms, termsOf } from '../../base/text/terms.ts';
import { definitionOf, namesOf, type Tool } from '../tool.ts';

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

/** The tools that match a query in plain words, best first. */
export function rankTools(tools: Tool[], query: string): Tool[] {
  const ranking = new Ranking<Tool>([...new Set(widen(queryTerms(query)))]);
  for (const tool of tools) {
    const inputs = Object.keys(definitionOf(tool).input_schema.properties ?? {});
    // A word in the name says more than one in the description.
    const text = [tool.name, tool.name, tool.name, tool.description, ...inputs].join(' ');
    ranking.add(tool, widen(termsOf(text)).join(' '));
  }
  const named = tools.filter((tool) => namesOf(tool).includes(query));
  return [...new Set([...named, ...ranking.ranked()])];
}
