import { KiwiError } from '../base/errors.ts';
import { Ranking } from '../base/text/ranking.ts';
import { queryTerms, termsOf } from '../base/text/terms.ts';
import type { Base } from './bases.ts';
import { embedderFor, similarity } from './embeddings.ts';
import { readRecords } from './records.ts';
import { type KnowledgeContext, sourceTest, stampOf } from './sources.ts';

const MAX_RESULTS = 6;
/** How many of each ranking are merged, and the usual constant of reciprocal rank fusion. */
const CANDIDATES = 50;
const FUSION_OFFSET = 60;

interface Candidate {
  file: { base: Base; path: string; stamp: string; isSource(path: string): boolean; replaced?: boolean };
  line: number;
  text: string;
}

export interface Passage {
  base: Base;
  /** Empty for a note. */
  path: string;
  /** Where `text` starts, and its line with the most of the query. */
  line: number;
  bestLine: number;
  text: string;
  /** Whether the file has changed since. */
  stale: boolean;
}

function fuse(rankings: Candidate[][]): Candidate[] {
  const scores = new Map<Candidate, number>();
  for (const ranking of rankings) {
    let rank = 0;
    for (const candidate of ranking) {
      const { replaced, isSource, path } = candidate.file;
      if (replaced || !isSource(path)) continue;
      scores.set(candidate, (scores.get(candidate) ?? 0) + 1 / (FUSION_OFFSET + rank));
      if (++rank === CANDIDATES) break;
    }
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([candidate]) => candidate);
}

function passageOf({ file: { base, path, stamp }, line, text }: Candidate, terms: string[]): Passage {
  const hits = text
    .split('\n')
    .map((each) => new Set(termsOf(each).filter((term) => terms.includes(term))).size);
  const bestLine = line + hits.indexOf(Math.max(...hits));
  return { base, path, line, bestLine, text, stale: stampOf(path) !== stamp };
}

/** Streams through the indexes, so that the event loop stays free and nothing is held between searches. */
export async function searchBases(
  bases: Base[],
  query: string,
  context: KnowledgeContext,
): Promise<{ passages: Passage[]; warnings: string[] }> {
  const warnings = new Set<string>();
  const embedder = embedderFor(context.settings);
  const vectors = await embedder?.embed([query], context.signal).catch((error) => {
    if (context.signal.aborted || !(error instanceof KiwiError)) throw error;
    warnings.add(`Ranked by text alone. ${error.message}`);
  });
  const queryVector = vectors?.[0];
  const terms = queryTerms(query);
  const byText = new Ranking<Candidate>(terms);
  const byMeaning: { candidate: Candidate; score: number }[] = [];
  const files = new Map<string, Candidate['file']>();

  for (const base of bases) {
    if (!base.indexed) warnings.add(`"${base.name}" is only partly indexed. Update it to finish.`);
    const isSource = await sourceTest(base, context);
    for await (const { path, stamp, space, chunks } of readRecords(base, context.signal)) {
      // A file can be in two entries, or twice in one that is being updated.
      const [key, file] = [path || `note ${base.name}`, { base, path, stamp, isSource }];
      const earlier = files.get(key);
      const isOutdated = earlier && earlier.stamp !== stamp && earlier.stamp === stampOf(path);
      if (earlier && (isOutdated ? earlier.isSource(path) : !isSource(path))) continue;
      if (earlier) earlier.replaced = true;
      files.set(key, file);
      for (const { line, text, terms, vector } of chunks) {
        const candidate = { file, line, text };
        byText.add(candidate, terms);
        if (!queryVector) continue;
        if (vector && space === embedder?.space)
          byMeaning.push({ candidate, score: similarity(queryVector, vector) });
        else warnings.add(`"${base.name}" lacks vectors from this endpoint. Update it to add them.`);
      }
    }
  }

  const nearest = byMeaning.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const best = fuse([byText.ranked(), nearest.map(({ candidate }) => candidate)]).slice(0, MAX_RESULTS);
  return { passages: best.map((candidate) => passageOf(candidate, terms)), warnings: [...warnings] };
}
