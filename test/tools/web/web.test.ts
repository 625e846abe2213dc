import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { sendHtml, sendJson, startHttp } from '../../support/http.ts';
import { turn } from '../../support/kiwi.ts';
import { call, calls, say } from '../../support/model.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

const sentences = Array.from({ length: 600 }, (_, index) => `Sentence number ${index} ends here.`).join(' ');
const article = `<title>Guide</title><nav>Menu</nav><p>${sentences}</p><pre>npm  test</pre>`;

test('the built program fetches in each mode', async () => {
  const box = scratch();
  const site = await startHttp(({ url }, response) => {
    if (url === '/json') return sendJson(response, { a: '<b>kept</b>' });
    sendHtml(response, url === '/app' ? '<div id="root"></div><script src="app.js"></script>' : article);
  });
  box.configure({ web: { allowHosts: [site.host] } });
  const inputs = [
    {},
    { search_terms: 'npm test' },
    { mode: 'truncated' },
    { mode: 'full' },
    { url: `${site.url}/json` },
    { url: `${site.url}/app` },
  ];
  const script = [calls(...inputs.map((input) => ['web_fetch', { url: site.url, ...input }])), say('Done')];
  const { results } = await turn(box, script, ['--mode', 'plan']);
  const [start, found, truncated, full, json, app] = results.map(({ text }) => text);
  expect(start).toMatch(/^Title: Guide\n\nSentence number 0 .* 19 ends here\.\n\n\[The first 20 of 601/);
  expect(found).toMatch(/^Title: Guide\n\nSentence number 590 .*```\nnpm {2}test\n```/s);
  expect(truncated.match(/Sentence number \d+ ends/g)).toHaveLength(261);
  expect(full.match(/Sentence number \d+ ends/g)).toHaveLength(600);
  expect(json).toBe('{"a":"<b>kept</b>"}');
  expect(app).toMatch(/nearly empty.*reader: true/);
});

test('a trusted URL does not ask, a blocked redirect is not followed, and --yolo does not lift the guard', async () => {
  const box = scratch();
  const site = await startHttp(({ url }, response) =>
    response
      .writeHead(url === '/end' ? 200 : 302, { location: url === '/good' ? '/end' : '/bad' })
      .end('Arrived'),
  );
  const web_fetch = { trusted: ['.*/(good|sly)'], blocked: ['.*/bad'] };
  box.configure({ web: { allowHosts: [site.host] }, toolsSettings: { web_fetch } });
  const fetches = ['good', 'sly', 'other'].map((path) => ['web_fetch', { url: `${site.url}/${path}` }]);
  const { results } = await turn(box, [
    calls(...fetches, ['web_fetch', { url: 'ftp://a.test' }]),
    say('Done'),
  ]);
  expect(results).toMatchObject([
    { isError: false, text: `Redirected to ${site.url}/end\n\nArrived` },
    { isError: true, text: expect.stringContaining('web_fetch.blocked') },
    { isError: true, text: expect.stringContaining('asks before') },
    { isError: true, text: expect.stringContaining('Only http') },
  ]);
  box.configure({});
  const guarded = await turn(box, [call('web_fetch', { url: site.url }), say('Done')], ['--yolo']);
  expect(guarded.results[0].text).toContain('not a public address');
  expect(site.received.map(({ url }) => url).sort()).toEqual(['/end', '/good', '/sly']);
});

test("the reader asks even for a trusted site, names the third party, and passes on Jina's warning", async () => {
  const box = scratch();
  const data = { title: 'Just a moment', content: 'Checking', warning: 'This page maybe requiring CAPTCHA' };
  const jina = await startHttp((_, response) => sendJson(response, { code: 200, data }));
  const url = `${jina.url}/page?a=1`;
  const web = { jinaReaderUrl: `${jina.url}/read`, allowHosts: [jina.host] };
  box.configure({ web, toolsSettings: { web_fetch: { trusted: ['http://127.*'] } } });
  const session = await startSession(box, [call('web_fetch', { url, reader: true }), say('Done')]);
  session.submit('go');
  expect((await session.answer('yes')).body).toMatch(/page\?a=1\n\nA third party/);
  await session.idle();
  expect(jina.received.map(({ url }) => url)).toEqual([`/read/${url}`]);
  expect(session.model.results()[0].text).toMatch(/warns.*CAPTCHA\n\nChecking/);
});

test('a private URL is not sent to the reader', async () => {
  const box = scratch();
  const jina = await startHttp((_, response) => response.end());
  box.configure({ web: { jinaReaderUrl: jina.url } });
  const { results } = await turn(
    box,
    [call('web_fetch', { url: jina.url, reader: true }), say('Done')],
    ['--yolo'],
  );
  expect(results[0].text).toContain('not a public address');
  expect(jina.received).toEqual([]);
});

test('search uses a saved key, keeps to max_results, and never shows the key', async () => {
  const box = scratch();
  const key = 'exa-key-0123456789';
  const results = ['a', 'b', 'c'].map((name) => ({
    url: `https://${name}.test/`,
    title: name,
    text: `On\n${name}`,
  }));
  const exa = await startHttp((_, response, count) =>
    count === 1 ? sendJson(response, { results }) : sendJson(response, { error: `Bad key ${key}` }, 401),
  );
  box.configure({ web: { exaUrl: exa.url, jinaSearchUrl: exa.url, duckduckgoUrl: exa.url } });
  box.configure({ EXA_API_KEY: key }, 'credentials.json');
  const search = call('web_search', { query: 'kiwi', max_results: 2 });
  const [found, refused] = (await turn(box, [search, search, say('Done')], ['--mode', 'work'])).results;
  expect(found.text).toBe('1. a\n   https://a.test/\n   On a\n\n2. b\n   https://b.test/\n   On b');
  expect(refused).toMatchObject({ isError: true, text: expect.stringContaining('EXA_API_KEY') });
  expect(refused.text).not.toContain(key);
});

test('the built program reads older charsets, and minified JSON still parses', async () => {
  const box = scratch();
  const texts = { Shift_JIS: '日本語の文です。', GBK: '你好，世界。', 'ISO-8859-1': 'El niño está aquí.' };
  const data = Array.from({ length: 400 }, (_, id) => ({ id, text: 'One. Two, three' }));
  const site = await startHttp(({ url }, response) => {
    const charset = url.slice(1);
    if (!charset) return sendJson(response, data);
    const html = `<meta charset="${charset}"><p>${texts[charset]}`;
    response.writeHead(200, { 'content-type': 'text/html' }).end(iconv.encode(html, charset));
  });
  box.configure({ web: { allowHosts: [site.host] } });
  const inputs = ['', ...Object.keys(texts)].map((path) => ({ url: `${site.url}/${path}`, mode: 'full' }));
  const script = [calls(...inputs.map((input) => ['web_fetch', input])), say('Done')];
  const [json, ...pages] = (await turn(box, script, ['--mode', 'plan'])).results;
  expect(JSON.parse(json.text)).toEqual(data);
  expect(pages.map(({ text }) => text.split('\n')[0])).toEqual(Object.values(texts));
});
