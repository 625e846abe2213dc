import { expect, test } from 'vitest';
import { searchWeb } from '../../lib/web/search.ts';
import { sendHtml, sendJson, startHttp, useEnvironment } from '../support/http.ts';

async function searchAt(
  keys: Record<string, string>,
  handle: Parameters<typeof startHttp>[0],
  query = 'a&b 二',
) {
  useEnvironment(keys);
  const { url, received } = await startHttp(handle);
  const urls = {
    allowHosts: [],
    exaUrl: `${url}/exa`,
    jinaSearchUrl: `${url}/jina`,
    jinaReaderUrl: url,
    duckduckgoUrl: `${url}/ddg`,
  };
  return { ...(await searchWeb({ query, limit: 3, urls, signal: new AbortController().signal })), received };
}
const [exa, jina] = [{ EXA_API_KEY: 'exa-key' }, { JINA_API_KEY: 'jina-key' }];
const hit = { title: 'One', url: 'https://one.test/?a=1', snippet: 'About one' };

test('Exa comes first', async () => {
  const results = [
    { url: hit.url, title: 'One', highlights: ['About', 'one'] },
    { url: 'https://two.test/', title: null, text: 'Two' },
  ];
  const { hits, received } = await searchAt({ ...exa, ...jina }, (_, response) =>
    sendJson(response, { results }),
  );
  expect(hits).toEqual([hit, { url: 'https://two.test/', title: '', snippet: 'Two' }]);
  expect(received).toMatchObject([{ method: 'POST', url: '/exa', headers: { 'x-api-key': 'exa-key' } }]);
  expect(JSON.parse(received[0].body)).toMatchObject({ query: 'a&b 二', numResults: 3 });
});

test('then Jina, whose error for no hits is no failure', async () => {
  const data = [{ url: hit.url, title: 'One', description: 'About one' }];
  const { hits, received } = await searchAt(jina, (_, response) => sendJson(response, { code: 200, data }));
  expect(hits).toEqual([hit]);
  expect(received).toMatchObject([
    {
      url: '/jina?q=a%26b+%E4%BA%8C',
      headers: { authorization: 'Bearer jina-key', 'x-respond-with': 'no-content' },
    },
  ]);
  const none = await searchAt({}, (_, response) =>
    sendJson(response, { message: 'No search results available' }, 422),
  );
  expect(none.hits).toEqual([]);
});

const wrapped = `//duckduckgo.com/l/?uddg=${encodeURIComponent(hit.url)}&amp;rut=1`;
test.each([
  `<html><body><div id="links"><div class="web-result result--ad"><h2><a href="https://ad.test">Ad</a></h2><a class="result__snippet">Buy</a></div>
   <div class="web-result"><h2><a href="${wrapped}">One</a></h2><a class="result__snippet">About <b>one</b></a></div></div></body></html>`,
  `<html><table><tr><td><a href="${wrapped}" class='result-link'>One</a><tr><td class='result-snippet'>About one</td>
   <tr class="result-sponsored"><td><a href="https://ad.test" class='result-link'>Ad</a><tr class="result-sponsored"><td class='result-snippet'>Buy</table></html>`,
])('then DuckDuckGo, without advertisements (%#)', async (html) => {
  const { hits, received } = await searchAt({}, (_, response) => sendHtml(response, html));
  expect(hits).toEqual([hit]);
  expect(received).toMatchObject([{ method: 'POST', body: 'q=a%26b+%E4%BA%8C' }]);
});

test.each([
  [202, '<html><div class="anomaly-modal__title">Ducks</div></html>'],
  [200, '<html><form id="challenge-form"></form></html>'],
  [200, '<html><h1>Sign in to this network</h1></html>'],
  [200, ''],
])('a bot challenge is an error that suggests a key: %i %s', async (status, html) => {
  await expect(searchAt({}, (_, response) => sendHtml(response, html, status))).rejects.toThrow(
    /bot challenge.*EXA_API_KEY/,
  );
});

test('DuckDuckGo can find nothing, and takes only short queries', async () => {
  const empty = (_, response) =>
    sendHtml(response, '<html><div id="links"><div class="no-results"></div></div></html>');
  expect((await searchAt({}, empty)).hits).toEqual([]);
  await expect(searchAt({}, empty, 'a'.repeat(500))).rejects.toThrow('Shorten');
});

test.each([
  [
    exa,
    401,
    { error: 'Invalid API key', tag: 'INVALID_API_KEY' },
    /Exa answered 401.*Invalid API key.*EXA_API_KEY/,
  ],
  [exa, 402, { error: { message: 'No credits' } }, /No credits.*out of credit/],
  [exa, 200, { unexpected: true }, /not what Exa sends/],
  [exa, 307, {}, /307/],
  [jina, 401, { message: 'Bad token' }, /Bad token.*JINA_API_KEY/],
  [jina, 429, {}, /429.*retry after 30 s.*rate limit/],
  [{}, 429, {}, /DuckDuckGo answered 429.*EXA_API_KEY/],
])('%j answering %i says what happened', async (keys, status, body, words) => {
  const headers = status === 429 ? { 'retry-after': '30' } : { location: '/elsewhere' };
  await expect(searchAt(keys, (_, response) => sendJson(response, body, status, headers))).rejects.toThrow(
    words,
  );
});
