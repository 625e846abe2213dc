// From a server's WorkspaceEdit to the draft, and only if it was made for the text that is there now.
import type {
  CreateFile,
  DeleteFile,
  RenameFile,
  TextEdit,
  WorkspaceEdit,
} from 'vscode-languageserver-protocol';
import { KiwiError } from '../../base/errors.ts';
import { pathOf, type ServedFile, type Server } from '../../workspace/language.ts';
import { adoptLineEnds } from '../../workspace/lines/ends.ts';
import { toLf } from '../../workspace/lines/split.ts';
import { NeedsEarlierCalls } from '../tool.ts';
import { type Inquiry, type OpenFile, readFile, shown } from './inquiry.ts';
import { applyTextEdits, textIn } from './position.ts';
import { dependsOn, mergeByToken } from './series.ts';

export type Step =
  | { kind: 'edit'; path: string; edits: TextEdit[] }
  | { kind: 'create' | 'delete'; path: string; overwrite?: boolean }
  | { kind: 'rename'; path: string; to: string };

/** Steps, with the files as the server saw them when it made them. */
export interface Refactoring {
  steps: Step[];
  files: Map<string, ServedFile | undefined>;
  encoding: Server['encoding'];
}

const MAX_ROUNDS = 6;
/** Past this, the server's own reading of the disk is trusted. */
const MAX_OPENED = 100;

function filePath(uri: string): string {
  const path = pathOf(uri);
  if (!path)
    throw new KiwiError(`The server wants to change ${uri}, which is not a file. Nothing was changed.`);
  return path;
}

function fileStep(change: CreateFile | RenameFile | DeleteFile): Step {
  if (change.kind === 'rename')
    return { kind: 'rename', path: filePath(change.oldUri), to: filePath(change.newUri) };
  return {
    kind: change.kind,
    path: filePath(change.uri),
    overwrite: change.kind === 'create' && change.options?.overwrite,
  };
}

/** In an order that does not depend on the server's mood, so that two answers can be compared. */
export function stepsOf(edit: WorkspaceEdit | null | undefined): Step[] {
  const changes =
    edit?.documentChanges ??
    Object.entries(edit?.changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri }, edits }));
  const steps = changes.flatMap((change): Step[] => {
    if ('kind' in change) return [fileStep(change)];
    const edits = change.edits.map((each) => {
      if ('newText' in each) return { range: each.range, newText: each.newText };
      throw new KiwiError(
        'The server answered with a snippet, which only a person can fill in. Use edit_file.',
      );
    });
    return edits.length > 0 ? [{ kind: 'edit', path: filePath(change.textDocument.uri), edits }] : [];
  });
  return steps.every(({ kind }) => kind === 'edit')
    ? steps.sort((a, b) => a.path.localeCompare(b.path))
    : steps;
}

/**
 * Asks until every file that the answer touches was open, and stayed the same, while the server thought. `ask`
 * gets the input's file as it is at that moment.
 */
export async function askForSteps(
  inquiry: Inquiry,
  server: Server,
  origin: string,
  ask: (file: OpenFile) => Promise<Step[]>,
): Promise<Refactoring> {
  const { session } = inquiry;
  const readAll = async (paths: string[]): Promise<Refactoring['files']> =>
    new Map(await Promise.all(paths.map(async (path) => [path, await session.read(path)] as const)));
  let known = [origin];
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const before = await readAll(known);
    const steps = await ask(await readFile(inquiry, origin));
    const files = await readAll([...new Set([origin, ...steps.map(({ path }) => path)])]);
    const holds = [...files].every(
      ([path, file]) => before.has(path) && before.get(path)?.version === file?.version,
    );
    if (holds) return { steps, files, encoding: server.encoding };
    known = [...new Set([...known, ...files.keys()])];
    await session.open(known.filter((path) => files.get(path)).slice(0, MAX_OPENED));
  }
  throw new KiwiError(
    `The files kept changing while ${server.name} worked, so nothing was changed. Try again.`,
  );
}

function replacements({ steps, files, encoding }: Refactoring): { removed: string; added: string }[] {
  return steps.flatMap((step) =>
    (step.kind === 'edit' ? step.edits : []).map(({ range, newText }) => ({
      removed: textIn(files.get(step.path)?.text ?? '', range, encoding),
      added: newText,
    })),
  );
}

/** Stages every step or none, and returns the paths that they touch. */
export async function stage(inquiry: Inquiry, { steps, files, encoding }: Refactoring): Promise<string[]> {
  const { draft, workspace } = inquiry.context;
  if (workspace.keepVisible(steps).length < steps.length) {
    throw new KiwiError('That would also change a file that may not be read here, so nothing was changed.');
  }
  const earlier = draft.changes();
  if (earlier.length > 0 && dependsOn(earlier, replacements({ steps, files, encoding })))
    throw new NeedsEarlierCalls();
  const mark = draft.mark();
  const current = new Map(files);
  try {
    for (const step of steps) {
      const { path } = step;
      const file = current.get(path);
      if (step.kind === 'edit') {
        if (!file)
          throw new KiwiError(`The server wants to edit ${shown(inquiry, path)}, which does not exist.`);
        const text = applyTextEdits(file.text, step.edits, encoding);
        await stageText(inquiry, path, await file.stored(file.text), await file.stored(text));
        current.set(path, { ...file, text });
      } else if (step.kind === 'rename') {
        await draft.rename(path, step.to);
        current.set(step.to, file).delete(path);
      } else if (step.kind === 'delete') {
        await draft.delete(path);
        current.delete(path);
      } else if (!file || step.overwrite) {
        await draft.write(path, '');
        current.set(path, { uri: '', version: '', text: '', stored: async (text) => text });
      }
    }
    return mark.touched();
  } catch (error) {
    mark.rollBack();
    throw error;
  }
}

/** The server's copy may differ from the file in its line endings and final newline. Those stay the file's. */
async function stageText(inquiry: Inquiry, path: string, served: string, edited: string): Promise<void> {
  const { draft } = inquiry.context;
  const unended = (text: string): string => toLf(text).replace(/\n$/, '');
  const staged = (await draft.read(path))?.text;
  const isServed = (text?: string): text is string => text !== undefined && unended(text) === unended(served);
  // An earlier refactoring may have changed the draft, which the server has not seen.
  const text = isServed(staged) ? staged : (await draft.original(path))?.text;
  if (staged === undefined || !isServed(text)) {
    throw new KiwiError(
      `${shown(inquiry, path)} changed after the server read it, so nothing was changed. Try again.`,
    );
  }
  const sameEnd = text.endsWith('\n') === served.endsWith('\n');
  const after = adoptLineEnds(text, sameEnd ? edited : unended(edited) + (text.endsWith('\n') ? '\n' : ''));
  const merged = text === staged ? after : mergeByToken(text, staged, after);
  if (merged === undefined) throw new NeedsEarlierCalls();
  await draft.write(path, merged);
}
