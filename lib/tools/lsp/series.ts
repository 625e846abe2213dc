// Refactorings in a row share a draft, though the servers make each for the text as it was before all of them.

import { textsOf } from '../../workspace/file-diff.ts';
import { mergeTexts } from '../../workspace/lines/merge.ts';
import type { Change } from '../../workspace/workspace.ts';

const WORD = /[\p{L}\p{N}_$]+/gu;
/** A quoted path is one token, so that two changes to it are never spliced. */
const TOKEN = /"[^"\n]*"|'[^'\n]*'|[\p{L}\p{N}_$]+|./gsu;

/** Whether an edit brings in a name that the draft has done away with, or replaces one that it has brought. */
export function dependsOn(draft: Change[], edits: { removed: string; added: string }[]): boolean {
  const growth = new Map<string, number>();
  const tally = (text: string, step: number): void => {
    for (const word of text.match(WORD) ?? []) growth.set(word, (growth.get(word) ?? 0) + step);
  };
  for (const { before, after } of draft.map(textsOf)) {
    tally(before, -1);
    tally(after, 1);
  }
  const has = (text: string, sign: number): boolean =>
    (text.match(WORD) ?? []).some((word) => Math.sign(growth.get(word) ?? 0) === sign);
  return edits.some(({ removed, added }) => has(added, -1) || has(removed, 1));
}

/** Two changes to one text, even on the same line. Undefined where they touch. */
export function mergeByToken(base: string, one: string, other: string): string | undefined {
  const byLine = mergeTexts(base, one, other);
  if (byLine.conflicts.length === 0) return byLine.text;
  const asLines = (text: string): string => text.replace(TOKEN, (token) => `${JSON.stringify(token)}\n`);
  const { text, conflicts } = mergeTexts(asLines(base), asLines(one), asLines(other));
  return conflicts.length > 0
    ? undefined
    : text.replace(/([^\n]*)\n/g, (_, token: string) => JSON.parse(token));
}
