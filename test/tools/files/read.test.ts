import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { png } from '../../support/png.ts';
import { road } from '../../support/road.ts';
import { type Files, scratch } from '../../support/scratch.ts';

const read = (content: Files[string], input = {}, name = 'f') =>
  road(scratch({ [name]: content })).call('read_file', { path: name, ...input });
const numbered = (length: number, text = '') =>
  Array.from({ length }, (_, n) => `line ${n + 1}${text}\n`).join('');

describe('text', () => {
  test.each([
    ['plain', 'a\n\té\n'],
    ['no final newline', 'a\n\té'],
    ['BOM and CRLF', '\ufeffa\r\n\té\r\n'],
    ['UTF-16', Buffer.from('\ufeffa\r\n\té\r\n', 'utf16le')],
  ])('%s reads the same', async (_, content) => {
    expect(await read(content)).toMatchObject({ text: '1\ta\n2\t\té', summary: '2 lines' });
  });

  test('a range is 1-based and inclusive', async () => {
    expect((await read(numbered(5), { start_line: 2, end_line: 3 })).text).toBe('2\tline 2\n3\tline 3');
    expect((await read(numbered(5), { start_line: 5, end_line: 99 })).text).toBe('5\tline 5');
    expect((await read(numbered(5), { start_line: 6 })).text).toContain('has 5 lines');
    expect((await read(numbered(5), { start_line: 3, end_line: 2 })).isError).toBe(true);
    expect((await read('')).text).toBe('f is empty.');
  });

  test('is cut at maxFileReadLines, saying how to go on', async () => {
    expect((await read(numbered(2001))).text).toMatch(/2000\tline 2000\n.*1-2000 of 2001.*start_line 2001/);
    expect((await read(numbered(2000))).text).toMatch(/line 2000$/);
    const box = scratch({ f: numbered(9) });
    box.configure({ max_file_read_lines: 3 });
    expect((await road(box).call('read_file', { path: 'f', start_line: 2 })).text).toContain('start_line 5');
  });

  test('long lines and long results are cut, and marked', async () => {
    const { text } = await read(numbered(100, 'x'.repeat(5000)));
    expect(text.length).toBeLessThan(100_000);
    expect(Math.max(...text.split('\n').map((line) => line.length))).toBeLessThanOrEqual(2000);
    expect(text).toMatch(/more characters\]\n.*start_column 1951.*\n.*Go on with start_line \d+/);
  });

  test('a range of a file over 20 MB works', async () => {
    const { call } = road(scratch({ f: `\ufeff${numbered(300_000, ` ${'é'.repeat(35)}\r`)}` }));
    const { text } = await call('read_file', { path: 'f', start_line: 299_998, end_line: 299_999 });
    expect(text).toBe([299_998, 299_999].map((n) => `${n}\tline ${n} ${'é'.repeat(35)}`).join('\n'));
    expect((await call('read_file', { path: 'f' })).text).toMatch(/^1\tline 1 .*start_line \d+\.\]$/s);
  });

  test('text with invalid bytes is shown, with why it cannot be edited', async () => {
    const damaged = Buffer.concat([Buffer.from('\ufeff日本語\n', 'utf16le'), Buffer.from([0xff])]);
    expect((await read(damaged)).text).toMatch(/^1\t日本語.*not valid in its encoding/s);
  });
});

test('lists a folder; refuses a FIFO, a device, a binary file and a missing one', async () => {
  const box = scratch({ 'dir/a': '', binary: Buffer.from([1, 0, 2]) });
  execFileSync('mkfifo', [box.path('pipe')]);
  const text = async (path: string) => (await road(box).call('read_file', { path })).text;
  expect(await text('dir')).toBe('a');
  expect(await text('pipe')).toContain('not a regular file');
  expect(await text('/dev/null')).toContain('not a regular file');
  expect(await text('binary')).toContain('binary');
  expect(await text('gone')).toContain('does not exist');
});

describe('images', () => {
  const bytes = (base64: string) => Buffer.from(base64, 'base64');
  const jpeg = Buffer.from('ffd8ffe000040000ffc0000b080002000301011100ffd9', 'hex');

  test.each([
    ['image/png', '1x1', png()],
    ['image/jpeg', '3x2', jpeg],
    ['image/gif', '1x1', bytes('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7')],
    ['image/webp', '1x1', bytes('UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==')],
  ])('%s is known by its content', async (mediaType, summary, content) => {
    const image = { mediaType, data: content.toString('base64') };
    expect(await read(content, {}, 'notes.txt')).toMatchObject({ summary, images: [image] });
  });

  test('text named like an image is text', async () => {
    expect(await read('<html>404</html>', {}, 'a.png')).toMatchObject({
      text: '1\t<html>404</html>',
      summary: '1 line',
    });
  });

  test('one that the provider would reject is refused', async () => {
    expect((await read(png(8001))).text).toContain('8001x1 pixels');
    expect((await read(Buffer.concat([png(), Buffer.alloc(7_500_000)]))).text).toContain('too large');
    expect((await read(png().subarray(0, 40))).text).toContain('cut short');
    expect((await read(jpeg.subarray(0, 9))).text).toContain('cut short');
  });
});
