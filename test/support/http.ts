import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** An HTTP server on loopback for one test. `count` is 1 for its first request. */
export async function startHttp(
  handle: (request: Received, response: ServerResponse, count: number) => unknown,
) {
  const received: Received[] = [];
  const server = createServer({ noDelay: true }, async (request, response) => {
    const { method = '', url = '', headers } = request;
    const whole = { method, url, headers, body: await text(request).catch(() => '') };
    await handle(whole, response, received.push(whole));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  return { server, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, received };
}

export const sendJson = (response: ServerResponse, body: unknown, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

export const sendHtml = (response: ServerResponse, body: string, status = 200) =>
  response.writeHead(status, { 'content-type': 'text/html' }).end(body);

/** Sets environment variables until the test ends. */
export function useEnvironment(variables: Record<string, string>) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  onTestFinished(() => {
    for (const name of Object.keys(variables))
      if (name in before) process.env[name] = before[name];
      else delete process.env[name];
  });
}
