// An MCP server that speaks only revision 2026-07-28, built on the SDK's successor. Run by itself, it serves stdio.
import { inputRequired, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

export function buildStateless() {
  const server = new Server(
    { name: 'stateless', version: '1' },
    { capabilities: { tools: {}, prompts: {} }, instructions: 'Greet politely.' },
  );
  const region = { type: 'string', 'x-mcp-header': 'Region' };
  server.setRequestHandler('tools/list', () => ({
    tools: [{ name: 'greet', inputSchema: { type: 'object', properties: { region } } }],
  }));
  server.setRequestHandler('prompts/list', () => ({ prompts: [{ name: 'hello' }] }));
  server.setRequestHandler('tools/call', (_request, { mcpReq }) => {
    const { who, where } = mcpReq.inputResponses ?? {};
    if (who)
      return { content: [{ type: 'text', text: `Hello ${who.content?.name} in ${where.roots[0].uri}` }] };
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
    return inputRequired({
      inputRequests: {
        who: inputRequired.elicit({ message: 'Who?', requestedSchema }),
        where: inputRequired.listRoots(),
      },
    });
  });
  return server;
}

if (process.argv[1] === import.meta.filename) serveStdio(buildStateless, { legacy: 'reject' });
