// The files that refer to the declarations which a change touches.
import type { DocumentSymbol, Position, SymbolInformation } from 'vscode-languageserver-protocol';
import {
  type LanguageSession,
  type Locations,
  locationsOf,
  pathOf,
  type Server,
} from '../../workspace/language.ts';
import { filesMentioning } from '../../workspace/search/mentions.ts';

export interface Rewritten {
  path: string;
  /** Lines of the text before, from 0. With a count of 0, new lines go before `first`. */
  hunks: { first: number; count: number }[];
}

const MAX_DECLARATIONS = 20;
const CONSTRUCTOR = 9;
const INTERFACE = 11;
/** Method, constructor, function, operator. */
const FUNCTIONS = new Set([6, CONSTRUCTOR, 12, 25]);
/** Module, namespace, package, class, enum, interface, object, struct. */
const CONTAINERS = new Set([2, 3, 4, 5, 10, INTERFACE, 19, 23]);
const IMPORT = /^\s*(import|from|use)\s/;
/** A decorator, or a comment that may give types. */
const ANNOTATION = /^\s*(@|#\[|---|\/\*\*|\*( |\/|$))/;

/** A server without outlines gives no place for the name, so it is looked for on the symbol's first line. */
function asOutline(symbol: DocumentSymbol | SymbolInformation, lines: string[]): DocumentSymbol {
  if ('range' in symbol) return symbol;
  const { range } = symbol.location;
  const { line } = range.start;
  const character = Math.max(0, lines[line]?.indexOf(symbol.name) ?? 0);
  const end = { line, character: character + symbol.name.length };
  return { ...symbol, range, selectionRange: { start: { line, character }, end } };
}

/** The line on which a function's parameters end. Its body is nobody else's business. */
function endOfSignature({ selectionRange, range }: DocumentSymbol, lines: string[]): number {
  let depth = 0;
  for (let row = selectionRange.start.line; row < range.end.line; row++) {
    for (const bracket of lines[row]?.match(/[()]/g) ?? []) depth += bracket === '(' ? 1 : -1;
    if (depth <= 0 && !lines[row]?.trimEnd().endsWith('<')) return row;
  }
  return range.end.line;
}

/** With the annotations above it, which a server leaves out of its range. */
function startOf({ range }: DocumentSymbol, lines: string[]): number {
  let row = range.start.line;
  while (ANNOTATION.test(lines[row - 1] ?? '')) row--;
  return row;
}

/** Whether only its indent ends it, as in Python, so that a line added below may belong to it. */
function isOpenEnded({ range }: DocumentSymbol, lines: string[]): boolean {
  const indent = (row: number): number => lines[row]?.search(/\S/) ?? 0;
  return indent(range.end.line) > indent(range.start.line);
}

function touched(symbols: DocumentSymbol[], hunks: Rewritten['hunks'], lines: string[]): DocumentSymbol[] {
  return symbols.flatMap((symbol) => {
    const { kind, range, children = [] } = symbol;
    const last = FUNCTIONS.has(kind) ? endOfSignature(symbol, lines) : range.end.line;
    const start = startOf(symbol, lines);
    const grows = CONTAINERS.has(kind) && isOpenEnded(symbol, lines);
    const own = hunks.filter(({ first, count }) =>
      count === 0 && first === last + 1 ? grows : first <= last && first + count > start,
    );
    if (own.length === 0 || IMPORT.test(lines[range.start.line] ?? '')) return [];
    if (!CONTAINERS.has(kind)) return [symbol];
    // What implements an interface names the interface, and not its methods.
    const methods = kind === INTERFACE ? [] : children.filter((child) => FUNCTIONS.has(child.kind));
    // Lines added just before or after a method are a new member.
    const inMethod = ({ first, count }: Rewritten['hunks'][number]): boolean =>
      methods.some(({ range: { start, end } }) =>
        count === 0
          ? start.line < first && first <= end.line
          : start.line <= first && first + count <= end.line + 1,
      );
    const members = touched(children, own, lines);
    // A constructor is called by the name of its class.
    const constructs = members.some(({ kind, name }) => kind === CONSTRUCTOR || name.startsWith('__'));
    return own.every(inMethod) && !constructs ? members : [symbol, ...members];
  });
}

/** The last character of its name, since `M.greet` starts with another symbol. */
function placeOf({ selectionRange: { start, end } }: DocumentSymbol): Position {
  return end.line === start.line
    ? { ...end, character: Math.max(start.character, end.character - 1) }
    : start;
}

async function referrers(
  session: LanguageSession,
  server: Server,
  { path, hunks }: Rewritten,
  signal: AbortSignal,
): Promise<{ paths: string[]; cut: boolean }> {
  const file = await session.read(path);
  if (!file) return { paths: [], cut: false };
  const textDocument = { uri: file.uri };
  const lines = file.text.split('\n');
  type Outline = (DocumentSymbol | SymbolInformation)[];
  const outline = await session.request<Outline>(server, 'textDocument/documentSymbol', { textDocument });
  const all = touched(
    (outline ?? []).map((symbol) => asOutline(symbol, lines)),
    hunks,
    lines,
  );
  const symbols = all.slice(0, MAX_DECLARATIONS);
  const answers = await Promise.all(
    symbols.map((symbol) =>
      session.request<Locations>(server, 'textDocument/references', {
        textDocument,
        position: placeOf(symbol),
        context: { includeDeclaration: true },
      }),
    ),
  );
  const names = symbols.flatMap(({ name }) => name.match(/[\p{L}\p{N}_$]+/gu)?.at(-1) ?? []);
  const mentions =
    server.overlooks && server.root ? await filesMentioning(server.root, path, names, signal) : [];
  const referring = answers.flatMap(locationsOf).flatMap(({ uri }) => pathOf(uri) ?? []);
  const inProject = (each: string): boolean => !server.root || each.startsWith(`${server.root}/`);
  return { paths: [...referring.filter(inProject).sort(), ...mentions], cut: all.length > symbols.length };
}

/** `whole` is false if some could not be looked for. The files must be open, and as they were before. */
export async function findCallers(
  session: LanguageSession,
  files: Rewritten[],
  signal: AbortSignal,
): Promise<{ paths: string[]; whole: boolean }> {
  const found = new Set<string>();
  let whole = true;
  for (const file of files) {
    const server = (await session.servers(file.path, 'textDocument/references')).find(
      ({ supports }) => supports,
    );
    const answer =
      server && (await referrers(session, server, file, signal).catch(() => signal.throwIfAborted()));
    for (const path of answer?.paths ?? []) found.add(path);
    if (server && (!answer || answer.cut)) whole = false;
  }
  return { paths: [...found], whole };
}
