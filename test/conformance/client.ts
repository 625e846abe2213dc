// The client that the conformance suite runs: Kiwi's own MCP code, and a user who says yes to everything.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Trust } from '../../lib/config/trust.ts';
import { Requests } from '../../lib/core/requests.ts';
import { logIn } from '../../lib/mcp/login/log-in.ts';
import { McpServers } from '../../lib/mcp/servers.ts';

/** After this many the user gives up, as Kiwi itself never starts a login. */
const MAX_LOGINS = 3;

const home = mkdtempSync(join(tmpdir(), 'kiwi-conformance-'));
Object.assign(process.env, { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_STATE_HOME: home });
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const oauth = {
  clientId: given.client_id,
  clientSecret: given.client_secret,
  privateKey: given.private_key_pem,
  algorithm: given.signing_algorithm,
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
  ...(process.env.MCP_CONFORMANCE_SCENARIO?.includes('client-credentials') && {
    grantType: 'client_credentials',
  }),
};

const ask: Requests = new Requests(true, (event) => {
  if (event.type === 'request' && event.request.kind === 'pick')
    setImmediate(() => ask.answer(event.request.id, { choice: 'yes', picked: [0] }));
});
const dirs = { cwd: home, project: home };
const say = console.error;
const mcp = new McpServers(dirs, new Trust(dirs), {
  onNews: say,
  onWarning: say,
  respondent: () => ({ ask, say }),
});
mcp.start({ path: home, mcpServers: { suite: { url: process.argv.at(-1), oauth } } });
const server = mcp.get('suite');
const { signal } = new AbortController();

async function useTools(): Promise<void> {
  await server.whenReady(signal);
  for (const { name } of server.tools)
    await server.call(name, name === 'add_numbers' ? { a: 2, b: 3 } : {}, { signal });
}

try {
  for (let logins = 0; ; logins++) {
    const failure = await useTools().catch((error) => error);
    if (!failure) break;
    if (!server.authorizer?.challenge || logins === MAX_LOGINS) throw failure;
    await logIn(server.authorizer, { ask, signal, visit: async (page) => void (await fetch(page)) });
    mcp.restart('suite');
  }
} catch (error) {
  // Some scenarios pass only if the client refuses. The suite's own checks decide.
  console.error(error);
} finally {
  await mcp.close();
  rmSync(home, { recursive: true });
}
