// The door to all that needs the SDK, which is loaded when the first server connects.
import type { ProjectDirs } from '../../base/project-dirs.ts';
import type { ServerConfig } from '../entry.ts';
import { type ClientListener, McpClient, RequestFailed } from './client.ts';
import type { Dialect, Handlers } from './dialect.ts';
import { type Fetch, remoteFetch } from './remote.ts';
import { withHandshake } from './with-handshake.ts';

export { Authorizer } from '../login/authorizer.ts';

interface Connecting {
  dirs: ProjectDirs;
  fetch?: Fetch;
  timeoutMs: number;
  listener: ClientListener;
  /** Gets each client before it connects, so that it can be closed meanwhile. */
  adopt(client: McpClient): void;
}

/**
 * Tries `initialize` first, which nearly every server speaks. Asking for the revision first would cost each of
 * them a round trip, and some exit when they are sent a method that they do not know.
 */
export async function connectEither(config: ServerConfig, options: Connecting): Promise<McpClient> {
  const { dirs, fetch = remoteFetch, timeoutMs } = options;
  const connect = async (speak: (handlers: Handlers) => Dialect): Promise<McpClient> => {
    const client = new McpClient(speak, dirs, options.listener);
    options.adopt(client);
    await client.connect(config, fetch, timeoutMs).catch(async (error) => {
      await client.close();
      throw error;
    });
    return client;
  };
  try {
    return await connect(withHandshake);
  } catch (error) {
    const refused =
      error instanceof RequestFailed && (error.fault.code !== undefined || error.fault.status === 400);
    if (!refused || config.type === 'sse') throw error;
    const { stateless } = await import('./stateless.ts');
    // The first refusal says more: a server that speaks neither lists there what it does speak.
    return connect(stateless).catch(() => Promise.reject(error));
  }
}
