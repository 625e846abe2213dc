import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withUnsaved } from '../../support/buffers.ts';
import { useEnvironment } from '../../support/http.ts';
import { call, say } from '../../support/model.ts';
import { road } from '../../support/road.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

const rewrite = { operation: 'rewrite', pattern: 'old($A)', replacement: 'fresh($A, 0)' };

describe.each([
  ['a.ts', '// old(9)\nexport function greet(): void { old(1); }\n'],
  ['a.tsx', '// old(9)\nfunction greet() { return <b>{old(1)}</b>; }\n'],
  ['a.js', '// old(9)\nfunction greet() { old(1); }\n'],
  ['a.py', '# old(9)\ndef greet(): old(1)\n'],
  ['a.go', 'package a // old(9)\nfunc greet() { old(1) }\n'],
  ['a.rs', '// old(9)\nfn greet() { old(1); }\n'],
  ['a.c', '// old(9)\nint greet(void) { return old(1); }\n'],
  ['a.h', '// old(9)\nstatic int greet(void) { return old(1); }\n'],
  ['a.cpp', '// old(9)\nint greet() { return old(1); }\n'],
  ['A.java', '// old(9)\nclass A { void greet() { old(1); } }\n'],
  ['a.lua', '-- old(9)\nlocal function greet() old(1) end\n'],
  ['A.cs', '// old(9)\nclass A { void greet() { old(1); } }\n'],
  ['a.kt', '// old(9)\nfun greet() { old(1) }\n'],
  ['a.php', '<?php // old(9)\nfunction greet() { old(1); }\n'],
  ['a.rb', '# old(9)\ndef greet() old(1) end\n'],
  ['a.swift', '// old(9)\nfunc greet() { old(1) }\n'],
])('%s', (name, text) => {
  test('symbols, search and rewrite', async () => {
    const box = scratch({ [name]: text });
    const { call } = road(box);
    expect((await call('code', { operation: 'symbols', query: 'GREE' })).text).toMatch(
      /^\w\.\w+\n2: .*greet.*$/,
    );
    expect((await call('code', { operation: 'search', pattern: 'old($A)' })).text).toMatch(/^\w\.\w+:2: .*$/);
    await call('code', rewrite);
    expect(box.read(name)).toBe(text.replace('old(1)', 'fresh(1, 0)'));
  });
});

test("a rewrite keeps each file's encoding, BOM and line endings", async () => {
  const text = (call: string) => `\ufeff"🥝"; ${call};\r\nrest;\r\n`;
  const box = scratch({ 'a.js': text('old(1)'), 'b.js': Buffer.from(text('old(1)'), 'utf16le') });
  await road(box).call('code', { ...rewrite, replacement: 'fresh(\n$A)' });
  expect(box.read('a.js')).toBe(text('fresh(\r\n1)'));
  expect(readFileSync(box.path('b.js'), 'utf16le')).toBe(text('fresh(\r\n1)'));
});

test('of nested matches the outer one is rewritten, and the model is told of the rest', async () => {
  const box = scratch({ 'a.js': 'old(old(1));\n' });
  expect((await road(box).call('code', rewrite)).text).toContain('inside other matches: 1');
  expect(box.read('a.js')).toBe('fresh(old(1), 0);\n');
});

test('sees unsaved buffers and staged changes, honours ignore files, and only stages', async () => {
  const box = scratch({
    'a.js': 'old(0);\n',
    'b.js': 'other(2);\n',
    'c.js': 'old(3);\n',
    '.kiwiignore': 'c.js',
  });
  const { call, stage } = road(box, withUnsaved(box, { 'a.js': 'function typed() {}\nold(1);\n' }));
  expect((await call('code', { operation: 'symbols', path: 'a.js' })).text).toContain('typed');
  expect((await call('code', { operation: 'search', pattern: 'old($A)' })).text).toBe('a.js:2: old(1);');
  const draft = await stage(
    ['edit_file', { path: 'b.js', old_string: 'other', new_string: 'old' }],
    ['code', rewrite],
  );
  expect(draft.changes()).toMatchObject([
    { after: 'fresh(2, 0);\n' },
    { after: 'function typed() {}\nfresh(1, 0);\n' },
  ]);
  expect(box.read('b.js')).toBe('other(2);\n');
});

test('a rewrite is one approval, and changes nothing if one of its files is denied', async () => {
  const box = scratch({ 'src/a.js': 'old(1)\n', 'src/b.js': 'old(2)\n', 'vendor/c.js': 'old(3)\n' });
  box.configure({ toolsSettings: { write: { deniedPaths: ['vendor'] } } });
  const session = await startSession(box, [
    call('code', rewrite),
    call('code', { ...rewrite, path: 'src' }),
    say('done'),
  ]);
  session.submit('go');
  expect(await session.answer('yes')).toMatchObject({
    files: [{ before: 'old(1)\n' }, { before: 'old(2)\n' }],
  });
  await session.idle();
  expect(session.model.results()[0].text).toContain('deniedPaths');
  expect(['src/a.js', 'src/b.js', 'vendor/c.js'].map(box.read)).toEqual([
    'fresh(1, 0)\n',
    'fresh(2, 0)\n',
    'old(3)\n',
  ]);
});

test('language narrows the files, or says what a file without an extension is', async () => {
  const { call } = road(scratch({ 'a.js': 'old(1)\n', 'b.py': 'old(2)\n', script: 'old(3)\n' }));
  const search = async (input: object) =>
    (await call('code', { operation: 'search', pattern: 'old($A)', ...input })).text;
  expect(await search({ language: 'Python' })).toBe('b.py:1: old(2)');
  expect(await search({ language: 'py', path: 'script' })).toBe('script:1: old(3)');
  expect(await search({ path: 'script' })).toContain('Set language');
});

test.each([
  [{ operation: 'search', pattern: 'old($A)' }, 200, '200 matches', 'pattern'],
  [{ operation: 'symbols' }, 300, '300 symbols', 'query'],
])('%j says where it was cut', async (input, limit, amount, field) => {
  const lines = Array.from({ length: 301 }, (_, index) => `function f${index}() { old(${index}); }`);
  const { text, summary } = await road(scratch({ 'a.js': lines.join('\n') })).call('code', input);
  expect(
    text
      .replace(/^a.js\n/, '')
      .split('\n')
      .slice(limit),
  ).toEqual([`[Cut at ${amount}. Narrow the ${field} or path.]`]);
  expect(summary).toBe(`over ${amount}`);
});

test('a query finds its name in any case and encoding, unsaved too, and past the first files', async () => {
  const fillers = Array.from({ length: 300 }, (_, index) => [`a${index}.js`, 'grüßen();\n']);
  const box = scratch({
    ...Object.fromEntries(fillers),
    'latin.js': Buffer.from('// Schöne Grüße für die Käufer\nfunction Grüßen() {}\n', 'latin1'),
    'method.js': 'class Host {\n  grüßen() {}\n}\n',
    'typed.js': '',
    'was.js': 'function grüßen() {}\n',
    'wide.js': Buffer.from('\ufefffunction GRÜßEN() {}\n', 'utf16le'),
  });
  const { call } = road(box, withUnsaved(box, { 'typed.js': 'function grüßen() {}\n', 'was.js': '\n' }));
  const files = async (query: string) =>
    (await call('code', { operation: 'symbols', query })).text.match(/^\w+\.js$/gm);
  expect(await files('grüßen')).toEqual(['latin.js', 'method.js', 'typed.js', 'wide.js']);
  expect(await files('host.grü')).toEqual(['method.js']);
});

test("a project's sgconfig is never read", async () => {
  // Reading either would be an error.
  const box = scratch({ 'a.js': 'old(1)\n', 'sgconfig.yml': 'ruleDirs: [: not yaml' });
  box.write({ '../tmp/sgconfig.yml': 'ruleDirs: [: not yaml' });
  useEnvironment({ TMPDIR: box.env.TMPDIR });
  const result = await road(box).call('code', { operation: 'search', pattern: 'old($A)' });
  expect(result.text).toBe('a.js:1: old(1)');
});

test.each([
  [{ operation: 'search' }, 'needs a pattern'],
  [{ operation: 'search', pattern: 'a; b;' }, 'not one whole javascript'],
  [{ operation: 'search', pattern: 'x', language: 'cobol' }, 'Use one of'],
  [{ operation: 'symbols', path: 'gone' }, 'does not exist'],
  [{ operation: 'rewrite', pattern: 'old($A)' }, 'needs a replacement'],
  [{ ...rewrite, replacement: 'fresh($B)' }, '$B'],
  [{ ...rewrite, pattern: 'absent($A)' }, 'Nothing to rewrite'],
])('bad input %j', async (input, message) => {
  const result = await road(scratch({ 'a.js': 'old(1)\n' })).call('code', input);
  expect(result).toEqual({ isError: true, text: expect.stringContaining(message) });
});
