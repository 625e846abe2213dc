import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { repository } from './scratch.ts';

/** What a refusal must say, by the first word of a case's `error`. */
const CAUSES: Record<string, RegExp> = {
  ambiguous: /occurs \d+ times/,
  missing: /not in/,
  empty: /empty/,
  binary: /binary/,
  unencodable: /encoding.*cannot/,
};

/** The lines of test/cases/edits.jsonl. `input` is edit_file's, without the path. */
export const editCases = readFileSync(join(repository, 'test/cases/edits.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => {
    const { name, before_base64, after_base64, error, may_refuse, ...input } = JSON.parse(line);
    const before = Buffer.from(before_base64, 'base64');
    return {
      name: name as string,
      before,
      input: input as { old_string: string; new_string: string; replace_all?: boolean },
      /** Asserts on the file's bytes after the call, and on the message if the call was refused. */
      verify(bytes: Buffer, refusal: string | undefined) {
        if (error) expect(refusal).toMatch(CAUSES[error.split(':')[0]]);
        else if (may_refuse && refusal) expect(refusal).toMatch(/encoding/);
        else expect(refusal).toBeUndefined();
        expect(bytes.toString('base64')).toBe(refusal ? before_base64 : after_base64);
      },
    };
  });
