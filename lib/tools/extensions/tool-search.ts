import * as z from 'zod/mini';
import { unlessAborted } from '../../base/abort.ts';
import { KiwiError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { wrapLongLines } from '../../base/text/runs.ts';
import { briefingsOnDemand } from '../../mcp/briefings.ts';
import type { McpServers } from '../../mcp/servers.ts';
import { defineTool, namesOf, type Tool, type ToolContext, type ToolOutput } from '../tool.ts';
import { idOf, showDefinition } from './definition.ts';
import { findMcpTool, mcpTools } from './mcp-tools.ts';

const CONNECTING_WAIT_MS = 5000;
const MAX_RESULTS = 20;
/** Under the limit of a result, which would cut a schema short. */
const RESULT_LENGTH = 25_000;

function unavailable(mcp: McpServers): string[] {
  const notes = mcp.all.flatMap(({ name, state, problem }) => {
    if (state === 'connecting') return `The MCP server ${name} is still connecting; search again shortly.`;
    return state === 'failed' ? `The MCP server ${name} is not running: ${problem}.` : [];
  });
  return notes.slice(0, 10);
}

async function byId(id: string, context: ToolContext): Promise<Tool | undefined> {
  const builtIn = context.deferredTools().find((tool) => tool.name === id || tool.aliases?.includes(id));
  if (builtIn) return builtIn;
  const tool = await findMcpTool(context.mcp, id, context.signal, context.rules);
  if (tool && !context.isOn(namesOf(tool))) throw new KiwiError(`${id} is switched off.`);
  return tool;
}

async function byWords(
  query: string,
  { mcp, rules, signal, deferredTools, isOn }: ToolContext,
): Promise<{ found: Tool[]; fits: boolean }> {
  const [{ rankTools }] = await Promise.all([
    import('./rank-tools.ts'),
    unlessAborted(mcp.ready(['*'], CONNECTING_WAIT_MS), signal),
  ]);
  const served = mcpTools(mcp, rules).filter((tool) => isOn(namesOf(tool)));
  return rankTools([...deferredTools(), ...served], query);
}

function present(found: Tool[], limit: number, notes: string[], mcp: McpServers): ToolOutput {
  const shown: string[] = [];
  for (const text of found.slice(0, limit).map(showDefinition)) {
    if (shown.length && shown.join('').length + text.length > RESULT_LENGTH) break;
    shown.push(text);
  }
  const others = found.slice(shown.length, shown.length + 15).map(idOf);
  const footer = [...(others.length ? [`Weaker matches, by tool_id: ${others.join(', ')}`] : []), ...notes];
  const briefings = briefingsOnDemand(mcp, found.slice(0, shown.length).flatMap(namesOf));
  return {
    text: [...shown, ...briefings.map((text) => wrapLongLines(text)), footer.join('\n')].join('\n\n').trim(),
    summary: shown.length === 1 && found[0] ? idOf(found[0]) : count(shown.length, 'tool'),
  };
}

export const toolSearch = defineTool({
  name: 'tool_search',
  description:
    'Get definitions of MCP and other unsent tools for use_tool, by tool_id (server::tool) or a query in plain words.',
  schema: z.object({
    tool_id: z.optional(z.string()),
    query: z.optional(z.string()),
    max_results: z.optional(z.int().check(z.gte(1))),
  }),
  resultLimit: 80_000,
  schedule: () => 'parallel',
  title: ({ tool_id, query }) => `Find a tool: ${oneLine(tool_id || query || '')}`,
  effects: () => [],
  async run({ tool_id, query, max_results = 5 }, context) {
    const wanted = oneLine(query?.trim() || tool_id || '', 500);
    if (!wanted) throw new KiwiError('Give a tool_id, or a query that says what the tool should do.');
    const exact = tool_id && (await byId(tool_id.trim(), context));
    if (exact) return present([exact], 1, [], context.mcp);
    const { found, fits } = await byWords(wanted, context);
    const notes = unavailable(context.mcp);
    // Some models fill in every key, and so invent an id beside their query.
    if (tool_id && !query?.trim()) {
      const near = found.length ? ` The nearest: ${found.slice(0, 10).map(idOf).join(', ')}.` : '';
      const miss = `No unsent tool has the id "${oneLine(tool_id)}". Call a tool whose definition you have directly.${near}`;
      return { text: [miss, ...notes].join('\n'), isError: true };
    }
    if (!fits) {
      const near = found.length
        ? ` These share only a word with it: ${found.slice(0, 5).map(idOf).join(', ')}.`
        : '';
      const miss = `No tool matches.${near} Try other words or a server's name, or use the tools that you have.`;
      return { text: [miss, ...notes].join('\n'), summary: 'no tool' };
    }
    return present(found, Math.min(max_results, MAX_RESULTS), notes, context.mcp);
  },
});
