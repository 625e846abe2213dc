// What a list shows of a conversation. It is kept apart from the log, so that listing reads no log.

import { basename } from 'node:path';
import { textOrNothing } from '../base/files.ts';
import { dataPath } from '../base/folders.ts';
import { replaceFile } from '../base/replace-file.ts';
import { jsonIn } from '../base/text/json.ts';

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
  const { title, branch, unfinished, session } = jsonIn(textOrNothing(labelPath(log))) ?? {};
  return {
    ...(typeof title === 'string' && { title }),
    ...(typeof branch === 'string' && { branch }),
    ...(unfinished === true && { unfinished }),
    ...(typeof session?.agent === 'string' && { session }),
  };
}

export function writeLabel(log: string, label: Label): void {
  replaceFile(labelPath(log), `${JSON.stringify({ version: LABEL_FORMAT, ...label })}\n`);
}
