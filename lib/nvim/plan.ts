import { KiwiError } from '../base/errors.ts';
import type { Encoding } from '../base/text/codec.ts';
import { checkFolderWritable, checkWritable } from '../workspace/text-file.ts';
import type { Change } from '../workspace/workspace.ts';
import { type BufferEdit, type BufferText, editFor } from './buffer-text.ts';
import { isAbsent, type LoadedBuffer } from './buffers.ts';
import type { EditorCalls } from './calls.ts';

/** One file's change, as lua/kiwi/editor/apply.lua takes it. */
export interface FileChange extends BufferEdit {
  path: string;
  buf: number;
  version: string;
  exists: boolean;
  fileencoding?: string;
  delete?: true;
  to?: string;
}

export interface Plan {
  change: Change;
  file: FileChange;
  /** What the buffer will hold, unless a formatter steps in. */
  result: BufferText;
}

/** Whether the buffer holds what the change was computed from. */
export function fits(change: Change, buffer: LoadedBuffer): boolean {
  return change.kind === 'create'
    ? isAbsent(buffer)
    : !isAbsent(buffer) && buffer.text === change.before.text;
}

/** A KiwiError names what the file system or the encoding rules out. */
export async function planFor(change: Change, buffer: LoadedBuffer): Promise<Plan> {
  const { path, kind } = change;
  if (kind === 'delete' || kind === 'rename') checkFolderWritable(path);
  if (kind === 'rename') checkFolderWritable(change.to);
  const after = kind === 'delete' ? buffer.text : change.after;
  if (kind === 'create' || after !== buffer.text) checkWritable(path);

  const { buf, version, exists } = buffer.snapshot;
  const earlier = earlierEncoding(change, buffer);
  const { edit, result } = await editFor(
    path,
    buffer.snapshot,
    { ...buffer, recoded: earlier ?? buffer.recoded },
    after,
  );
  const file: FileChange = { path, buf, version, exists, ...edit };
  if (earlier) file.fileencoding = 'latin1';
  if (kind === 'delete') file.delete = true;
  if (kind === 'rename') file.to = change.to;
  return { change, file, result };
}

/** Plain ASCII no longer shows which encoding its file had, so a change that undoes an edit brings it along. */
function earlierEncoding(change: Change, { text, snapshot }: LoadedBuffer): Encoding | undefined {
  const encoding = change.kind === 'create' ? undefined : change.before.encoding;
  const undecided =
    encoding && ['', 'utf-8', 'latin1'].includes(snapshot.fileencoding) && !/\P{ASCII}/u.test(text);
  return undecided ? encoding : undefined;
}

/** A KiwiError names what the buffer rules out. */
export async function checkPlan(calls: EditorCalls, { file }: Plan): Promise<void> {
  const refusal = await calls.call<string | null>('apply.refusal', file);
  if (refusal) throw new KiwiError(refusal);
}
