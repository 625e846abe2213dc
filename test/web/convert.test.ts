import { expect, test } from 'vitest';
import { convertPage } from '../../lib/web/convert.ts';

const convert = (html: string, options = {}) =>
  convertPage(html, new URL('https://site.test/'), {
    whole: false,
    signal: new AbortController().signal,
    ...options,
  });
const huge = '<p>A <b>long</b> page.</p>'.repeat(380_000);

test('a page is converted in a thread', async () => {
  expect(await convert('<title>T</title><a href="a">b</a>')).toEqual({
    title: 'T',
    text: '[b](https://site.test/a)',
  });
});

test('a page nested without end does not overflow the stack', async () => {
  expect((await convert(`${'<span>'.repeat(12_000)}a`)).text).toBe('a');
});

test('an interrupt or the deadline ends a conversion', async () => {
  await expect(convert(huge, { signal: AbortSignal.timeout(20) })).rejects.toThrow(/abort/i);
  await expect(convert(huge, { timeoutMs: 20 })).rejects.toThrow('too large or nested too deeply');
});
