import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { sendHtml, startHttp } from '../support/http.ts';
import { kiwi } from '../support/kiwi.ts';
import { call, say, startModel } from '../support/model.ts';
import { type Scratch, scratch } from '../support/scratch.ts';

// Loopback in a spelling that needs no name server, and that Kiwi does not keep from a proxy.
const MAPPED = '[::ffff:7f00:1]';

function relay(socket: Socket, port: number) {
  pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
  onTestFinished(() => void socket.destroy());
}

function certify(box: Scratch) {
  const [key, cert] = [join(box.root, 'key.pem'), join(box.root, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=kiwi';
  const names = 'subjectAltName=DNS:localhost,DNS:model.test,IP:127.0.0.1,IP:::ffff:7f00:1';
  execFileSync('openssl', [...request.split(' '), '-addext', names, '-keyout', key, '-out', cert], {
    stdio: 'pipe',
  });
  /** The port of a TLS front for the plain server at `url`. */
  async function secure(url: string) {
    const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
      relay(socket, Number(new URL(url).port)),
    );
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    return (server.address() as AddressInfo).port;
  }
  return { secure, trust: { NODE_EXTRA_CA_CERTS: cert } };
}

/** A model that fetches one page, both behind TLS. */
async function setUp(siteHost: string) {
  const box = scratch();
  const { secure, trust } = certify(box);
  const site = await startHttp((_, response) => sendHtml(response, '<p>Over TLS.</p>'));
  const host = `${siteHost}:${await secure(site.url)}`;
  box.configure({ web: { allowHosts: [host] } });
  const model = await startModel([call('web_fetch', { url: `https://${host}/` }), say('Done')]);
  const modelPort = await secure(model.env.ANTHROPIC_BASE_URL);
  const run = (env: object) => kiwi(box, ['-p', 'go', '--mode', 'work'], { env: { ...model.env, ...env } });
  return { host, model, modelPort, run, trust };
}

test('the model and a page are reached over TLS', async () => {
  const { model, modelPort, run, trust } = await setUp('localhost');
  const { stdout } = await run({ ...trust, ANTHROPIC_BASE_URL: `https://127.0.0.1:${modelPort}` });
  expect([stdout, model.results()[0].text]).toEqual(['Done', expect.stringContaining('Over TLS.')]);
});

test('a certificate that is not trusted is named, with the cure', async () => {
  const { model, run } = await setUp('localhost');
  await run({});
  expect(model.results()[0].text).toMatch(/self-signed certificate.*NODE_EXTRA_CA_CERTS/);
});

test('both go through the tunnel of a proxy that has a private name and a password', async () => {
  const { host, model, modelPort, run, trust } = await setUp(MAPPED);
  const proxy = await startHttp((_, response) => response.writeHead(405).end());
  const tunnels = new Set<string>();
  proxy.server.on('connect', ({ url, headers }, socket) => {
    tunnels.add(`${url} ${atob(String(headers['proxy-authorization']).replace('Basic ', ''))}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(socket as Socket, Number(url?.split(':').at(-1)));
  });
  const { stdout } = await run({
    ...trust,
    ANTHROPIC_BASE_URL: `https://model.test:${modelPort}`,
    HTTPS_PROXY: `http://me:p%40ss@localhost:${proxy.port}`,
  });
  expect([stdout, model.results()[0].text]).toEqual(['Done', expect.stringContaining('Over TLS.')]);
  expect([...tunnels]).toEqual([`model.test:${modelPort} me:p@ss`, `${host} me:p@ss`]);
});
