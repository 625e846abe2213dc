// What a list shows of a conversation. It is kept apart from the log, so that listing reads no log.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { dataPath } from '../base/folders.ts';
import { replaceFile } from '../base/replace-file.ts';

const LABEL_FORMAT = 1;

export interface Label {
  title?: string;
  /** The git branch of its latest turn. */
  branch?: string;
  /** A turn has begun and not ended. If no process holds the log, it was cut short. */
  unfinished?: boolean;
  /** The outside agent that had the last turn, and its session if that still knows the conversation as it stands. */
  session?: { agent: string; id?: string };
}

export const labelPath = (log: string): string => dataPath('labels', `${basename(log, '.jsonl')}.json`);

/** Empty if there is none that can be read: the log alone holds all that matters. */
export function readLabel(log: string): Label {
  try {
    const { title, branch, unfinished, session } = JSON.parse(readFileSync(labelPath(log), 'utf8'));
    return {
      ...(typeof title === 'string' && { title }),
      ...(typeof branch === 'string' && { branch }),
      ...(unfinished === true && { unfinished }),
      ...(typeof session?.agent === 'string' && { session }),
    };
  } catch {
    return {};
  }
}

export function writeLabel(log: string, label: Label): void {
  replaceFile(labelPath(log), `${JSON.stringify({ version: LABEL_FORMAT, ...label })}\n`);
}
