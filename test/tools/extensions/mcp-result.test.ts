import { expect, test } from 'vitest';
import { outputOf } from '../../../lib/tools/extensions/mcp-result.ts';
import { png } from '../../support/png.ts';

const read = (result: Record<string, unknown>) => outputOf(result, (text) => text);
const text = (words: string) => ({ type: 'text', text: words });
const PNG = png().toString('base64');

test.each([
  [{ content: [] }, '(no output)'],
  [{ structuredContent: { a: 1 } }, '{"a":1}'],
  [{ content: [text('{\n  "a": 1\n}')], structuredContent: { a: 1 } }, '{\n  "a": 1\n}'],
  [{ content: [text('Found 1.')], structuredContent: { ids: [7] } }, 'Found 1.\n{"ids":[7]}'],
  [{ content: [{ type: 'resource', resource: { uri: 'x:/a', text: 'inside' } }] }, '[Resource x:/a]\ninside'],
  [{ content: [{ type: 'resource_link', uri: 'x:/a', name: 'A' }] }, '[Link: x:/a | A]'],
  [{ content: [{ type: 'audio', data: 'AAAA' }, null] }, '[Left out: audio content, which cannot be shown]'],
])('%j reads as %j', (result, expected) => {
  expect(read(result).text).toBe(expected);
});

test('an image is judged by its content, not by what it claims', () => {
  const image = (data: string) => ({ type: 'image', mimeType: 'image/jpeg', data });
  const output = read({ content: [image(PNG), image(btoa('<svg/>')), image(PNG.slice(0, 40))] });
  expect(output.images).toMatchObject([{ mediaType: 'image/png', data: PNG }]);
  expect(output.text).toMatch(/^\[Left out: an image that is no PNG.*\n\[Left out: .*damaged/);
});

test('JSON on one long line is spread over lines, with its values as they were', () => {
  const json = `[${Array(200).fill('{"id":12345678901234567890,"s":"a,\\"b"}')}]`;
  const lines = read({ content: [text(json)] }).text.split('\n');
  expect(lines.join('')).toBe(json);
  expect(JSON.parse(lines.join('\n'))).toEqual(JSON.parse(json));
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(2000);
});

test('a long paragraph is wrapped, so that the limit on a line cuts none of it', () => {
  const lines = read({ content: [text('word '.repeat(1000))] }).text.split('\n');
  expect(lines.map((line) => line.length)).toEqual([2000, 2000, 1000]);
});
