import type { McpServers } from '../../extensions/mcp.ts';
import type { Tool } from '../tool.ts';

/**
 * The tools of connected servers. `name` is `@server/tool`; `aliases` are `server::tool` and a unique name that
 * providers accept; `groups` is `@server`.
 */
export declare function mcpTools(mcp: McpServers): Tool[];

/** By any name or alias. Waits only for the server that the name belongs to; a KiwiError says why that is down. */
export declare function findMcpTool(
  mcp: McpServers,
  name: string,
  signal: AbortSignal,
): Promise<Tool | undefined>;
