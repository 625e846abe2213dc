import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode, messageOf } from '../../base/errors.ts';
import { projectKey, statePath } from '../../base/folders.ts';
import { jsonIn } from '../../base/text/json.ts';

const VERSION = 1;
const KEPT = 500;
/** These commands can carry keys, which stay off the disk. */
const PRIVATE = /^\s*\/(config|mcp)\s/;

export const historyPath = (project: string): string => statePath('history', `${projectKey(project)}.jsonl`);

const record = (text: string): string => `\n${JSON.stringify({ version: VERSION, text })}`;

/** Empty for a write that was cut short. */
const parse = (line: string): { version?: number; text?: unknown } => jsonIn(line) ?? {};

/** The prompts that were typed in one project's panes, oldest first. */
export class History {
  readonly entries: string[] = [];
  /** Why nothing is saved, if nothing is. */
  problem: string | undefined;

  constructor(private readonly path: string) {
    try {
      const records = readFileSync(path, 'utf8').split('\n').map(parse);
      const newer = records.find(({ version = VERSION }) => version > VERSION);
      if (newer)
        throw new Error(`it has format ${newer.version}, and this Kiwi knows ${VERSION}. Update Kiwi`);
      this.entries = records.flatMap(({ text }) => (typeof text === 'string' ? [text] : [])).slice(-KEPT);
      if (records.length > 2 * KEPT) writeFileSync(path, this.entries.map(record).join(''));
    } catch (error) {
      if (!hasCode(error, 'ENOENT'))
        this.problem = `The prompt history in ${path} is not used: ${messageOf(error)}.`;
    }
  }

  add(text: string): void {
    if (!text.trim() || text === this.entries.at(-1)) return;
    this.entries.push(text);
    if (this.problem || PRIVATE.test(text)) return;
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      appendFileSync(this.path, record(text), { mode: 0o600 });
    } catch {
      // A full disk must not stop the prompt from being sent. The conversation's log reports it.
    }
  }
}
