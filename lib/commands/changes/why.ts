import { readFileSync } from 'node:fs';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { count, head, oneLine, unquote } from '../../base/text/clip.ts';
import { inlineCode } from '../../base/text/markdown.ts';
import { parseLog } from '../../history/reader.ts';
import { findConversation } from '../../history/saved.ts';
import { loggedTurns } from '../../history/turns.ts';
import { pathAfter, titleOf } from '../../workspace/checkpoints/steps.ts';
import { splitLines } from '../../workspace/lines/split.ts';
import { type Author, authorOf } from '../../workspace/undo/blame.ts';
import { unwind } from '../../workspace/undo/unwind.ts';
import type { CommandContext } from '../command.ts';
import { previewOf } from './preview.ts';
import { offerRedo, section, takeBack, turnsOf, unkeptIn } from './report.ts';

const MAX_PROMPT_LENGTH = 1500;

async function placeOf(args: string, context: CommandContext): Promise<{ path: string; line: number }> {
  // A compiler's PATH:LINE:COLUMN is taken too, and so is a mention.
  const [, path, line] = /^@?(.+?):([1-9]\d*)(?::\d+)?:?$/s.exec(unquote(args)) ?? [];
  const place = path
    ? { path: absolutePath(context.dirs, unquote(path)), line: Number(line) }
    : args
      ? undefined
      : await context.workspace().editor?.cursor();
  if (!place) throw new KiwiError('Use /why PATH:LINE, such as /why src/main.ts:12.');
  return place;
}

export async function why(args: string, context: CommandContext): Promise<void> {
  const { dirs, ask } = context;
  const { path, line } = await placeOf(args, context);
  const label = displayPath(dirs, path);
  const document = await context.workspace().read(path);
  if (!document) throw new KiwiError(`${label} does not exist.`);
  const { length } = splitLines(document.text);
  if (line > length) throw new KiwiError(`${label} has only ${count(length, 'line')}.`);
  const place = inlineCode(`${label}:${line}`);
  const author = await authorOf(context.checkpoints, realPath(path), document.text, line);
  if (!author)
    return void context.say(
      `No step that Kiwi has kept wrote ${place}. It is someone else's, or older than the checkpoints.`,
    );

  const story = storyOf(place, author, context);
  const { step, files, checkpoints } = author;
  if (!ask.available) return void context.say(story);
  const tracks = await unwind([{ ...step, files }], checkpoints, context.workspace());
  const { blocks, size } = previewOf(tracks, unkeptIn([step], dirs), context);
  context.say(story);
  const preview = context.conversation.transcript.notice(
    ['Undoing that one step would do this:', ...blocks].join('\n\n'),
  );
  if (!size) return;
  const options = [
    { label: 'Keep it', value: false },
    { label: 'Undo this step', detail: size, value: true },
  ];
  const title = `${oneLine(titleOf(step, dirs), 40)}, for "${oneLine(promptOf(author, context) ?? '?', 40)}"`;
  const undoes = await ask.choose(title, options).finally(() => preview.remove());
  if (undoes) await undo(author, `/why ${label}:${line}`, context);
}

function promptOf(
  { checkpoints: { conversation }, step }: Author,
  context: CommandContext,
): string | undefined {
  if (conversation === context.conversation.id) return turnsOf(context).get(step.turn)?.prompt;
  try {
    const log = findConversation(context.dirs.project, conversation);
    return loggedTurns(parseLog(readFileSync(log, 'utf8'), log).records).get(step.turn)?.prompt;
  } catch {
    return undefined;
  }
}

function storyOf(place: string, author: Author, context: CommandContext): string {
  const { step, checkpoints } = author;
  const { conversation } = checkpoints;
  const when = new Date(step.time).toLocaleString('sv').slice(0, -3);
  const where =
    conversation === context.conversation.id
      ? 'this conversation'
      : `conversation ${inlineCode(conversation)}`;
  const { size } = new Set(step.files.map(pathAfter));
  const others = size > 1 && step.ran !== undefined ? `, which changed ${count(size, 'file')},` : '';
  const prompt = promptOf(author, context);
  const start = `${place} was written by ${inlineCode(titleOf(step, context.dirs))}${others} on ${when}, in ${where}`;
  if (prompt === undefined) return `${start}, whose prompt is no longer stored.`;
  const shown = prompt.length > MAX_PROMPT_LENGTH ? `${head(prompt, MAX_PROMPT_LENGTH)} [...]` : prompt;
  return `${start}, for this prompt:\n\n${shown.replace(/^/gm, '> ')}`;
}

async function undo(
  { step, files, checkpoints }: Author,
  command: string,
  context: CommandContext,
): Promise<void> {
  await context.stopAgents();
  // The files may have changed while the user decided.
  const tracks = await unwind([{ ...step, files }], checkpoints, context.workspace());
  const { done, failed, undone, left } = await takeBack(tracks, context, {
    command,
    source: checkpoints.texts,
  });
  // Another conversation's checkpoints are not this one's to change. Undoing the step there will find it done.
  const own = checkpoints === context.checkpoints ? [step] : [];
  checkpoints.forget(own, (file) => failed.has(files[step.files.indexOf(file)] ?? file));
  const report = [
    ...section('Undone:', undone),
    ...section('Not undone:', [...left, ...unkeptIn([step], context.dirs)]),
  ];
  context.say([...report, ...offerRedo(context, { files: done, steps: own })].join('\n\n'));
  if (undone.length > 0)
    context.tell(
      [`The user undid one earlier step, ${inlineCode(titleOf(step, context.dirs))}.`, ...report].join('\n'),
    );
}
