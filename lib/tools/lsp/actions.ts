import type { CodeAction, Command, Diagnostic, WorkspaceEdit } from 'vscode-languageserver-protocol';
import { KiwiError } from '../../base/errors.ts';
import { count } from '../../base/text/clip.ts';
import type { Server } from '../../workspace/language.ts';
import type { ToolOutput } from '../tool.ts';
import { askForSteps, type Step, stage, stepsOf } from './edits.ts';
import { askAll, type Inquiry, type OpenFile, openFile, serversFor } from './inquiry.ts';
import { findSymbol, followLine, rangeOf, type Spot, wholeLine } from './position.ts';

const METHOD = 'textDocument/codeAction';

interface Offer {
  server: Server;
  action: CodeAction;
}

export async function codeAction(inquiry: Inquiry): Promise<ToolOutput> {
  const { line, symbol, action: wanted } = inquiry.input;
  const first = await openFile(inquiry);
  const spotAt = (text: string, at: number | undefined): Spot =>
    symbol ? findSymbol(text, at, symbol) : wholeLine(text, at ?? 1);
  const { row } = spotAt(first.text, line);
  const offersOf = (server: Server, file: OpenFile): Promise<Offer[]> =>
    offersAt(inquiry, server, file, spotAt(file.text, followLine(first.text, file.text, row + 1)));

  const servers = await serversFor(inquiry, first.path, METHOD);
  const offers = await askAll(inquiry, servers, (server) => offersOf(server, first));
  if (!wanted) {
    const text =
      offers.length > 0
        ? `${titles(offers)}\nTo apply one, give its title as \`action\`.`
        : 'No actions here.';
    return { text, summary: count(offers.length, 'action') };
  }

  const { server, action } = choose(offers, wanted);
  const refactoring = await askForSteps(inquiry, server, first.path, async (file) =>
    stepsOfAction(inquiry, choose(await offersOf(server, file), action.title)),
  );
  if (refactoring.steps.length === 0) throw new KiwiError(`"${action.title}" changes nothing.`);
  const paths = await stage(inquiry, refactoring);
  return { text: `Applied "${action.title}" to ${count(paths.length, 'file')}.` };
}

async function offersAt(inquiry: Inquiry, server: Server, file: OpenFile, spot: Spot): Promise<Offer[]> {
  const { session } = inquiry;
  // A quick fix is offered only for a diagnostic that is sent along.
  const diagnostics = (await session.protocolDiagnostics(server, file.path)).filter(
    ({ range }: Diagnostic) => range.start.line <= spot.row && spot.row <= range.end.line,
  );
  const range = rangeOf(spot, server.encoding);
  const params = { textDocument: { uri: file.uri }, range, context: { diagnostics, triggerKind: 1 } };
  const answer = await session.request<(CodeAction | Command)[]>(server, METHOD, params);
  return (answer ?? [])
    .map(
      (each) =>
        (typeof each.command === 'string' ? { title: each.title, command: each } : each) as CodeAction,
    )
    .filter(({ disabled }) => !disabled)
    .map((action) => ({ server, action }));
}

function titles(offers: Offer[]): string {
  return offers.map(({ action }) => `- ${action.title}`).join('\n');
}

function choose(offers: Offer[], wanted: string): Offer {
  const exact = offers.find(({ action }) => action.title === wanted);
  const partly = offers.filter(({ action }) => action.title.toLowerCase().includes(wanted.toLowerCase()));
  const chosen = exact ?? (partly.length === 1 ? partly[0] : undefined);
  if (chosen) return chosen;
  if (partly.length > 1)
    throw new KiwiError(`"${wanted}" fits several actions. Give one title:\n${titles(partly)}`);
  throw new KiwiError(
    `There is no action "${wanted}" here.${offers.length > 0 ? ` There are:\n${titles(offers)}` : ''}`,
  );
}

async function stepsOfAction({ session, notes }: Inquiry, { server, action }: Offer): Promise<Step[]> {
  const unresolved = !action.edit && (action.data !== undefined || !action.command);
  const { edit, command } =
    (unresolved && (await session.request<CodeAction>(server, 'codeAction/resolve', action))) || action;
  if (edit || !command) {
    if (command) notes.add(`The server's follow-up command, ${command.command}, was not run.`);
    return stepsOf(edit);
  }
  // A command can do anything, such as run tests or fetch packages.
  const writes = server.writingKinds.some((kind) => action.kind?.startsWith(kind));
  if (writes || !server.editingCommands.includes(command.command)) {
    throw new KiwiError(
      `"${action.title}" runs ${command.command}, whose effects cannot be reviewed. Use edit_file.`,
    );
  }
  const edits: WorkspaceEdit[] = await session.editsOfCommand(server, command);
  return edits.flatMap(stepsOf);
}
