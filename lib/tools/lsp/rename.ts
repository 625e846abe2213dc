import { basename, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { WorkspaceEdit } from 'vscode-languageserver-protocol';
import { KiwiError } from '../../errors.ts';
import { count } from '../../text/clip.ts';
import type { Server } from '../../workspace/language.ts';
import type { ToolOutput } from '../tool.ts';
import { askForSteps, type Refactoring, type Step, stage, stepsOf } from './edits.ts';
import { destination } from './input.ts';
import { type Inquiry, type OpenFile, openFile, readFile, required, serversFor, shown } from './inquiry.ts';
import { findSymbol, followLine, lastName, rangeOf } from './position.ts';
import { openMentions, stableAnswer } from './settle.ts';

export async function rename(inquiry: Inquiry): Promise<ToolOutput> {
  const method = 'textDocument/rename';
  const [symbol, newName] = [required(inquiry, 'symbol'), required(inquiry, 'new_name')];
  const first = await openFile(inquiry);
  const spot = lastName(findSymbol(first.text, inquiry.input.line, symbol));
  const name = spot.text.slice(spot.start, spot.end);
  if (name === newName) throw new KiwiError(`It is already called ${name}.`);

  const refactoring = await firstRefactoring(inquiry, { method, path: first.path, name }, (server, file) => {
    const now = lastName(findSymbol(file.text, followLine(first.text, file.text, spot.row + 1), symbol));
    return { textDocument: { uri: file.uri }, position: rangeOf(now, server.encoding).start, newName };
  });
  if (refactoring.steps.length === 0)
    throw new KiwiError(`The server finds nothing to rename at "${symbol}".`);
  const paths = await stage(inquiry, refactoring);
  const places = refactoring.steps.flatMap((step) => (step.kind === 'edit' ? step.edits : [])).length;
  return {
    text: `Renamed ${name} to ${newName}: ${count(places, 'place')} in ${count(paths.length, 'file')}.`,
  };
}

export async function renameFile(inquiry: Inquiry): Promise<ToolOutput> {
  const newName = required(inquiry, 'new_name');
  const { path, uri } = await openFile(inquiry);
  const to = destination(inquiry.context.place, path, newName);
  if (await inquiry.session.read(to)) throw new KiwiError(`${shown(inquiry, to)} already exists.`);

  const question = { method: 'workspace/willRenameFiles', path, name: basename(path, extname(path)) };
  const files = [{ oldUri: uri, newUri: pathToFileURL(to).href }];
  const refactoring = await firstRefactoring(inquiry, question, () => ({ files }));
  const move: Step = { kind: 'rename', path, to };
  await stage(inquiry, { ...refactoring, steps: [...refactoring.steps, move] });
  const edited = new Set(refactoring.steps.map((step) => step.path)).size;
  return {
    text: `Moved ${shown(inquiry, path)} to ${shown(inquiry, to)}, and updated imports in ${count(edited, 'file')}.`,
  };
}

/** From the first server that has edits to make: those of two servers could not be joined. */
async function firstRefactoring(
  inquiry: Inquiry,
  { method, path, name }: { method: string; path: string; name: string },
  paramsFor: (server: Server, file: OpenFile) => object,
): Promise<Refactoring> {
  const servers = await serversFor(inquiry, path, method);
  let failure: unknown;
  for (const server of servers) {
    try {
      await openMentions(inquiry, server, path, name);
      const ask = async (file: OpenFile): Promise<Step[]> =>
        stepsOf(await inquiry.session.request<WorkspaceEdit>(server, method, paramsFor(server, file)));
      await stableAnswer(inquiry, server, async () => ask(await readFile(inquiry, path)));
      const refactoring = await askForSteps(inquiry, server, path, ask);
      if (refactoring.steps.length > 0) return refactoring;
    } catch (error) {
      if (!(error instanceof KiwiError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return { steps: [], files: new Map(), encoding: servers[0].encoding };
}
