// Kiwi's tools for an outside agent: an MCP server on loopback, which only the holder of its token can use.
import { randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { McpServer, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { isRecord } from '../config/json-file.ts';
import { LENT_SERVER } from '../config/outside-agents.ts';
import { type ToolHost, toolServer } from '../next-door/tools.ts';

export interface LentTools {
  entry: McpServer;
  close(): void;
}

export async function lendTools(host: ToolHost): Promise<LentTools> {
  const authorization = Buffer.from(`Bearer ${randomUUID()}`);
  const transports = new Map<unknown, StreamableHTTPServerTransport>();
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const given = Buffer.from(request.headers.authorization ?? '');
    if (given.length !== authorization.length || !timingSafeEqual(given, authorization))
      return void response.writeHead(403).end();
    const known = transports.get(request.headers['mcp-session-id']);
    const transport: StreamableHTTPServerTransport =
      known ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void transports.set(id, transport),
      });
    if (!known) await toolServer(host).connect(transport);
    await transport.handleRequest(request, response);
  };
  const server = createServer((request, response) =>
    serve(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    entry: {
      type: 'http',
      name: LENT_SERVER,
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
      headers: [{ name: 'Authorization', value: String(authorization) }],
    },
    close() {
      for (const transport of transports.values()) void transport.close();
      server.close().closeAllConnections();
    },
  };
}

/** The MCP server and tool of a call, in each agent's own way of saying so. */
export function mcpToolOf(call: ToolCallUpdate): { server: string; tool: string } | undefined {
  const input = isRecord(call.rawInput) ? call.rawInput : {};
  // Codex. Another agent's model chooses the input, and could make a command look like this.
  if (call._meta?.is_mcp_tool_call) return { server: String(input.server), tool: String(input.tool) };
  if (call.kind !== 'other') return undefined;
  // Claude Code, Gemini CLI and opencode.
  const found =
    /^mcp__(?<server>.+?)__(?<tool>.+)$/.exec(call.name ?? '') ??
    /^mcp_(?<server>[^_]+)_(?<tool>.+?)__/.exec(call.toolCallId) ??
    new RegExp(`^(?<server>${LENT_SERVER})_(?<tool>\\w+)$`).exec(call.title ?? '');
  return found?.groups as { server: string; tool: string } | undefined;
}

/** Such a call is shown and judged when it reaches Kiwi's server. */
export const isLent = (call: ToolCallUpdate): boolean => mcpToolOf(call)?.server === LENT_SERVER;
