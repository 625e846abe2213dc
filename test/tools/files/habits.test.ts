import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Page } from '../../../lib/tools/files/page.ts';
import { withUnsaved } from '../../support/buffers.ts';
import { call, calls, say } from '../../support/model.ts';
import { road } from '../../support/road.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

describe('a long line', () => {
  test.each([3000, 250_000])('of %i characters can be read whole, and is seen only then', async (length) => {
    const line = '😀ab'.repeat(length / 4);
    const { call } = road(scratch({ a: `top\r\n${line}\r\nend` }));
    const write = () => call('write_file', { path: 'a', content: 'x' });
    let [pieces, more] = ['', {}];
    for (;;) {
      expect((await write()).isError).toBe(true);
      const { text } = await call('read_file', { path: 'a', ...more });
      pieces += /^2\t(.*?)(\[\.\.\. .*)?$/m.exec(text)[1];
      const next = /start_line (\d+) and start_column (\d+)/.exec(text);
      if (!next) break;
      more = { start_line: Number(next[1]), start_column: Number(next[2]) };
    }
    expect(pieces === line).toBe(true);
    expect((await write()).text).toBe('Replaced a.');
  });

  test('reaches the model uncut when it is asked for alone', async () => {
    const line = 'x'.repeat(3000);
    const kiwi = await startSession(scratch({ a: line }), [
      call('Read', { file_path: 'a', limit: 1 }),
      say('ok'),
    ]);
    await kiwi.run('go');
    expect(kiwi.model.results()[0].text).toBe(`1\t${line}`);
  });

  test('gives the same page in whatever pieces its text comes', () => {
    const pieces = fc.array(fc.constantFrom('a', 'bc', '\n', 'd\ne'), { minLength: 1 });
    const property = fc.property(pieces, fc.integer({ min: 1, max: 4 }), (parts, column) => {
      const [split, whole] = [['abc', ...parts], [`abc${parts.join('')}`]].map((texts) => {
        const page = new Page(1, Infinity, 100, column);
        for (const text of texts) page.feed(text);
        return [page.finish('a', true), page.shown];
      });
      expect(split).toEqual(whole);
    });
    fc.assert(property, { seed: 1 });
  });
});

test('a file that is read in the same step has not been seen yet', async () => {
  const box = scratch({ a: 'precious\n' });
  const write = ['write_file', { path: 'a', content: 'x' }] as [string, unknown];
  const kiwi = await startSession(
    box,
    [calls(['read_file', { path: 'a' }], write), calls(write), say('ok')],
    { yolo: true },
  );
  await kiwi.run('go');
  expect(kiwi.model.results().map(({ isError }) => isError)).toEqual([false, true, false]);
});

test("the user's rewrite of a change is not seen where the model got only part of it", async () => {
  const box = scratch();
  const write = call('write_file', { path: 'a', content: 'x\n' });
  const kiwi = await startSession(box, [write, write, say('ok')]);
  kiwi.submit('go');
  await kiwi.answer({ choice: 'yes', files: [{ path: box.path('a'), text: 'mine\n'.repeat(1000) }] });
  await kiwi.idle();
  expect(kiwi.model.results()[1].text).toContain('you have not seen all');
});

test('an empty old_string makes a file or fills an empty one, and replaces no text', async () => {
  const box = scratch({ empty: '', full: 'mine\n' });
  const { call } = road(box);
  const edit = (path: string) => call('edit_file', { path, old_string: '', new_string: 'one\n' });
  expect((await edit('new/a')).text).toBe('Created new/a.');
  await edit('empty');
  expect((await edit('full')).text).toContain('old_string is empty');
  expect(['new/a', 'empty', 'full'].map(box.read)).toEqual(['one\n', 'one\n', 'mine\n']);
});

describe('grep', () => {
  const files = {
    'src/lib/a.ts': 'one\r\ntwo\r\none\r\n',
    'src/b.tsx': 'one\n',
    'c.py': 'one(\n',
    'a,b.md': 'one\n',
  };
  const grep = async (input: object, unsaved = {}) => {
    const box = scratch(files);
    return (await road(box, withUnsaved(box, unsaved)).call('grep', { pattern: 'one', ...input })).text.split(
      '\n',
    );
  };
  const [a, b] = ['src/lib/a.ts', 'src/b.tsx'];

  test.each([
    [{ file_pattern: '*.ts,*.tsx' }, [b, a]],
    [{ file_pattern: '*.ts, *.tsx' }, [b, a]],
    [{ file_pattern: '*.ts *.tsx' }, [b, a]],
    [{ file_pattern: '*.ts|*.tsx' }, [b, a]],
    [{ file_pattern: '*.{ts, tsx}' }, [b, a]],
    [{ file_pattern: '*.{ts}' }, [a]],
    [{ file_pattern: 'src/,!*.tsx' }, [a]],
    [{ file_pattern: 'a,b.md' }, ['a,b.md']],
    [{ path: 'src', file_pattern: 'src/lib/*.ts' }, [a]],
    [{ path: 'src', file_pattern: 'lib/*.ts' }, [a]],
    [{ path: 'src/lib', file_pattern: './src/**/*.ts' }, [a]],
    [{ file_pattern: '/src/*.tsx' }, [b]],
    [{ type: 'py' }, ['c.py']],
    [{ pattern: 'one(', fixed_strings: true }, ['c.py']],
    [{ file_pattern: '*.go' }, [expect.stringContaining('Nothing was searched')]],
    [{ offset: 2, max_results: 1 }, [b, expect.stringContaining('Cut at 1 file')]],
  ])('lists the files for %j', async (input, found) => {
    expect(await grep({ output_mode: 'files', ...input })).toEqual(found);
  });

  test('counts, in unsaved buffers too', async () => {
    expect(await grep({ path: 'src', output_mode: 'count' }, { [b]: 'one\none\none' })).toEqual([
      `${b}:3`,
      `${a}:2`,
    ]);
  });

  test.each([{ pattern: 'two.*one', multiline: true }, { pattern: 'two\\none' }])(
    'matches %j across lines',
    async (input) => {
      expect(await grep(input)).toEqual([`${a}:2:two`, `${a}:3:one`]);
    },
  );

  test('takes context on one side, and skips matches', async () => {
    expect(await grep({ pattern: 'two', after: 1 })).toEqual([`${a}:2:two`, `${a}-3-one`]);
    expect(await grep({ path: a, offset: 1, before: 1 })).toEqual([`${a}-2-two`, `${a}:3:one`]);
  });
});

describe('a path that does not exist', () => {
  const files = {
    'Docs/cafe\u0301 9\u202fAM.md': 'text\n',
    'lib/parser.ts': '',
    'no/parsed.ts': '',
    x: '',
    X: '',
    Yy: '',
    yY: '',
  };
  async function result(tool: string, input: object) {
    const box = scratch(files);
    box.configure({ toolsSettings: { read: { deniedPaths: ['./no'] } } });
    const kiwi = await startSession(box, [call(tool, input), say('ok')], { yolo: true });
    await kiwi.run('go');
    return kiwi.model.results()[0].text;
  }

  test.each([
    ['read_file', { path: '@docs/café 9 AM.md' }, /^1\ttext\n\nThere is no .*, so Docs.* was taken/],
    ['write_file', { path: 'Docs/café 9 AM.md', content: '' }, /exists, and you have not seen/],
    ['write_file', { path: 'lib/Parser.ts', content: 'a' }, /^Created lib\/Parser.ts/],
    ['delete_file', { path: 'lib/Parser.ts' }, /does not exist. The nearest: lib\/parser.ts$/],
    ['read_file', { path: 'NO/parsed.ts' }, /^Refused/],
    ['read_file', { path: 'yy' }, /does not exist. The nearest: Yy, yY$/],
    ['read_file', { path: 'src/parser.ts' }, /The nearest: lib\/parser.ts$/],
    [
      'edit_file',
      { path: 'lib/parser.js', old_string: 'a', new_string: 'b' },
      /The nearest: lib\/parser.ts$/,
    ],
    ['ls', { path: 'libs' }, /The nearest: lib$/],
    ['ls', { path: 'lbi' }, /The nearest: lib$/],
    ['read_file', { path: 'parsed.ts' }, /Use glob/],
    ['read_file', { path: 'lib/lexer.ts' }, /Use glob/],
    ['grep', { pattern: 'a', path: 'lib/**/*.ts' }, /A glob goes in file_pattern/],
  ])('%s %j', async (tool, input, expected) => {
    expect(await result(tool, input)).toMatch(expected);
  });
});
