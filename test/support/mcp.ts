import { randomUUID } from 'node:crypto';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { Trust } from '../../lib/config/trust.ts';
import { McpServers } from '../../lib/mcp/servers.ts';
import { buildServer } from './mcp-tools.js';
import { repository, type Scratch, writeFiles } from './scratch.ts';

/** An mcp.json entry for the test server, with the flags of mcp-stdio.js. */
export const localServer = (...flags: string[]) => ({
  command: process.execPath,
  args: [join(repository, 'test/support/mcp-stdio.js'), ...flags],
});

/** An entry for a test server that lists these tools. */
export function serverWith(box: Scratch, tools: unknown[]) {
  const file = `${randomUUID()}.json`;
  writeFiles(box.root, { [file]: JSON.stringify(tools) });
  return localServer('--tools', join(box.root, file));
}

export const referenceServer = (name: 'everything' | 'filesystem', ...args: string[]) => ({
  command: process.execPath,
  args: [join(repository, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

/** The test server on loopback. It wants `Authorization: Bearer open-sesame`. */
export async function remoteServer(type: 'http' | 'sse', options = {}) {
  const sessions = new Map<unknown, SSEServerTransport | StreamableHTTPServerTransport>();
  const requests: { method?: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ method: request.method, headers: request.headers });
    if (request.headers.authorization !== 'Bearer open-sesame') return response.writeHead(401).end();
    const id = request.headers['mcp-session-id'] ?? request.url?.split('sessionId=')[1];
    const known = sessions.get(id);
    if (known instanceof SSEServerTransport) return known.handlePostMessage(request, response);
    if (known) return known.handleRequest(request, response);
    if (id || request.method !== (type === 'sse' ? 'GET' : 'POST')) return response.writeHead(404).end();
    const sessionId = randomUUID();
    const transport =
      type === 'sse'
        ? new SSEServerTransport('/messages', response)
        : new StreamableHTTPServerTransport({ sessionIdGenerator: () => sessionId });
    sessions.set(transport.sessionId ?? sessionId, transport);
    await buildServer(options).connect(transport);
    if (transport instanceof StreamableHTTPServerTransport) await transport.handleRequest(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  return {
    entry: { url, type, headers: { Authorization: 'Bearer open-sesame' } },
    requests,
    forgetSessions: () => sessions.clear(),
    stop,
  };
}

/** Kiwi's own client side, started on this mcp.json. */
export function startServers(box: Scratch, file: unknown, agentServers = {}) {
  box.configure(file, 'mcp.json');
  const news: string[] = [];
  const warnings: string[] = [];
  const trust = new Trust(box.dirs);
  const mcp = new McpServers(box.dirs, trust, {
    onNews: (text) => news.push(text),
    onWarning: (text) => warnings.push(text),
  });
  onTestFinished(() => mcp.close());
  mcp.start({ path: 'agent.json', mcpServers: agentServers });
  return {
    mcp,
    trust,
    news,
    warnings,
    settled: (...names: string[]) => mcp.ready(names.length ? names : ['*'], 100_000),
    /** The first text of the result. */
    async call(server: string, tool: string, input = {}, options = {}) {
      const defaults = { signal: new AbortController().signal, onProgress() {} };
      const { content } = await mcp.get(server).call(tool, input, { ...defaults, ...options });
      return (content as { text: string }[])[0].text;
    },
  };
}
