import { basename, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TextDocumentPositionParams, WorkspaceEdit } from 'vscode-languageserver-protocol';
import { KiwiError } from '../../base/errors.ts';
import { count } from '../../base/text/clip.ts';
import { type Locations, locationsOf, pathOf, type Server } from '../../workspace/language.ts';
import { splitLines } from '../../workspace/lines/split.ts';
import type { ToolOutput } from '../tool.ts';
import { askForSteps, type Refactoring, type Step, stage, stepsOf } from './edits.ts';
import { destination } from './input.ts';
import { type Inquiry, type OpenFile, openFile, readFile, required, serversFor, shown } from './inquiry.ts';
import { findSymbol, followLine, lastName, namePattern, rangeOf, textIn } from './position.ts';
import { mentioning, openMentions, stableAnswer } from './settle.ts';

const MAX_PLACES = 12;

export async function rename(inquiry: Inquiry): Promise<ToolOutput> {
  const method = 'textDocument/rename';
  const [symbol, newName] = [required(inquiry, 'symbol'), required(inquiry, 'new_name')];
  const first = await openFile(inquiry);
  const spot = lastName(findSymbol(first.text, inquiry.input.line, symbol));
  const name = spot.text.slice(spot.start, spot.end);
  if (name === newName) throw new KiwiError(`It is already called ${name}.`);

  const question = { method, path: first.path, name };
  const { refactoring, mentions } = await firstRefactoring(inquiry, question, (server, file) => {
    const now = lastName(findSymbol(file.text, followLine(first.text, file.text, spot.row + 1), symbol));
    const place = { textDocument: { uri: file.uri }, position: rangeOf(now, server.encoding).start };
    return renameWithDeclarations(inquiry, server, place, { name, newName });
  });
  if (refactoring.steps.length === 0)
    throw new KiwiError(`The server finds nothing to rename at "${symbol}".`);
  const paths = await stage(inquiry, refactoring);
  const places = refactoring.steps.flatMap((step) => (step.kind === 'edit' ? step.edits : [])).length;
  const text = `Renamed ${name} to ${newName}: ${count(places, 'place')} in ${count(paths.length, 'file')}.`;
  const left = await leftAlone(inquiry, name, [first.path, ...mentions]);
  if (left.length === 0) return { text };
  const leaves = (most: number): string =>
    `leaves "${name}" alone at ${left.slice(0, most).join(', ')}` +
    (left.length > most ? ` and ${left.length - most} more` : '');
  const caveat = `The rename ${leaves(MAX_PLACES)}.`;
  inquiry.notes.add(caveat);
  // Where nothing is asked, the summary is all that shows.
  return { text, caveat, summary: leaves(1) };
}

/**
 * Asked at a use, tsc only gives the import an alias, and clangd without an index leaves out the header. So a
 * declaration in the project that the answer misses is renamed too.
 */
async function renameWithDeclarations(
  inquiry: Inquiry,
  server: Server,
  place: TextDocumentPositionParams,
  { name, newName }: { name: string; newName: string },
): Promise<Step[]> {
  const { session, projectFiles } = inquiry;
  const renameAt = async (at: TextDocumentPositionParams): Promise<Step[]> =>
    stepsOf(await session.request<WorkspaceEdit>(server, 'textDocument/rename', { ...at, newName }));
  let steps = await renameAt(place);
  for (const method of ['textDocument/definition', 'textDocument/declaration']) {
    // Not every server has both.
    const answer = await session.request<Locations>(server, method, place).catch(() => null);
    for (const { uri, range } of locationsOf(answer)) {
      const path = pathOf(uri);
      if (!path || !projectFiles.includes(path) || steps.some((step) => step.path === path)) continue;
      const file = await readFile(inquiry, path);
      if (textIn(file.text, range, server.encoding) !== name) continue;
      await session.open([path]);
      const more = await renameAt({ textDocument: { uri }, position: range.start });
      steps = [...steps.filter((step) => !more.some((other) => other.path === step.path)), ...more];
    }
  }
  return steps;
}

/** Where the old name would still stand: in comments and strings, or for something else. */
async function leftAlone(inquiry: Inquiry, name: string, paths: string[]): Promise<string[]> {
  const { draft, workspace } = inquiry.context;
  const pattern = namePattern(name);
  const places: string[] = [];
  for (const path of paths.filter(workspace.visible)) {
    const file = await draft.read(path).catch(() => undefined);
    for (const [row, line] of splitLines(file?.text ?? '').entries())
      if (pattern.test(line)) places.push(`${shown(inquiry, path)}:${row + 1}`);
  }
  return places;
}

export async function renameFile(inquiry: Inquiry): Promise<ToolOutput> {
  const newName = required(inquiry, 'new_name');
  if (newName.endsWith('/')) throw new KiwiError(`${newName} names a folder. Give the file's new path.`);
  const { path, uri } = await openFile(inquiry);
  const to = destination(inquiry.context.dirs, path, newName);
  if (await inquiry.session.read(to)) throw new KiwiError(`${shown(inquiry, to)} already exists.`);

  const question = { method: 'workspace/willRenameFiles', path, name: basename(path, extname(path)) };
  const servers = await inquiry.session.servers(path, question.method);
  if (servers.every(({ ready, supports }) => ready && !supports))
    return moveAlone(inquiry, question, to, servers);
  const files = [{ oldUri: uri, newUri: pathToFileURL(to).href }];
  const { refactoring } = await firstRefactoring(inquiry, question, async (server) =>
    stepsOf(await inquiry.session.request<WorkspaceEdit>(server, question.method, { files })),
  );
  const move: Step = { kind: 'rename', path, to };
  await stage(inquiry, { ...refactoring, steps: [...refactoring.steps, move] });
  const edited = new Set(refactoring.steps.map((step) => step.path)).size;
  return {
    text: `Moved ${shown(inquiry, path)} to ${shown(inquiry, to)}, and updated imports in ${count(edited, 'file')}.`,
  };
}

/** Where no server can follow. Unlike a command, this keeps the buffer and can be rewound. */
async function moveAlone(
  inquiry: Inquiry,
  { path, name }: { path: string; name: string },
  to: string,
  servers: Server[],
): Promise<ToolOutput> {
  const mentions = (await mentioning(inquiry, path, name))
    .filter(inquiry.context.workspace.visible)
    .map((each) => shown(inquiry, each));
  await inquiry.context.draft.rename(path, to);
  const cause =
    servers.length > 0
      ? `${servers.map((server) => server.name).join(' and ')} does not support that`
      : 'the file has no language server';
  const where = mentions.length > 0 ? ` "${name}" occurs in ${mentions.join(', ')}.` : '';
  return {
    text: `Moved ${shown(inquiry, path)} to ${shown(inquiry, to)}. Imports were not updated: ${cause}. Find them with grep, and edit them.${where}`,
    summary: 'imports not updated',
    caveat: `Imports are not updated: ${cause}.${where}`,
  };
}

/** From the first server that has edits to make: those of two servers could not be joined. */
async function firstRefactoring(
  inquiry: Inquiry,
  { method, path, name }: { method: string; path: string; name: string },
  askServer: (server: Server, file: OpenFile) => Promise<Step[]>,
): Promise<{ refactoring: Refactoring; mentions: string[] }> {
  const servers = await serversFor(inquiry, path, method);
  let failure: unknown;
  for (const server of servers) {
    try {
      const mentions = await openMentions(inquiry, server, path, name);
      const ask = (file: OpenFile): Promise<Step[]> => askServer(server, file);
      await stableAnswer(inquiry, server, async () => ask(await readFile(inquiry, path)));
      const refactoring = await askForSteps(inquiry, server, path, ask);
      if (refactoring.steps.length > 0) return { refactoring, mentions };
    } catch (error) {
      if (!(error instanceof KiwiError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return { refactoring: { steps: [], files: new Map(), encoding: servers[0].encoding }, mentions: [] };
}
