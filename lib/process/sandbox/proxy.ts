// The one way out of the sandbox's network: an HTTP proxy that asks about each host.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import ipaddr from 'ipaddr.js';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { coversHost, type Endpoint, endpointOf } from '../../base/http/hosts.ts';
import { proxyFor } from '../../base/http/http.ts';
import { LOOPBACK, splice } from './ports.ts';

export interface Gatekeeper {
  /** Rejects with why not. */
  permit(endpoint: Endpoint, client: Socket): Promise<void>;
  /** Whether a rule spells out both host and port. */
  isNamed(endpoint: Endpoint): boolean;
}

const unbracketed = (host: string): string => host.replace(/^\[|\]$/g, '');

/** The user's own proxy for `url`, which the sandbox's then goes through. */
function upstreamFor(url: URL): URL | undefined {
  const endpoint = endpointOf(url);
  const direct = (process.env.no_proxy || process.env.NO_PROXY || '')
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ''))
    .some((name) => coversHost(name, endpoint) || coversHost(`*.${name}`, endpoint));
  const proxy = direct ? '' : proxyFor(url);
  return proxy ? new URL(proxy) : undefined;
}

function credentials({ username, password }: URL): Record<string, string> {
  const pair = decodeURIComponent(`${username}:${password}`);
  return username ? { 'proxy-authorization': `Basic ${Buffer.from(pair).toString('base64')}` } : {};
}

function dialUpstream(proxy: URL): Socket {
  const address = { host: unbracketed(proxy.hostname), port: endpointOf(proxy).port };
  return proxy.protocol === 'https:' ? connectTls(address) : connect(address);
}

/** Whoever owns an allowed name could point it at this machine, or at a cloud's metadata service. */
export function checkAddresses({ host, port }: Endpoint, addresses: string[]): void {
  const local = addresses.find((each) =>
    /^(loopback|linkLocal|unspecified)$/.test(ipaddr.process(each).range()),
  );
  if (local)
    throw new KiwiError(
      `${host} leads to the local address ${local}. To allow that, put ${host}:${port} in network.allowedHosts.`,
    );
}

async function dial(endpoint: Endpoint, gatekeeper: Gatekeeper): Promise<Socket> {
  const { port } = endpoint;
  const host = unbracketed(endpoint.host);
  let socket: Socket;
  if (host === 'localhost') socket = connect({ ...LOOPBACK, port });
  else if (isIP(host) || gatekeeper.isNamed(endpoint)) socket = connect({ host, port });
  else {
    const found = await lookup(host, { all: true });
    checkAddresses(
      endpoint,
      found.map(({ address }) => address),
    );
    socket = connect({
      host,
      port,
      autoSelectFamily: true,
      lookup: (_host, _options, done) => process.nextTick(done, null, found),
    });
  }
  await once(socket, 'connect');
  return socket;
}

async function tunnelThrough(proxy: URL, authority: string): Promise<Socket> {
  const headers = { host: authority, ...credentials(proxy) };
  const asking = request({
    method: 'CONNECT',
    path: authority,
    headers,
    createConnection: () => dialUpstream(proxy),
  });
  const [{ statusCode }, socket, head] = (await once(asking.end(), 'connect')) as [
    IncomingMessage,
    Socket,
    Buffer,
  ];
  if (head.length) socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new KiwiError(`The proxy ${proxy.host} answered ${statusCode}.`);
}

const statusOf = (error: unknown): number => (error instanceof KiwiError ? 403 : 502);

async function tunnel(
  authority: string,
  client: Socket,
  head: Buffer,
  gatekeeper: Gatekeeper,
): Promise<void> {
  try {
    const url = new URL(`https://${authority}`);
    const endpoint = endpointOf(url);
    await gatekeeper.permit(endpoint, client);
    const proxy = upstreamFor(url);
    const server = await (proxy
      ? tunnelThrough(proxy, `${url.hostname}:${endpoint.port}`)
      : dial(endpoint, gatekeeper));
    if (client.destroyed) return void server.destroy();
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    server.write(head);
    splice(client, server);
  } catch (error) {
    client.end(`HTTP/1.1 ${statusOf(error)} Not connected\r\nconnection: close\r\n\r\n${messageOf(error)}\n`);
  }
}

async function forward(
  asked: IncomingMessage,
  answer: ServerResponse,
  gatekeeper: Gatekeeper,
): Promise<void> {
  try {
    const url = new URL(asked.url ?? '');
    if (url.protocol !== 'http:')
      throw new KiwiError('Only http:// is forwarded. Use CONNECT for anything else.');
    await gatekeeper.permit(endpointOf(url), asked.socket);
    const proxy = upstreamFor(url);
    const socket = proxy ? dialUpstream(proxy) : await dial(endpointOf(url), gatekeeper);
    answer.on('close', () => socket.destroy());
    const passed = Object.entries(asked.headers).filter(([name]) => !name.startsWith('proxy-'));
    const onward = request({
      method: asked.method,
      path: (proxy ? url.origin : '') + url.pathname + url.search,
      headers: { ...Object.fromEntries(passed), host: url.host, ...(proxy && credentials(proxy)) },
      createConnection: () => socket,
    });
    asked.pipe(onward.on('error', () => answer.headersSent && answer.destroy()));
    const [response] = (await once(onward, 'response')) as [IncomingMessage];
    answer.writeHead(response.statusCode ?? 502, response.rawHeaders);
    pipeline(response, answer, () => {});
  } catch (error) {
    answer.writeHead(statusOf(error), { 'content-type': 'text/plain' }).end(`${messageOf(error)}\n`);
  }
}

/** It listens nowhere: hand it each connection. */
export function createProxy(gatekeeper: Gatekeeper): Server {
  // A request may wait as long as the user takes to answer.
  return createServer({ requestTimeout: 0 }, (asked, answer) => void forward(asked, answer, gatekeeper)).on(
    'connect',
    (asked, client: Socket, head) =>
      void tunnel(
        asked.url ?? '',
        client.on('error', () => {}),
        head,
        gatekeeper,
      ),
  );
}

/** Passes a connection on as it is, to that port of this machine. */
export async function relay(port: number, client: Socket, gatekeeper: Gatekeeper): Promise<void> {
  const endpoint = { host: 'localhost', port };
  client.allowHalfOpen = true;
  client.on('error', () => {});
  try {
    await gatekeeper.permit(endpoint, client);
    splice(client, connect({ ...LOOPBACK, port }));
  } catch {
    // The gatekeeper has told the command why.
    client.destroy();
  }
}

/** How programs learn of the proxy. The sandbox's own loopback, where its dev servers are, is reached directly. */
export function proxyEnvironment(port: number, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const url = `http://127.0.0.1:${port}`;
  const both = (name: string, value: string): NodeJS.ProcessEnv => ({
    [name]: value,
    [name.toUpperCase()]: value,
  });
  const java = ['http', 'https'].map(
    (scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`,
  );
  return {
    ...both('http_proxy', url),
    ...both('https_proxy', url),
    ...both('all_proxy', url),
    ...both('no_proxy', 'localhost,127.0.0.1,::1,0.0.0.0'),
    // These outrank a proxy that the user's .npmrc or Cargo's config names.
    npm_config_proxy: url,
    npm_config_https_proxy: url,
    CARGO_HTTP_PROXY: url,
    MAVEN_OPTS: [env.MAVEN_OPTS ?? [], java].flat().join(' '),
    GRADLE_OPTS: [env.GRADLE_OPTS ?? [], java].flat().join(' '),
  };
}
