// What a turn did, from Kiwi's own records and never from the model's words.
import type { Ran, Turn } from '../actions/turn.ts';
import { untilAborted } from '../base/abort.ts';
import { displayPath } from '../base/project-dirs.ts';
import { exists } from '../base/real-path.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { inlineCode } from '../base/text/markdown.ts';
import type { CommandEnd, Receipt } from '../protocol/messages.ts';
import { describeSize, sizeOf } from '../workspace/checkpoints/diffs.ts';
import { pathAfter, type Step } from '../workspace/checkpoints/steps.ts';
import type { Checkpoints } from '../workspace/checkpoints.ts';
import { countDiagnostics, type Diagnostic } from '../workspace/diagnostics.ts';
import { disk } from '../workspace/disk.ts';
import { netChanges } from '../workspace/undo/review.ts';
import { unwind } from '../workspace/undo/unwind.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Conversation } from './conversation.ts';
import { plain } from './transcript.ts';

const MAX_FILES = 8;
const MAX_OTHERS = 3;

/** Shows the receipt for these steps of the turn, and returns it. Undefined if all in all nothing changed. */
export async function showReceipt(
  conversation: Conversation,
  turn: Turn,
  steps: Step[],
): Promise<Receipt | undefined> {
  const { record, project, transcript } = conversation;
  const { dirs } = project;
  const tracks = await unwind(steps, record.checkpoints, asLeftBy(steps, record.checkpoints));
  const files = netChanges(tracks, dirs).map(({ proposal }) => {
    const { path, label, kind } = proposal;
    return { path, label: plain(label), kind, ...sizeOf(proposal) };
  });
  const unrecorded = [...new Set(steps.flatMap(({ unkept = [] }) => unkept.map(({ path }) => path)))];
  if (files.length + unrecorded.length === 0) return undefined;

  const edited = Math.max(0, ...steps.map(({ time, ran }) => (ran === undefined ? time : 0)));
  const { ran = [] } = turn;
  const last = ran.at(-1);
  const failed = ran.findLast(
    ({ live, mayWrite }, index) =>
      mayWrite &&
      live.item.state === 'failed' &&
      !ran.slice(index + 1).some((later) => later.live.item.title === live.item.title),
  );
  const receipt: Receipt = {
    files,
    unrecorded,
    ...(last && { command: endOf(last, edited) }),
    ...(failed && failed !== last && { failed: endOf(failed, edited) }),
    diagnostics: (await stillOpen(conversation, turn)).map(({ path, line, severity, message }) => ({
      path,
      line,
      severity,
      message: plain(message),
    })),
    todos: record.todos.flatMap(({ text, status }) => (status === 'done' ? [] : plain(text))),
  };
  transcript.add('notice', {
    title: 'Receipt',
    summary: `${count(files.length + unrecorded.length, 'file')}, ${describeSize(files)}`,
    body: linesOf(receipt, (path) => displayPath(dirs, path)).join('\n'),
    state: 'done',
    isReceipt: true,
  });
  return receipt;
}

/** The files as the steps left them, so that an editor that is at a prompt does not hold up the turn's end. */
function asLeftBy(steps: Step[], { texts }: Checkpoints): Workspace {
  const left = new Map<string, { name: string; opaque?: boolean } | undefined>();
  for (const file of steps.flatMap(({ files }) => files)) {
    if (file.kind === 'mode') continue;
    left.set(file.path, undefined);
    if (file.kind !== 'delete')
      left.set(pathAfter(file), { name: file.after, opaque: 'opaque' in file && file.opaque });
  }
  return {
    ...disk,
    async read(path) {
      if (!left.has(path)) return disk.read(path);
      const file = left.get(path);
      return file && { path, text: texts.text(file.name), unsaved: false, opaque: file.opaque };
    },
  };
}

function endOf({ live, started }: Ran, edited: number): CommandEnd {
  const { title, summary, state } = live.item;
  return {
    title,
    ended: summary ?? (state === 'done' ? 'exit 0' : state),
    ok: state === 'done',
    outdated: started < edited,
  };
}

/** Of the errors and warnings that the turn brought, those that their servers have not taken back. */
async function stillOpen(
  { project }: Conversation,
  { signal, diagnostics = [] }: Turn,
): Promise<Diagnostic[]> {
  const keyOf = ({ path, message }: Diagnostic): string => `${path}\0${message}`;
  const brought = diagnostics.filter(({ severity }) => severity === 'error' || severity === 'warning');
  const paths = [...new Set(brought.map(({ path }) => path))];
  if (paths.length === 0) return [];
  const timeoutMs = project.settings.current.lsp.diagnosticsTimeout * 1000;
  const ask = async () => {
    const present = paths.filter((path) => exists(path));
    return (await project.language()).session({ timeoutMs, signal }, (session) =>
      session.diagnostics(present),
    );
  };
  const answers = await untilAborted(
    ask(),
    AbortSignal.any([signal, AbortSignal.timeout(timeoutMs + 500)]),
  ).catch(() => []);
  return paths.filter(exists).flatMap((path) => {
    const own = brought.filter((diagnostic) => diagnostic.path === path);
    const now = answers.find((answer) => answer.path === path && answer.confirmed)?.diagnostics;
    if (!now) return [...new Map(own.map((each) => [keyOf(each), each])).values()];
    // An older diagnostic may have the same words.
    const left = own.map(keyOf);
    return now.filter((each) => left.includes(keyOf(each)) && left.splice(left.indexOf(keyOf(each)), 1));
  });
}

function linesOf(receipt: Receipt, show: (path: string) => string): string[] {
  const { files, unrecorded, command, failed, diagnostics, todos } = receipt;
  const some = (lines: string[], max: number, indent = ''): string[] =>
    (lines.length > max + 1 ? [...lines.slice(0, max), `and ${lines.length - max} more`] : lines).map(
      (line) => `${indent}- ${line}`,
    );
  const kinds = { create: ' new,', delete: ' deleted,', edit: '', rename: '' };
  const run = (what: string, { title, ended, ok, outdated }: CommandEnd): string =>
    `- ${what} (${ok ? ended : `**${ended}**`}${outdated ? ', before the last edit' : ''}): ${inlineCode(title.replace(/^Run /, ''))}`;
  return [
    ...some(
      [
        ...files.map(
          (file) =>
            inlineCode(file.label) +
            (file.added + file.removed > 0
              ? `${kinds[file.kind]} ${describeSize([file])}`
              : kinds[file.kind].slice(0, -1)),
        ),
        ...unrecorded.map((path) => `${inlineCode(show(path))} changed, with no copy kept`),
      ],
      MAX_FILES,
    ),
    ...(failed ? [run('Failed earlier', failed)] : []),
    command ? run('Last command', command) : '- No command was run',
    ...(diagnostics.length > 0 ? [`- **${countDiagnostics(diagnostics)}** still open`] : []),
    ...some(
      diagnostics.map(
        ({ path, line, message }) => `${inlineCode(`${show(path)}:${line}`)} ${inlineCode(oneLine(message))}`,
      ),
      MAX_OTHERS,
      '  ',
    ),
    ...(todos.length > 0 ? [`- ${count(todos.length, 'todo')} left`] : []),
    ...some(
      todos.map((todo) => inlineCode(oneLine(todo))),
      MAX_OTHERS,
      '  ',
    ),
  ];
}
