import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { buildServer } from './mcp-tools.js';

/** The test server on loopback, behind the SDK's own authorization server. Each refresh token works once. */
export async function oauthServer() {
  const app = createMcpExpressApp();
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const state = {
    url: `${origin}/mcp`,
    clients: new Map(),
    accessTokens: new Set<string>(),
    refreshTokens: new Set<string>(),
    refreshes: 0,
    /** The paths that were sent the header X-Team. */
    sawHeader: new Set<string>(),
  };
  const challenges = new Map<string, string>();
  const issue = () => {
    const tokens = { token_type: 'Bearer', access_token: randomUUID(), refresh_token: randomUUID() };
    state.accessTokens.add(tokens.access_token);
    state.refreshTokens.add(tokens.refresh_token);
    return tokens;
  };
  const provider = {
    clientsStore: {
      getClient: (id) => state.clients.get(id),
      registerClient: (client) => state.clients.set(client.client_id, client).get(client.client_id),
    },
    async authorize(_client, params, response) {
      const code = randomUUID();
      challenges.set(code, params.codeChallenge);
      response.redirect(`${params.redirectUri}?${new URLSearchParams({ code, state: params.state })}`);
    },
    challengeForAuthorizationCode: async (_client, code) => challenges.get(code),
    exchangeAuthorizationCode: async () => issue(),
    async exchangeRefreshToken(_client, token) {
      if (!state.refreshTokens.delete(token)) throw new InvalidGrantError('spent');
      state.refreshes++;
      return issue();
    },
    async verifyAccessToken(token) {
      if (!state.accessTokens.has(token)) throw new InvalidTokenError('expired');
      return { token, clientId: '', scopes: [], expiresAt: Date.now() };
    },
  };
  app.use((request, _response, next) => {
    if (request.headers['x-team']) state.sawHeader.add(request.path);
    next();
  });
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(origin), resourceServerUrl: new URL(state.url) }));
  app.post('/mcp', requireBearerAuth({ verifier: provider }), async (request, response) => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await buildServer().connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.get('/mcp', (_request, response) => response.status(405).end());
  return state;
}
