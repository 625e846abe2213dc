import { KiwiError } from '../../base/errors.ts';
import { displayPath } from '../../base/project-dirs.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { restoreLineEnds } from '../../workspace/lines/ends.ts';
import { toLf } from '../../workspace/lines/split.ts';
import type { ToolContext, ToolOutput } from '../tool.ts';
import { astGrep } from './ast-grep.ts';
import { type Hit, listHits } from './hits.ts';
import type { CodeInput } from './index.ts';
import { findSources, type Source } from './sources.ts';

const MAX_MATCHES = 200;
const MAX_LISTED_FILES = 50;

interface Match {
  lines: string;
  range: { start: { line: number } };
  replacement: string;
  /** In bytes. */
  replacementOffsets: { start: number; end: number };
}

interface Query {
  pattern: string;
  replacement?: string;
  signal: AbortSignal;
}

export async function search(input: CodeInput, context: ToolContext): Promise<ToolOutput> {
  const query = { pattern: patternOf(input), signal: context.signal };
  const found: Hit[] = [];
  await match(await findSources(input, context), query, ({ lines, range }, { path }) => {
    return found.push({ path, line: range.start.line + 1, text: oneLine(lines, 300) }) <= MAX_MATCHES;
  });
  if (found.length === 0) return { text: 'No matches.', summary: 'no matches' };
  return listHits(found, context.dirs, { limit: MAX_MATCHES, noun: ['match', 'matches'], field: 'pattern' });
}

export async function rewrite(input: CodeInput, context: ToolContext): Promise<ToolOutput> {
  const { dirs, draft, signal } = context;
  const pattern = patternOf(input);
  const query = { pattern, replacement: replacementOf(input, pattern), signal };

  // The offsets must be those of the very text that is staged, so the files that match are searched again.
  const matching = new Set<Source>();
  await match(await findSources(input, context), query, (_, source) => Boolean(matching.add(source)));
  const files = new Map<Source, { before: string; matches: Match[] }>();
  for (const source of [...matching].sort((a, b) => a.path.localeCompare(b.path))) {
    const before = (await draft.read(source.path))?.text ?? '';
    files.set({ ...source, text: toLf(before) }, { before, matches: [] });
  }
  await match([...files.keys()], query, (found, source) => Boolean(files.get(source)?.matches.push(found)));

  const rows: string[] = [];
  let [places, nested] = [0, 0];
  for (const [{ path, text: searched = '' }, { before, matches }] of files) {
    const { text, made } = replaceOutermost(searched, matches);
    if (text === searched) continue;
    await draft.write(path, restoreLineEnds(before, text));
    rows.push(`${displayPath(dirs, path)}: ${count(made, 'place')}`);
    [places, nested] = [places + made, nested + matches.length - made];
  }
  if (rows.length === 0)
    throw new KiwiError('Nothing to rewrite: no match would change. Try the pattern with search.');
  const summary = `${count(places, 'place')} in ${count(rows.length, 'file')}`;
  if (rows.length > MAX_LISTED_FILES) rows.splice(MAX_LISTED_FILES, Infinity, '[... and more]');
  if (nested > 0)
    rows.push(`Left as they were, being inside other matches: ${nested}. Rewrite again to reach them.`);
  return { text: [`Rewrote ${summary}.`, ...rows].join('\n'), summary };
}

function patternOf({ operation, pattern }: CodeInput): string {
  if (!pattern?.trim()) throw new KiwiError(`${operation} needs a pattern, such as "log($$$ARGS)".`);
  return toLf(pattern).trim();
}

/** ast-grep would put nothing in place of a variable that the pattern does not have. */
function replacementOf({ replacement }: CodeInput, pattern: string): string {
  if (replacement === undefined)
    throw new KiwiError('rewrite needs a replacement. An empty one removes the matches.');
  const variables = (text: string): string[] => text.match(/\$+[A-Z_][A-Z\d_]*/g) ?? [];
  const unknown = variables(replacement).find((name) => !variables(pattern).includes(name));
  if (unknown) throw new KiwiError(`The replacement uses ${unknown}, which the pattern does not have.`);
  return toLf(replacement);
}

/** A complaint counts only if nothing matched: a pattern for one language is often no code in another. */
async function match(
  sources: Source[],
  query: Query,
  take: (match: Match, source: Source) => boolean,
): Promise<void> {
  const { pattern, replacement, signal } = query;
  let isFound = false;
  const complaints = await astGrep<Match>(sources, {
    command: (language) => [
      'run',
      ...patternOptions(pattern, language),
      ...(replacement === undefined ? [] : [`--rewrite=${replacement}`]),
    ],
    signal,
    take(found, source) {
      isFound = true;
      return take(found, source);
    },
  });
  const [first] = complaints;
  if (isFound || !first || sources.some(({ language }) => !complaints.has(language))) return;
  const [language, complaint] = first;
  const cause = oneLine(complaint.split('╰▻')[1] ?? complaint.split('\n')[0] ?? '', 200);
  throw new KiwiError(
    `The pattern is not one whole ${language} expression, statement or declaration. ast-grep says: ${cause}`,
  );
}

/** On its own, C's grammar reads `f($A)` as a declaration, which matches no call. */
function patternOptions(pattern: string, language: string): string[] {
  const isCall = language === 'c' && /^[\w$]+\(.*\)$/s.test(pattern);
  return isCall ? [`--pattern=${pattern};`, '--selector=call_expression'] : [`--pattern=${pattern}`];
}

function replaceOutermost(text: string, matches: Match[]): { text: string; made: number } {
  const bytes = Buffer.from(text);
  const inOrder = matches
    .map(({ replacement, replacementOffsets }) => ({ replacement, ...replacementOffsets }))
    .sort((a, b) => a.start - b.start || b.end - a.end);
  let [result, done, made] = ['', 0, 0];
  for (const { start, end, replacement } of inOrder) {
    if (start < done) continue;
    result += bytes.toString('utf8', done, start) + replacement;
    done = end;
    made++;
  }
  return { text: result + bytes.toString('utf8', done), made };
}
