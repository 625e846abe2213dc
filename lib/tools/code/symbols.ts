import { oneLine } from '../../base/text/clip.ts';
import type { ToolContext, ToolOutput } from '../tool.ts';
import { astGrep, type Request } from './ast-grep.ts';
import { type Hit, listHits } from './hits.ts';
import type { CodeInput } from './index.ts';
import { sourceBatches } from './sources.ts';

const MAX_SYMBOLS = 300;

/** ast-grep brings outline rules for the other languages. */
const LUA_RULES = `
id: lua-function
language: Lua
role: item
symbolType: function
name: $NAME
rule: {kind: function_declaration, has: {field: name, pattern: $NAME}}
---
id: lua-assigned-function
language: Lua
role: item
symbolType: function
name: $NAME
rule:
  kind: assignment_statement
  all:
    - has: {kind: variable_list, pattern: $NAME}
    - has: {kind: expression_list, has: {kind: function_definition}}
`;

interface Item {
  name: string;
  symbolType: string;
  signature: string;
  range: { start: { line: number }; end: { line: number } };
  members?: Item[];
}

/** Each file's in order, a member after what holds it. It stops soon after `limit`. */
export async function findSymbols(
  input: CodeInput,
  context: ToolContext,
  limit: number,
): Promise<Required<Hit>[]> {
  const query = input.query?.toLowerCase() ?? '';
  const found: Required<Hit>[] = [];
  const request: Request<{ items: Item[] }> = {
    command: () => ['outline', '--items=structure', '--view=expanded', '--outline-rules=lua.yml'],
    files: { 'lua.yml': LUA_RULES },
    signal: context.signal,
    take({ items }, { path }) {
      const add = ({ name, symbolType, signature, range }: Item, owner = ''): void => {
        if (!(/[.]/.test(query) ? owner + name : name).toLowerCase().includes(query)) return;
        found.push({
          path,
          line: range.start.line + 1,
          endLine: range.end.line + 1,
          text: `${symbolType} ${owner}${name}: ${oneLine(signature, 160)}`,
        });
      };
      for (const item of items) {
        add(item);
        for (const member of item.members ?? []) add(member, `${item.name}.`);
      }
      return found.length <= limit;
    },
  };
  // Parsing is the cost, and a file that does not hold the name cannot declare it. ASCII reads alike in any encoding.
  const [word] = (query.match(/\w+/g) ?? []).sort((a, b) => b.length - a.length);
  for await (const sources of sourceBatches(input, context, word)) {
    await astGrep(sources, request);
    if (found.length > limit) break;
  }
  return found;
}

export async function listSymbols(input: CodeInput, context: ToolContext): Promise<ToolOutput> {
  const found = await findSymbols(input, context, MAX_SYMBOLS);
  if (found.length === 0) return { text: 'No symbols found.', summary: 'no symbols' };
  return listHits(found, context.dirs, {
    limit: MAX_SYMBOLS,
    noun: ['symbol', 'symbols'],
    field: 'query',
    asOutline: true,
  });
}
