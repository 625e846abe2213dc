import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { statePath } from '../base/folders.ts';
import { fenced, inlineCode } from '../base/text/markdown.ts';
import type { Verdict } from '../protocol/messages.ts';

/** Saves the proposals that the user rewrote and that could not be applied. Returns Markdown that says where. */
export function keepRewrites(verdicts: Verdict[]): string[] {
  return verdicts.flatMap(({ path, text }) => {
    if (text === undefined) return [];
    const lead = `Your version of ${inlineCode(basename(path))} was not applied`;
    try {
      mkdirSync(statePath('rewritten'), { recursive: true, mode: 0o700 });
      const copy = join(mkdtempSync(statePath('rewritten', '/')), basename(path));
      writeFileSync(copy, text, { mode: 0o600 });
      return `${lead}. It is kept in ${inlineCode(copy)}`;
    } catch (error) {
      return `${lead}, and could not be saved (${messageOf(error)}):\n${fenced(text)}`;
    }
  });
}
