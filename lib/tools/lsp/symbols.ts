import { extname } from 'node:path';
import type { DocumentSymbol, SymbolInformation, WorkspaceSymbol } from 'vscode-languageserver-protocol';
import { KiwiError } from '../../base/errors.ts';
import type { ToolOutput } from '../tool.ts';
import { byPlace, type Hit, hitAt, listHits } from './hits.ts';
import { askAll, type Inquiry, openFile, serversFor } from './inquiry.ts';
import { stableAnswer } from './settle.ts';

/** In the order of the protocol's SymbolKind, which counts from 1. */
const KINDS =
  `file module namespace package class method property field constructor enum interface function variable
  constant string number boolean array object key null enum-member struct event operator type-parameter`.split(
    /\s+/,
  );
const HAS_LOCALS = new Set(['method', 'constructor', 'function']);
const LOCALS = new Set(['variable', 'constant', 'property']);

const NOT_CODE = /^(|\.(md|txt|json|jsonl|lock|toml|ya?ml|xml|csv|svg|png|jpe?g|gif|snap))$/;
const MAX_SAMPLES = 3;

const kindOf = ({ kind }: { kind: number }): string => KINDS[kind - 1] ?? 'symbol';

function flatHit(symbol: SymbolInformation | WorkspaceSymbol): Hit[] {
  const { location, containerName, name } = symbol;
  const label = `${kindOf(symbol)} ${containerName ? `${containerName}.` : ''}${name}`;
  return hitAt(location.uri, 'range' in location ? location.range : undefined, label);
}

function nestedHits(path: string, symbol: DocumentSymbol, prefix = ''): Hit[] {
  const name = prefix + symbol.name;
  const children = (symbol.children ?? []).filter(
    (child) => !(HAS_LOCALS.has(kindOf(symbol)) && LOCALS.has(kindOf(child))),
  );
  return [
    {
      path,
      line: symbol.selectionRange.start.line + 1,
      endLine: symbol.range.end.line + 1,
      label: `${kindOf(symbol)} ${name}`,
    },
    ...children.flatMap((child) => nestedHits(path, child, `${name}.`)),
  ];
}

export async function documentSymbols(inquiry: Inquiry): Promise<ToolOutput> {
  const method = 'textDocument/documentSymbol';
  const { path, uri } = await openFile(inquiry);
  const hits = await askAll(inquiry, await serversFor(inquiry, path, method), async (server) => {
    type Answer = (DocumentSymbol | SymbolInformation)[];
    const symbols = await inquiry.session.request<Answer>(server, method, { textDocument: { uri } });
    return (symbols ?? []).flatMap((symbol) =>
      'location' in symbol ? flatHit(symbol) : nestedHits(path, symbol),
    );
  });
  return listHits(inquiry, hits.sort(byPlace), 'symbol', true);
}

export async function workspaceSymbols(inquiry: Inquiry): Promise<ToolOutput> {
  const method = 'workspace/symbol';
  const { input, session } = inquiry;
  const query = input.query || input.symbol;
  if (!query) throw new KiwiError('workspace_symbols needs `query`.');
  const path = input.path ? (await openFile(inquiry)).path : undefined;
  if (!path) await openSamples(inquiry);
  const hits = await askAll(inquiry, await serversFor(inquiry, path, method), (server) =>
    stableAnswer(inquiry, server, async () => {
      const symbols = await session.request<WorkspaceSymbol[]>(server, method, { query });
      return (symbols ?? []).flatMap(flatHit);
    }),
  );
  return listHits(inquiry, hits, 'symbol');
}

/** A server starts, and finds its project, only once a file of its language is open. */
async function openSamples({ projectFiles, session }: Inquiry): Promise<void> {
  const byExtension = new Map<string, string[]>();
  for (const path of projectFiles.filter((each) => !NOT_CODE.test(extname(each)))) {
    const paths = byExtension.get(extname(path)) ?? [];
    byExtension.set(extname(path), paths);
    paths.push(path);
  }
  const commonest = [...byExtension.values()].sort((one, other) => other.length - one.length);
  for (const paths of commonest.slice(0, MAX_SAMPLES)) {
    // One from the middle is more likely to be source than a build script is.
    const sample = paths[paths.length >> 1] ?? '';
    if (await session.read(sample).catch(() => undefined)) await session.open([sample]);
  }
}
