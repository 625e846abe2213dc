// The protocol's revisions up to 2025-11-25, which begin with `initialize`.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ElicitRequestSchema,
  ListRootsRequestSchema,
  McpError,
  ResultSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.ts';
import { CAPABILITIES, type Dialect, type Handlers, LISTS, NO_TIMEOUT } from './dialect.ts';

const GOODBYE_TIMEOUT_MS = 300;

export function withHandshake(handlers: Handlers): Dialect {
  const client = new Client({ name: 'kiwi', version }, { capabilities: CAPABILITIES });
  client.setRequestHandler(ListRootsRequestSchema, handlers.roots);
  client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => handlers.elicit(params, signal));
  client.fallbackNotificationHandler = async ({ method }) => {
    const list = LISTS.find((name) => method === `notifications/${name}/list_changed`);
    if (list) handlers.onListChanged(list);
  };
  return {
    async connect(over) {
      if (!('url' in over)) return client.connect(over, NO_TIMEOUT);
      const Remote = over.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
      const options = { requestInit: { headers: over.headers }, fetch: over.fetch };
      await client.connect(new Remote(new URL(over.url), options), NO_TIMEOUT);
      // An SSE stream would reopen by itself, but as a session that was never initialised.
      client.onerror = (error) => handlers.onStreamError(error instanceof SseError);
    },
    offers: (list) => Boolean(client.getServerCapabilities()?.[list]),
    instructions: () => client.getInstructions(),
    // Unchecked, as the SDK would refuse a whole page over one odd tool.
    request: (method, params, options) =>
      client.request({ method, params }, ResultSchema, { ...options, ...NO_TIMEOUT }),
    faultOf(error) {
      if (error instanceof McpError) return { code: error.code, data: error.data };
      if (!(error instanceof StreamableHTTPError || error instanceof SseError)) return {};
      return { status: error.code, expired: error.code === 404 && Boolean(client.transport?.sessionId) };
    },
    async close(politely) {
      const { transport } = client;
      if (politely && transport instanceof StreamableHTTPClientTransport) {
        const giveUp = setTimeout(() => void transport.close(), GOODBYE_TIMEOUT_MS);
        // A server that misses the goodbye only keeps the session until its own deadline.
        await transport.terminateSession().catch(() => {});
        clearTimeout(giveUp);
      }
      await client.close();
    },
  };
}
