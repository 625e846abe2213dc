import { expect, test } from 'vitest';
import { modelFetch } from '../../lib/base/http/fetch.ts';
import { proxyFor, retryAfterMs, send } from '../../lib/base/http/http.ts';
import { Headers } from '../../lib/base/http/sdk-globals.ts';
import { sendJson, startHttp, useEnvironment } from '../support/http.ts';

test('sends a body, and keeps the connection for the next request', async () => {
  const { url, server } = await startHttp(({ body, headers }, response) =>
    sendJson(response, [body, headers.a]),
  );
  let connections = 0;
  server.on('connection', () => connections++);
  for (const body of ['é', '二']) {
    const response = await modelFetch(url, { method: 'POST', body, headers: { A: 'b' } });
    expect([response.ok, response.headers.get('Content-Type')]).toEqual([true, 'application/json']);
    expect(await response.json()).toEqual([body, 'b']);
  }
  expect(connections).toBe(1);
});

test.each(['HTTP_PROXY', 'http_proxy'])('goes through %s, with its password', async (name) => {
  const proxy = await startHttp((_, response) => response.end('proxied'));
  useEnvironment({ [name]: `http://me:word@${proxy.host}` });
  expect(await (await modelFetch('http://model.test/v1/models')).text()).toBe('proxied');
  expect(proxy.received).toMatchObject([
    { url: 'http://model.test/v1/models', headers: { 'proxy-authorization': `Basic ${btoa('me:word')}` } },
  ]);
});

test('asks HTTPS_PROXY for a tunnel, also when it is a bare host and port', async () => {
  const proxy = await startHttp(() => {});
  const tunnels: unknown[] = [];
  proxy.server.on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  useEnvironment({ HTTPS_PROXY: proxy.host });
  await expect(modelFetch('https://model.test/v1')).rejects.toThrow(/Proxy response \(403\)/);
  expect(tunnels).toEqual(['model.test:443']);
});

test('NO_PROXY and loopback go direct', async () => {
  const proxy = await startHttp((_, response) => response.end());
  const target = await startHttp((_, response) => response.end());
  useEnvironment({ HTTP_PROXY: proxy.url, NO_PROXY: 'other.test, .corp.test' });
  const lookup = (_name, _options, done) => done(null, [{ address: '127.0.0.1', family: 4 }]);
  (await send(new URL(`http://model.corp.test:${target.port}/`), { lookup })).body.destroy();
  await (await modelFetch(target.url)).text();
  expect([proxy.received.length, target.received.length]).toEqual([0, 2]);
  expect(proxyFor(new URL('http://localhost:11434'))).toBe('');
});

test('names a proxy variable that is no URL', () => {
  useEnvironment({ HTTPS_PROXY: 'my proxy' });
  expect(() => proxyFor(new URL('https://model.test'))).toThrow('HTTPS_PROXY is not a URL');
});

test('reads Retry-After', () => {
  expect(['2', 'Thu, 01 Jan 1970 00:00:00 GMT', 'soon', null].map(retryAfterMs)).toEqual([
    2000,
    0,
    undefined,
    undefined,
  ]);
});

test("the SDKs' Headers behave as the global ones", () => {
  const [ours, theirs] = [Headers, globalThis.Headers].map((Kind) => {
    const headers = new Kind(new Kind({ Accept: ' a ', Gone: 'x' }));
    headers.append('ACCEPT', 'b');
    headers.delete('gone');
    return [[...headers], headers.get('Gone'), headers.has('Accept')];
  });
  expect(ours).toEqual(theirs);
});

test('a kept connection that the server has dropped is replaced, but a new one that breaks is an error', async () => {
  const { url, received } = await startHttp((_, response, count) =>
    count === 2 || count > 3 ? response.destroy() : sendJson(response, count),
  );
  const post = async () => (await modelFetch(url, { method: 'POST', body: 'x' })).json();
  expect([await post(), await post()]).toEqual([1, 3]);
  await expect(post()).rejects.toThrow('socket hang up');
  expect(received.length).toBeLessThanOrEqual(5);
});
