// The decision alone: nothing here opens a connection or asks a name server.
import { expect, test } from 'vitest';
import { AddressGuard } from '../../lib/web/address.ts';
import { webUrl } from '../../lib/web/url.ts';

const resolvingTo =
  (...addresses: string[]) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
const decide = (url: string, allowHosts: string[] = []) =>
  new AddressGuard(allowHosts, resolvingTo('8.8.8.8')).checkName(webUrl(url));

const REFUSED = {
  private:
    '10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 [fc00::1] [fd12::1] [::ffff:10.0.0.1] 0xa000001 012.0.0.1 [64:ff9b::10.0.0.1]',
  loopback:
    '127.0.0.1 127.9.9.9 127.1 2130706433 0177.0.0.1 017700000001 0x7f.0.0.1 0x7f000001 127.0.0.1. ①②⑦.0.0.1 %31%32%37.0.0.1 [::1] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:7f00:1] localhost LOCALHOST. app.localhost',
  'link-local': '169.254.0.1 169.254.169.254 2852039166 [fe80::1] [::ffff:169.254.0.1]',
  unspecified: '0.0.0.0 0 0.1.2.3 [::] [::ffff:0.0.0.0]',
  shared: '100.64.0.1 100.127.255.255',
  multicast: '224.0.0.1 [ff02::1]',
  reserved: '255.255.255.255 240.0.0.1 192.0.0.1 198.18.0.1 [::7f00:1] [2002:7f00:1::] [2001::1] [fec0::1]',
};

test.each(Object.entries(REFUSED).flatMap(([range, hosts]) => hosts.split(' ').map((host) => [host, range])))(
  'refuses %s as %s',
  (host, range) => expect(decide(`http://${host}/`)).rejects.toThrow(`not a public address (${range})`),
);

test.each(
  '8.8.8.8 172.15.255.255 172.32.0.1 100.63.255.255 100.128.0.1 [2606:4700::1111] [::ffff:8.8.8.8] [64:ff9b::8.8.8.8] example.test localhost.example.test'.split(
    ' ',
  ),
)('allows %s', (host) => expect(decide(`http://${host}/`)).resolves.toBeUndefined());

test('one private address among the answers for a name refuses it', async () => {
  const guard = new AddressGuard([], resolvingTo('8.8.8.8', '10.0.0.1'));
  const url = webUrl('wiki.test');
  const error = await new Promise((resolve) => guard.lookupFor(url)('wiki.test', { all: true }, resolve));
  expect(String(error)).toMatch(/wiki.test leads to 10.0.0.1.*"wiki.test:443".*web.allowHosts/);
  await expect(guard.checkName(url)).rejects.toThrow('10.0.0.1');
});

test('an exception is for exactly its host and port', async () => {
  const allowed = ['LocalHost:3000', '10.0.0.1:80', '[::1]:443'];
  for (const url of ['http://localhost:3000/a', 'http://10.0.0.1/', 'https://[::1]/'])
    await decide(url, allowed);
  for (const url of [
    'http://localhost:3001',
    'http://127.0.0.1:3000',
    'https://10.0.0.1/',
    'http://a.localhost:3000',
  ])
    await expect(decide(url, allowed)).rejects.toThrow('Refused');
});

test.each([
  [' Example.TEST./a b#top\n', 'https://example.test/a%20b'],
  ['example.test:8443/a', 'https://example.test:8443/a'],
])('reads %j as %s', (typed, href) => expect(webUrl(typed).href).toBe(href));

test.each([
  ['file:///tmp/a', 'Only http'],
  ['data:text/plain,a', 'Only http'],
  ['https://good.test@bad.test/', 'user name'],
  ['two words', 'not a URL'],
  ['', 'not a URL'],
])('refuses the URL %j', (typed, words) => expect(() => webUrl(typed)).toThrow(words));
