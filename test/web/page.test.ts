import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { AddressGuard } from '../../lib/web/address.ts';
import { fetchPage, type PageOptions } from '../../lib/web/page.ts';
import { startHttp, useEnvironment } from '../support/http.ts';

const loopback = async () => [{ address: '127.0.0.1', family: 4 }];
const get = (url: string, options: Partial<PageOptions> = {}) =>
  fetchPage(new URL(url), {
    guard: new AddressGuard([new URL(url).host], loopback),
    checkRedirect() {},
    signal: new AbortController().signal,
    ...options,
  });
const serving = (body: string | Buffer, headers: Record<string, string>, status = 200) =>
  startHttp((_, response) => response.writeHead(status, headers).end(body));

test.each(['127.0.0.1', 'inner.test'])('a redirect to %s is refused before any connection', async (host) => {
  const inner = await serving('secret', {});
  let connections = 0;
  inner.server.on('connection', () => connections++);
  const outer = await serving('', { location: `http://${host}:${inner.port}/` }, 302);
  await expect(get(outer.url)).rejects.toThrow('not a public address (loopback)');
  expect(connections).toBe(0);
});

test('a name whose answer changes is judged on the look-up that the socket uses', async () => {
  const [proxy, target] = [await serving('', {}), await serving('secret', {})];
  // Only with a proxy set is a name looked up twice: once to decide, and once to connect.
  useEnvironment({ HTTP_PROXY: proxy.url, NO_PROXY: 'shifty.test' });
  let lookups = 0;
  const guard = new AddressGuard([], async () => {
    if (lookups++) return loopback();
    throw new Error('no such name');
  });
  await expect(get(`http://shifty.test:${target.port}/`, { guard })).rejects.toThrow('leads to 127.0.0.1');
  expect([lookups, target.received, proxy.received]).toEqual([2, [], []]);
});

test('each connection has one look-up, and none is kept for a later request', async () => {
  const { port, received } = await serving('hello', {});
  let lookups = 0;
  const guard = new AddressGuard([`site.test:${port}`], () => {
    lookups++;
    return loopback();
  });
  await get(`http://site.test:${port}/`, { guard });
  await expect(get(`http://site.test:${port}/`, { guard: new AddressGuard([], loopback) })).rejects.toThrow(
    'Refused',
  );
  expect([lookups, received.length]).toEqual([1, 1]);
});

test('behind a proxy, a name that is private here is refused, and an unknown one is left to the proxy', async () => {
  const proxy = await serving('through', {});
  useEnvironment({ HTTP_PROXY: proxy.url });
  await expect(get('http://inner.test/', { guard: new AddressGuard([], loopback) })).rejects.toThrow(
    'Refused',
  );
  const guard = new AddressGuard([], () => Promise.reject(new Error('no name server')));
  expect((await get('http://outer.test/a', { guard })).text).toBe('through');
  expect(proxy.received.map(({ url }) => url)).toEqual(['http://outer.test/a']);
});

test('follows ten redirects and no more', async () => {
  const { url } = await startHttp(({ url }, response) => {
    const left = Number(url.slice(1));
    response.writeHead(left ? 301 : 200, { location: `${left - 1}` }).end('there');
  });
  expect(await get(`${url}/10`)).toMatchObject({ text: 'there', url: new URL(`${url}/0`) });
  await expect(get(`${url}/11`)).rejects.toThrow('more than 10 times');
  await expect(get((await serving('', { location: '/' }, 302)).url)).rejects.toThrow('loop');
  await expect(get((await serving('', { location: 'file:///a' }, 302)).url)).rejects.toThrow('Only http');
});

test('a body that never ends stops at the size or the time limit, or at an interrupt', async () => {
  const flood = await startHttp((_, response) => {
    const pour = () => response.write(Buffer.alloc(1 << 20, 'a'));
    response.on('drain', pour);
    pour();
  });
  await expect(get(flood.url)).rejects.toThrow('10 MB');
  const drip = await startHttp((_, response) => response.write('a'));
  await expect(get(drip.url, { timeoutMs: 200 })).rejects.toThrow('within 0.2 s');
  const interrupt = new AbortController();
  const stopped = await startHttp(() => interrupt.abort());
  await expect(get(stopped.url, { signal: interrupt.signal })).rejects.toMatchObject({ name: 'AbortError' });
});

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', (bytes) => brotliCompressSync(bytes, { params: { 1: 1 } })],
])('inflates %s, up to 10 MB', async (encoding, compress) => {
  const headers = { 'content-encoding': encoding };
  expect((await get((await serving(compress('hello'), headers)).url)).text).toBe('hello');
  await expect(get((await serving(compress(Buffer.alloc(11 << 20, 'a')), headers)).url)).rejects.toThrow(
    '10 MB',
  );
  await expect(get((await serving('not compressed', headers)).url)).rejects.toThrow('The request to');
});

test('tries a passing failure three more times, and a lasting one never', async () => {
  const flaky = await startHttp((_, response, count) =>
    count === 1
      ? response.destroy()
      : response.writeHead(count < 4 ? 503 : 200, { 'retry-after': '0' }).end('ok'),
  );
  expect((await get(flaky.url)).text).toBe('ok');
  for (const [status, wait, words, tries] of [
    [429, '0', '429 Too Many Requests', 4],
    [429, '60', 'retry after 60 s', 1],
    [404, '0', '404 Not Found', 1],
    [403, '0', 'reader: true', 1],
  ] as const) {
    const site = await serving('', { 'retry-after': wait }, status);
    await expect(get(site.url)).rejects.toThrow(words);
    expect(site.received).toHaveLength(tries);
  }
});

test.each([
  ['utf-8', 'Año 日本語 🥝'],
  ['ISO-8859-1', 'El niño comió más'],
  ['Shift_JIS', '日本語のページ'],
  ['GBK', '中文网页'],
  ['gb2312', '中文网页'],
])('reads %s by the header, the page or the feed', async (charset, words) => {
  for (const [type, start] of [
    [`text/html; Charset="${charset}"`, ''],
    ['text/html', `<meta charset=${charset}>`],
    ['text/html', `<meta http-equiv="Content-Type" content="text/html; charset=${charset}">`],
    ['application/rss+xml', `<?xml version="1.0" encoding="${charset}"?>`],
  ]) {
    const site = await serving(iconv.encode(start + words, charset), { 'content-type': type });
    expect((await get(site.url)).text).toBe(start + words);
  }
});

test('reads Latin-1 as browsers do, and drops a BOM', async () => {
  const latin = await serving(Buffer.from([0x93, 0x80, 0x94]), {
    'content-type': 'text/plain; charset=iso-8859-1',
  });
  expect((await get(latin.url)).text).toBe('“€”');
  expect((await get((await serving('\ufeff{}', { 'content-type': 'application/json' })).url)).text).toBe(
    '{}',
  );
});

test.each([
  [{ 'content-type': 'image/png' }, 'is image/png'],
  [{ 'content-type': 'application/pdf' }, 'reader: true'],
  [{}, 'binary'],
  [{ 'cf-mitigated': 'challenge' }, 'bot challenge'],
])('refuses %j', async (headers, words) => {
  await expect(get((await serving('\0\0\0', headers)).url)).rejects.toThrow(words);
});
