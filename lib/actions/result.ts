// How a call ends: in the transcript for the user, and within the limits for the model.
import { writeFileSync } from 'node:fs';
import { textBlock } from '../agent/history.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import { logFault } from '../base/logs.ts';
import { newSpillPath } from '../base/spill.ts';
import { clipLine, head, MAX_LINE_LENGTH, oneLine, tail } from '../base/text/clip.ts';
import { redactKeys } from '../config/credentials.ts';
import type { LiveItem } from '../core/transcript.ts';
import type { ResultBlock } from '../models/model.ts';
import type { FileDiff } from '../protocol/messages.ts';
import type { ToolOutput } from '../tools/tool.ts';
import type { ToolCall } from './call.ts';
import { Refusal } from './refusal.ts';

const RESULT_LIMIT = 30_000;
/** Room for the line that says where the rest is. */
const MARKER_ROOM = 500;

export interface Result {
  content: ResultBlock['content'];
  isError: boolean;
}

function spill(text: string): string {
  try {
    const path = newSpillPath('result');
    // Long lines are wrapped, or read_file would cut them again.
    writeFileSync(
      path,
      redactKeys(text).replace(/^.{1900,}$/gm, (line) => line.match(/.{1,1900}/gu)?.join('\n') ?? line),
      { mode: 0o600 },
    );
    return `The whole result is in ${path}`;
  } catch (error) {
    return `The whole result could not be kept: ${messageOf(error)}`;
  }
}

export function withinLimits(text: string, limit = RESULT_LIMIT): string {
  if (text.length <= MAX_LINE_LENGTH) return text;
  const clipped = text.split('\n').map(clipLine).join('\n');
  if (clipped === text && text.length <= limit) return text;
  if (clipped.length <= limit - MARKER_ROOM) return `${clipped}\n[Long lines were cut. ${spill(text)}]`;
  const half = (limit - MARKER_ROOM) / 2;
  return `${head(clipped, half)}\n[... ${clipped.length - 2 * half} characters cut. ${spill(text)} ...]\n${tail(clipped, half)}`;
}

export function finish(call: ToolCall, output: ToolOutput, diff?: FileDiff[]): Result {
  const { text, images = [], isError = false, summary, body = text } = output;
  const notes = call.notes.filter(Boolean);
  call.live.update({
    state: isError ? 'failed' : 'done',
    summary,
    body: [body, ...notes].filter(Boolean).join('\n'),
    ...(diff && { diff }),
  });
  const all =
    [text, ...notes].filter((part) => part.trim()).join('\n\n') || (images.length ? '' : '(no output)');
  const kept = output.isPaged
    ? [text, ...notes.map((note) => withinLimits(note))].join('\n\n')
    : withinLimits(all, call.tool.resultLimit);
  return { content: [...(all ? [textBlock(kept)] : []), ...images], isError };
}

export function fail(live: LiveItem, error: unknown, signal: AbortSignal): Result {
  const interrupted = signal.aborted && !(error instanceof Refusal);
  const text = interrupted ? 'Interrupted by the user.' : messageOf(error);
  if (!interrupted && !(error instanceof KiwiError)) logFault(error);
  if (error instanceof Refusal)
    live.update({ state: 'refused', summary: error.summary, body: error.summary });
  else if (interrupted) live.update({ state: 'failed', summary: 'interrupted' });
  else live.update({ state: 'failed', summary: oneLine(text.split('\n')[0] ?? '', 100), body: text });
  return { content: [textBlock(withinLimits(text) || 'Failed.')], isError: true };
}
