import { displayPath } from '../../place.ts';
import { count, oneLine } from '../../text/clip.ts';
import type { ToolContext, ToolOutput } from '../tool.ts';
import { astGrep } from './ast-grep.ts';
import type { CodeInput } from './index.ts';
import { findSources } from './sources.ts';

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
  range: { start: { line: number } };
  members?: Item[];
}

export async function listSymbols(input: CodeInput, context: ToolContext): Promise<ToolOutput> {
  const query = input.query?.toLowerCase() ?? '';
  const found: { path: string; line: number; text: string }[] = [];
  await astGrep<{ items: Item[] }>(await findSources(input, context), {
    command: () => ['outline', '--items=structure', '--view=expanded', '--outline-rules=lua.yml'],
    files: { 'lua.yml': LUA_RULES },
    signal: context.signal,
    take({ items }, { path }) {
      const add = ({ name, symbolType, signature, range }: Item, owner = ''): void => {
        if (!(/[.]/.test(query) ? owner + name : name).toLowerCase().includes(query)) return;
        found.push({
          path,
          line: range.start.line + 1,
          text: `${symbolType} ${owner}${name}: ${oneLine(signature, 160)}`,
        });
      };
      for (const item of items) {
        add(item);
        for (const member of item.members ?? []) add(member, `${item.name}.`);
      }
      return found.length <= MAX_SYMBOLS;
    },
  });
  if (found.length === 0) return { text: 'No symbols found.', summary: 'no symbols' };
  const rows = found
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .slice(0, MAX_SYMBOLS)
    .map(({ path, line, text }) => `${displayPath(context.place, path)}:${line}: ${text}`);
  const summary = count(rows.length, 'symbol');
  if (found.length <= MAX_SYMBOLS) return { text: rows.join('\n'), summary };
  return {
    text: `${rows.join('\n')}\n[Cut at ${summary}. Narrow the query or path.]`,
    summary: `over ${summary}`,
  };
}
