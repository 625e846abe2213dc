// The protocol's revision 2026-07-28, which only the SDK's successor speaks. Loaded when a server refuses `initialize`.
import {
  Client,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { version } from '../../package.ts';
import { CAPABILITIES, type Dialect, type Handlers, type Json, LISTS, NO_TIMEOUT } from './dialect.ts';

export function stateless(handlers: Handlers): Dialect {
  const watchers = LISTS.map((list) => [
    list,
    { autoRefresh: false, debounceMs: 0, onChanged: () => handlers.onListChanged(list) },
  ]);
  const client = new Client(
    { name: 'kiwi', version },
    {
      capabilities: CAPABILITIES,
      versionNegotiation: { mode: { pin: '2026-07-28' } },
      listChanged: Object.fromEntries(watchers),
      // By default it writes to the console, which may be the protocol or the screen.
      logger: {},
    },
  );
  client.setRequestHandler('roots/list', handlers.roots);
  client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
    handlers.elicit(params, mcpReq.signal),
  );
  return {
    connect(over) {
      if (!('url' in over)) return client.connect(over as Transport, NO_TIMEOUT);
      const options = { requestInit: { headers: over.headers }, fetch: over.fetch };
      return client.connect(new StreamableHTTPClientTransport(new URL(over.url), options), NO_TIMEOUT);
    },
    offers: (list) => Boolean(client.getServerCapabilities()?.[list]),
    instructions: () => client.getInstructions(),
    request(method, params, given) {
      const options = { ...given, ...NO_TIMEOUT };
      // These two work together to copy into headers the arguments that a tool's schema marks.
      if (method === 'tools/list') return client.listTools(undefined, { ...options, cacheMode: 'refresh' });
      if (method === 'tools/call') return client.callTool(params as { name: string }, options);
      return client.request({ method: method as 'prompts/list', params }, options) as Promise<Json>;
    },
    faultOf(error) {
      if (error instanceof ProtocolError) return { code: error.code, data: error.data };
      return error instanceof SdkHttpError ? { status: error.status } : {};
    },
    close: () => client.close(),
  };
}
