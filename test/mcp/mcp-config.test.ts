import { readFileSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mcpFile, readEntries, saveEntry } from '../../lib/mcp/config.ts';
import { parseEntry } from '../../lib/mcp/entry.ts';
import { mayBelongTo, wireNameOf } from '../../lib/mcp/names.ts';
import { adaptSchema } from '../../lib/mcp/schema.ts';
import { Variables } from '../../lib/mcp/variables.ts';
import { startServers } from '../support/mcp.ts';
import { scratch } from '../support/scratch.ts';

test.each([
  ['bare', '{"db": {"command": "x"}}'],
  ['wrapped, beside other settings', '{"theme": "dark", "mcpServers": {"db": {"command": "x"}}}'],
  ["with VS Code's wrapper", '{"servers": {"db": {"command": "x"}}, "inputs": []}'],
  [
    'with a BOM, CRLF, comments and commas',
    '\ufeff{\r\n// mine\r\n"$schema": "s", "db": {"command": "x",},\r\n}',
  ],
])('mcp.json is read %s', (_form, text) => {
  scratch().configure(text, 'mcp.json');
  expect([...readEntries()]).toEqual([['db', { command: 'x' }]]);
});

test('a broken mcp.json is named and never overwritten', () => {
  const { warnings, mcp } = startServers(scratch(), '{"db": {"command": "x"');
  expect(warnings).toEqual([expect.stringMatching(/mcp\.json:1:\d+: not valid JSON/)]);
  expect(mcp.all).toEqual([]);
  expect(() => saveEntry('other', { command: 'y' })).toThrow(/not valid JSON/);
  expect(readFileSync(mcpFile(), 'utf8')).toBe('{"db": {"command": "x"');
});

test('saving keeps the wrapper and comments, and makes the file private', () => {
  scratch().configure('{\n  // mine\n  "mcpServers": { "db": { "command": "x" } }\n}', 'mcp.json');
  saveEntry('web', { url: 'http://127.0.0.1/' });
  saveEntry('db', undefined);
  expect([...readEntries().keys()]).toEqual(['web']);
  expect(readFileSync(mcpFile(), 'utf8')).toMatch(/\/\/ mine\s+"mcpServers": \{\s+"web"/);
  expect(statSync(mcpFile()).mode & 0o777).toBe(0o600);
});

test.each([
  ['a', 'npx x', /must be an object/],
  ['a', {}, /needs a "command" or a "url"/],
  ['a', { command: 'x', args: '-y x' }, /"args" must be a list/],
  ['a', { command: 'x', type: 'sse' }, /needs a "url"/],
  ['a', { command: 'x', disabled: 'true' }, /"disabled" must be true or false/],
  ['a', { command: 'x', timeout: 60 }, /milliseconds/],
  ['a', { command: 'x', env: { A: `\${NOT_SET_ANYWHERE}` } }, /NOT_SET_ANYWHERE is not set/],
  ['a', { url: 'example.test/mcp' }, /http or https/],
  ['a', { url: 'https://example.test', type: 'ws' }, /"type" must be/],
  ['a', { url: 'https://example.test', headers: { A: 'x\r\nB: y' } }, /header "A"/],
  ['a/b', { command: 'x' }, /its name/],
])('the entry %s %j is refused', (name, entry, reason) => {
  expect(() => parseEntry(name, entry, { dirs: scratch().dirs, variables: new Variables() })).toThrow(reason);
});

test('a value is filled in as text into fixed arguments', () => {
  process.env.ODD = `$& "\${HOME}"`;
  expect(new Variables().expand({ a: ['$ODD', '$$ODD $5'], n: 1 })).toEqual({
    a: [process.env.ODD, '$ODD $5'],
    n: 1,
  });
});

test('wire names are legal, unique and lead back to their server', () => {
  const part = fc.string({
    unit: fc.constantFrom('a', '_', '.', 'é', 'x'.repeat(30)),
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.tuple(part, part), { selector: String, minLength: 40, maxLength: 80 }),
      (pairs) => {
        const names = pairs.map(([server, tool]) => wireNameOf(server, tool));
        expect(new Set(names).size).toBe(pairs.length);
        expect(
          names.filter((name, at) => !/^[\w-]{1,64}$/.test(name) || !mayBelongTo(pairs[at][0], name)),
        ).toEqual([]);
      },
    ),
    { seed: 6 },
  );
  expect(wireNameOf('github', 'create_issue')).toBe('github__create_issue');
});

test('a union or reference at the root of a schema becomes one object', () => {
  const [kind, id, path] = [(name: string) => ({ const: name }), { type: 'number' }, { type: 'string' }];
  const $defs = {
    byPath: { type: 'object', properties: { kind: kind('path'), path }, required: ['kind', 'path'] },
  };
  const byId = { properties: { kind: kind('id'), id }, required: ['kind', 'id'] };
  expect(adaptSchema({ $defs, oneOf: [byId, { $ref: '#/$defs/byPath' }, { type: 'null' }] })).toEqual({
    $defs,
    type: 'object',
    description: 'Give one of: kind + id; kind + path.',
    properties: { kind: { anyOf: [kind('id'), kind('path')] }, id, path },
    required: ['kind'],
  });
  expect(adaptSchema({ allOf: [byId, { properties: { path }, required: ['path'] }] }).required).toEqual([
    'kind',
    'id',
    'path',
  ]);
  expect(() => adaptSchema({ $defs: { a: { $ref: '#/$defs/a' } }, $ref: '#/$defs/a' })).toThrow(/itself/);
});
