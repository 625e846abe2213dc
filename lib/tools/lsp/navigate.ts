import type {
  CallHierarchyIncomingCall,
  CallHierarchyItem,
  CallHierarchyOutgoingCall,
  Hover,
} from 'vscode-languageserver-protocol';
import { KiwiError } from '../../base/errors.ts';
import { type Locations, locationsOf, type Server } from '../../workspace/language.ts';
import type { ToolOutput } from '../tool.ts';
import { byPlace, type Hit, hitAt, listHits } from './hits.ts';
import { askAll, type Inquiry, openFile, required, serversFor } from './inquiry.ts';
import { findSymbol, lastName, nameAt, rangeOf } from './position.ts';
import { isSettled, openMentions, stableAnswer } from './settle.ts';

const NOUNS = {
  definition: 'definition',
  references: 'reference',
  implementation: 'implementation',
  typeDefinition: 'type definition',
};

/** Asks each server about the input's symbol. `everywhere`: the answer depends on the whole project. */
async function askAtSymbol<T>(
  inquiry: Inquiry,
  { method, everywhere }: { method: string; everywhere: boolean },
  ask: (server: Server, params: object) => Promise<T[]>,
): Promise<T[]> {
  const { path, uri, text } = await openFile(inquiry);
  const { line, character } = inquiry.input;
  const pointed = line && character && !inquiry.input.symbol && nameAt(text, line, character);
  const spot = lastName(findSymbol(text, line, pointed || required(inquiry, 'symbol')));
  return askAll(inquiry, await serversFor(inquiry, path, method), async (server) => {
    const params = { textDocument: { uri }, position: rangeOf(spot, server.encoding).start };
    if (!everywhere) {
      const found = await ask(server, params);
      if (found.length > 0 || isSettled(inquiry, server)) return found;
    } else if (!isSettled(inquiry, server)) {
      await openMentions(inquiry, server, path, spot.text.slice(spot.start, spot.end));
    }
    return stableAnswer(inquiry, server, () => ask(server, params));
  });
}

export async function locations(inquiry: Inquiry, kind: keyof typeof NOUNS): Promise<ToolOutput> {
  const method = `textDocument/${kind}`;
  const everywhere = kind === 'references' || kind === 'implementation';
  const extra = kind === 'references' ? { context: { includeDeclaration: true } } : {};
  const hits = await askAtSymbol(inquiry, { method, everywhere }, async (server, params) => {
    const answer = await inquiry.session.request<Locations>(server, method, { ...params, ...extra });
    return locationsOf(answer)
      .flatMap(({ uri, range }) => hitAt(uri, range))
      .sort(byPlace);
  });
  return listHits(inquiry, hits, NOUNS[kind]);
}

/** A hover shows a symbol's declaration and its comment, wherever it is asked for. */
async function refuseIfDeclaredInDenied(
  { context, session }: Inquiry,
  server: Server,
  params: object,
): Promise<void> {
  if (context.rules.toolsSettings.read.deniedPaths.length === 0) return;
  const method = 'textDocument/definition';
  const servers = await session.servers(undefined, method);
  if (!servers.some(({ id, supports }) => id === server.id && supports)) return;
  const answer = await session.request<Locations>(server, method, params);
  for (const { path } of locationsOf(answer).flatMap(({ uri, range }) => hitAt(uri, range))) {
    if (context.judge({ kind: 'read', path }).decision === 'deny')
      throw new KiwiError('That symbol is declared in a file that toolsSettings.read.deniedPaths covers.');
  }
}

export async function hover(inquiry: Inquiry): Promise<ToolOutput> {
  const method = 'textDocument/hover';
  const parts = await askAtSymbol(inquiry, { method, everywhere: false }, async (server, params) => {
    const answer = await inquiry.session.request<Hover>(server, method, params);
    if (answer) await refuseIfDeclaredInDenied(inquiry, server, params);
    return [answer?.contents ?? []]
      .flat()
      .map((part) => (typeof part === 'string' ? part : part.value).trim())
      .filter(Boolean);
  });
  return { text: [...new Set(parts)].join('\n\n') || 'The server says nothing about that symbol.' };
}

export async function calls(inquiry: Inquiry, direction: 'incoming' | 'outgoing'): Promise<ToolOutput> {
  const { session } = inquiry;
  const method = 'textDocument/prepareCallHierarchy';
  const hits = await askAtSymbol(
    inquiry,
    { method, everywhere: direction === 'incoming' },
    async (server, params) => {
      const found: Hit[] = [];
      for (const item of (await session.request<CallHierarchyItem[]>(server, method, params)) ?? []) {
        type Answer = (CallHierarchyIncomingCall | CallHierarchyOutgoingCall)[];
        const answer = await session.request<Answer>(server, `callHierarchy/${direction}Calls`, { item });
        found.push(...(answer ?? []).flatMap(hitsOfCall));
      }
      return found.sort(byPlace);
    },
  );
  return listHits(inquiry, hits, direction === 'incoming' ? 'call' : 'callee');
}

/** Where a caller makes the call, or where a callee is defined. */
function hitsOfCall(call: CallHierarchyIncomingCall | CallHierarchyOutgoingCall): Hit[] {
  if ('to' in call) return hitAt(call.to.uri, call.to.selectionRange, call.to.name);
  const { from, fromRanges } = call;
  const ranges = fromRanges.length > 0 ? fromRanges : [from.selectionRange];
  // Code at the top level has its file's path for a name.
  return ranges.flatMap((range) =>
    hitAt(from.uri, range, from.name.includes('/') ? undefined : `in ${from.name}`),
  );
}
