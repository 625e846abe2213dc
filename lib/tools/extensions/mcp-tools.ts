import * as z from 'zod/mini';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Rules } from '../../config/settings-schema.ts';
import type { ListedTool } from '../../mcp/listing.ts';
import { mayBelongTo, spellingsOf } from '../../mcp/names.ts';
import { withLegalKeys, withoutProperties } from '../../mcp/schema.ts';
import type { McpServer } from '../../mcp/server.ts';
import type { McpServers } from '../../mcp/servers.ts';
import { Variables } from '../../mcp/variables.ts';
import type { Tool, ToolContext, ToolOutput } from '../tool.ts';
import { outputOf } from './mcp-result.ts';

type Input = Record<string, unknown>;

const anyInput = z.record(z.string(), z.unknown());

function fixedArguments(server: McpServer, tool: ListedTool, rules: Rules | undefined): Input {
  return rules?.toolsSettings[`@${server.name}/${tool.name}`] ?? {};
}

async function call(
  server: McpServer,
  tool: ListedTool,
  input: Input,
  context: ToolContext,
): Promise<ToolOutput> {
  const variables = new Variables();
  let fixed: Input;
  try {
    fixed = variables.expand(fixedArguments(server, tool, context.rules));
  } catch (error) {
    throw new KiwiError(`toolsSettings["@${server.name}/${tool.name}"] cannot be used: ${messageOf(error)}.`);
  }
  try {
    const result = await server.call(
      tool.name,
      { ...input, ...fixed },
      {
        signal: context.signal,
        onProgress({ progress, total, message }) {
          const amount = total ? `${progress}/${total}` : `${progress}`;
          context.report(oneLine(variables.hide(message ? `${amount} ${message}` : amount), 60));
        },
      },
    );
    // An error tends to quote its arguments. A result needs its folder or owner names to make sense.
    return outputOf(result, (text) => variables.hide(text, result.isError ? 'all' : 'secrets'));
  } catch (error) {
    throw error instanceof KiwiError ? new KiwiError(variables.hide(error.message)) : error;
  }
}

function toolOf(server: McpServer, tool: ListedTool, rules: Rules | undefined): Tool<Input> {
  const [name, ...aliases] = spellingsOf(server.name, tool.name);
  const fixed = Object.keys(fixedArguments(server, tool, rules));
  const { schema, restore } = withLegalKeys(withoutProperties(tool.schema, fixed));
  return {
    name,
    aliases,
    groups: [`@${server.name}`],
    description: tool.description,
    schema: anyInput,
    jsonSchema: schema,
    deferred: true,
    schedule: () => (tool.readOnly ? 'parallel' : 'serial'),
    title: (input) =>
      oneLine(`${name} ${Object.values(input).find((value) => typeof value === 'string') ?? ''}`),
    effects: () => [{ kind: 'mcp', server: server.name, tool: tool.name, readOnly: tool.readOnly }],
    // Fixed arguments are shown as the user wrote them, with their variables' names.
    preview: async (input, context) => ({
      body: JSON.stringify({ ...restore(input), ...fixedArguments(server, tool, context.rules) }, null, 2),
      language: 'json',
    }),
    run: (input, context) => call(server, tool, restore(input), context),
  };
}

/**
 * The tools of connected servers. `name` is `@server/tool`; `aliases` are `server::tool` and a unique name that
 * providers accept; `groups` is `@server`. The arguments that `rules` fix are left out of each schema.
 */
export function mcpTools(mcp: McpServers, rules?: Rules): Tool[] {
  return mcp.all.flatMap((server) => server.tools.map((tool) => toolOf(server, tool, rules)));
}

/** By any name or alias. Waits only for the server that the name belongs to; a KiwiError says why that is down. */
export async function findMcpTool(
  mcp: McpServers,
  name: string,
  signal: AbortSignal,
  rules?: Rules,
): Promise<Tool | undefined> {
  const owners = mcp.all.filter((server) => mayBelongTo(server.name, name));
  const find = (): Tool | undefined => {
    for (const server of owners) {
      const isMeant = (tool: string): boolean => spellingsOf(server.name, tool).includes(name);
      const [, key] = [...server.withheld].find(([tool]) => isMeant(tool)) ?? [];
      if (key) throw new KiwiError(`${name} is switched off by "${key}" in its server's entry.`);
      const tool = server.tools.find((listed) => isMeant(listed.name));
      if (tool) return toolOf(server, tool, rules);
    }
    return undefined;
  };
  for (const server of owners) if (!find()) await server.whenReady(signal);
  return find();
}
