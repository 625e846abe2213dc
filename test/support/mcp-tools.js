// An MCP server built on the SDK, for tests. The same one is served over stdio, HTTP and SSE.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const PAGE = 40;
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const ownTools = ['args', 'reply', 'wait', 'seen', 'grow', 'die', 'throw', 'env'].map((name) => ({
  name,
  description: `The ${name} tool`,
  inputSchema: { type: 'object', properties: { token: { type: 'string' }, q: { type: 'string' } } },
  annotations: { readOnlyHint: name === 'seen' },
}));

/** `tools` replaces the usual list; any tool that it does not know answers with its name and arguments. */
export function buildServer({ tools = [...ownTools], die = () => {}, instructions } = {}) {
  const server = new Server(
    { name: 'test', version: '1' },
    { capabilities: { tools: { listChanged: true } }, instructions },
  );
  const seen = [];
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const start = Number(params?.cursor ?? 0);
    const nextCursor = start + PAGE < tools.length ? String(start + PAGE) : undefined;
    return { tools: tools.slice(start, start + PAGE), nextCursor };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const { name, arguments: input, _meta } = params;
    if (input?.elicit)
      return text(
        JSON.stringify(await server.elicitInput(input.elicit, { relatedRequestId: extra.requestId })),
      );
    if (name === 'reply') return input.result;
    if (name === 'seen') return text(seen.join());
    if (name === 'env') return text(JSON.stringify({ ...process.env, pid: process.pid }));
    if (name === 'throw') throw new Error(`bad arguments ${JSON.stringify(input)}`);
    if (name === 'grow') {
      tools.splice(0, 1, { name: 'grown', inputSchema: { type: 'object' } });
      await server.sendToolListChanged();
    }
    if (name === 'wait' || name === 'die') {
      extra.signal.addEventListener('abort', () => seen.push('cancelled'));
      const progress = { progressToken: _meta.progressToken, progress: 1, total: 4, message: 'working' };
      await extra.sendNotification({ method: 'notifications/progress', params: progress });
      if (name === 'die') die();
      await new Promise(() => {});
    }
    return text(`${name} ${JSON.stringify(input)}`);
  });
  return server;
}
