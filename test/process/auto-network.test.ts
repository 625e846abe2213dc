import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { coversHost } from '../../lib/base/http/hosts.ts';
import { checkAddresses } from '../../lib/process/sandbox/proxy.ts';
import { startHttp, useEnvironment } from '../support/http.ts';
import { gate } from '../support/policy.ts';
import { get, startSandbox } from '../support/sandbox.ts';

const SERVER = `const [host, port = 0] = process.argv.slice(2);
const server = require('http').createServer((_, answer) => answer.end('page'));
server.listen(port, host, () => console.log(server.address().port));`;

const hello = () => startHttp(({ body }, response) => response.end(`hello${body}`));

test("this machine's servers are out of reach until one is allowed", async () => {
  const [allowed, other] = [await hello(), await hello()];
  const { run, ok, allowedHosts } = await startSandbox(gate());
  expect((await run(get(allowed.url, { direct: true }))).output).toMatch(/\[Sandbox: .*add localhost:PORT/);
  allowedHosts.push(allowed.host);
  for (const line of [
    get(allowed.url),
    get(allowed.url, { direct: true }),
    `${get(allowed.url)} --proxytunnel`,
  ])
    expect(await ok(`${line} -d there`)).toBe('hellothere');
  for (const line of [get(other.url), `${get(other.url)} --proxytunnel`])
    expect((await run(line)).output).toContain(`[Sandbox: No connection to localhost:${other.port}.]`);
  expect((await run(get(other.url, { direct: true }))).status).toBe(7);
  allowedHosts.pop();
  expect((await run(get(allowed.url, { direct: true }))).status).toBe(7);
  expect([allowed.received.length, other.received.length]).toEqual([3, 0]);
});

test("the user's own proxy carries what is allowed, and its password stays outside", async () => {
  const target = await hello();
  const proxy = await startHttp(({ url }, response) => response.end(url));
  const tunnels: string[] = [];
  proxy.server.on('connect', ({ url, headers }, socket) => {
    tunnels.push(`${url} ${headers['proxy-authorization']}`);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(target.port, '127.0.0.1')).pipe(socket);
  });
  useEnvironment({ HTTP_PROXY: `http://me:hunter2@${proxy.host}` });
  const { ok, allowedHosts } = await startSandbox(gate());
  allowedHosts.push('*.example.test');
  expect(await ok(get('http://a.example.test/x?y'))).toBe('http://a.example.test/x?y');
  expect(await ok(`${get('http://a.example.test:81')} --proxytunnel`)).toBe('hello');
  expect(tunnels).toEqual([`a.example.test:81 Basic ${btoa('me:hunter2')}`]);
  expect(await ok('env')).not.toContain('hunter2');
});

test.each(['127.0.0.1', '::'])(
  'a dev server on %s is reached by the next command and from outside, until it stops',
  async (host) => {
    const { start, ok } = await startSandbox(gate({ 'server.cjs': SERVER }));
    const job = await start(`node server.cjs ${host === '::' ? "''" : host}`);
    await expect.poll(() => job.command.output.latest).toMatch(/^\d+\n/);
    const url = `http://localhost:${Number.parseInt(job.command.output.latest, 10)}`;
    const outside = () =>
      fetch(url.replace('localhost', '127.0.0.1')).then(
        (response) => response.text(),
        () => 'closed',
      );
    expect(await ok(`curl -sS ${url}`)).toBe('page');
    await expect.poll(outside).toBe('page');
    await job.stop();
    const port = Number(new URL(url).port);
    const isFree = () =>
      new Promise((resolve) => {
        const probe = createServer().on('error', () => resolve(false));
        probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
      });
    await expect.poll(isFree).toBe(true);
  },
);

test('a dev server whose port is in use outside is told so', async () => {
  const taken = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  const { start } = await startSandbox(gate({ 'server.cjs': SERVER }));
  const job = await start(`node server.cjs 127.0.0.1 ${taken.address().port}`);
  await expect.poll(() => job.command.output.latest).toMatch(/\[Sandbox: Port \d+ is in use outside/);
});

test.each([
  ['pypi.org', 'pypi.org', 443, true],
  ['PyPI.org:443', 'pypi.org', 443, true],
  ['pypi.org:443', 'pypi.org', 22, false],
  ['pypi.org', 'evilpypi.org', 443, false],
  ['*.crates.io', 'index.crates.io', 443, true],
  ['*.crates.io', 'notcrates.io', 443, false],
  ['127.0.0.1:5432', 'localhost', 5432, true],
  ['*', 'example.com', 443, true],
  ['*', 'localhost', 80, false],
  ['*', '10.0.0.1', 80, false],
])('the rule %s, for %s:%i: %s', (rule, host, port, covers) => {
  expect(coversHost(rule, { host, port })).toBe(covers);
});

test('an allowed name may lead to a private network, but not to a local address', () => {
  const check = (address: string) => () =>
    checkAddresses({ host: 'a.test', port: 443 }, ['10.1.2.3', address]);
  expect(check('192.168.1.2')).not.toThrow();
  for (const address of ['127.0.0.2', '::1', '::ffff:127.0.0.1', '169.254.1.1', '0.0.0.0'])
    expect(check(address)).toThrow(/local address/);
});
