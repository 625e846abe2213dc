// Puts an outside agent's diffs into a draft. One may hold a whole file, or only the lines around a change.
import type { Diff, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { absolutePath, type ProjectDirs } from '../base/project-dirs.ts';
import { withoutBom } from '../base/text/codec.ts';
import { isRecord } from '../config/json-file.ts';
import type { Draft } from '../workspace/draft.ts';
import { adoptLineEnds } from '../workspace/lines/ends.ts';
import { toLf } from '../workspace/lines/split.ts';
import { diffsIn, pathsIn } from './meaning.ts';

export const plainText = (text: string): string => toLf(withoutBom(text));

function applied(
  text: string | undefined,
  { oldText, newText }: Diff,
  everywhere: boolean,
): string | undefined {
  if (oldText === null || oldText === undefined || (!oldText && !text)) return newText;
  if (text === undefined || !oldText) return undefined;
  const parts = toLf(text).split(plainText(oldText));
  if (parts.length < 2 || (parts.length > 2 && !everywhere)) return undefined;
  return adoptLineEnds(text, parts.join(plainText(newText)));
}

/** False if they do not say for certain what becomes of each file. Hunks in the wrong place would mislead. */
export async function stageDiffs(call: ToolCallUpdate, draft: Draft, dirs: ProjectDirs): Promise<boolean> {
  const everywhere = isRecord(call.rawInput) && call.rawInput.replace_all === true;
  const left = new Set(pathsIn(call, dirs));
  for (const diff of diffsIn(call)) {
    const path = absolutePath(dirs, diff.path);
    left.delete(path);
    if (call.kind === 'delete' || diff._meta?.kind === 'delete') await draft.delete(path);
    else {
      const text = applied((await draft.read(path))?.text, diff, everywhere);
      if (text === undefined) return false;
      await draft.write(path, text);
    }
  }
  return left.size === 0 && draft.changes().length > 0;
}
