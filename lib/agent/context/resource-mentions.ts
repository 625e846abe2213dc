// An MCP server's resources, as the mentions @server:uri.
import * as z from 'zod/mini';
import { unlessAborted } from '../../base/abort.ts';
import { oneLine } from '../../base/text/clip.ts';
import { typedName } from '../../mcp/names.ts';
import type { McpServers } from '../../mcp/servers.ts';
import { outputOf } from '../../tools/extensions/mcp-result.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Attachment } from './editor-mentions.ts';

const LISTING_WAIT_MS = 2000;

export function resourceAttachment(server: string, uri: string): Attachment {
  const title = `Resource ${oneLine(`${server}:${uri}`, 120)}`;
  const tool: Tool = {
    name: 'mention',
    description: title,
    schema: z.object({}),
    resultLimit: 100_000,
    title: () => title,
    effects: () => [],
    async run(_input, { mcp, signal }) {
      const { contents } = await mcp
        .get(server)
        .request(`Reading ${uri}`, 'resources/read', { uri }, { signal });
      const content = [contents ?? []].flat().map((resource) => ({ type: 'resource', resource }));
      return outputOf({ content }, (text) => text);
    },
  };
  return { tool, input: {} };
}

/** For what follows the `@`: a server's name, and after the colon its resources. */
export async function completeResource(
  mcp: McpServers,
  typed: string,
): Promise<{ text: string; detail: string }[]> {
  const servers = mcp.all.filter(({ hasResources }) => hasResources);
  const server = servers.find(({ name }) => typed.startsWith(`${typedName(name)}:`));
  if (!server)
    return servers
      .map(({ name }) => ({ text: `@${typedName(name)}:`, detail: 'resources of an MCP server' }))
      .filter(({ text }) => text.startsWith(`@${typed}`));
  const prefix = `${typedName(server.name)}:`;
  const wanted = typed.slice(prefix.length).toLowerCase();
  const resources = await unlessAborted(server.resources(), AbortSignal.timeout(LISTING_WAIT_MS));
  return resources
    .filter(({ uri, description }) => `${uri} ${description}`.toLowerCase().includes(wanted))
    .map(({ uri, description }) => ({
      text: /\s/.test(uri) ? `@"${prefix}${uri}"` : `@${prefix}${uri}`,
      detail: description,
    }));
}
