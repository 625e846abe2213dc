import { expect, test } from 'vitest';
import { startAgent } from '../nvim/agent.ts';
import { PROJECTS, SERVERS } from '../nvim/projects.ts';

test.each(SERVERS)(
  '%s, just started, renames across unsaved, unopened and emoji files in one approval',
  async (server) => {
    const { files, names, comment } = PROJECTS[server];
    const [lib, main, other] = names;
    const original = (name: string) => (files as Record<string, string>)[name];
    const renamed = (name: string) => original(name).replaceAll('greet', 'welcome');
    const { box, nvim, session, begin, result } = await startAgent(files, {
      servers: [server],
      mode: 'ask',
      args: [main],
    });
    await nvim.lua('vim.api.nvim_buf_set_lines(0, 0, 0, true, { ... })', comment);

    begin('lsp', { operation: 'rename', path: main, line: 4, symbol: 'greet', new_name: 'welcome' });
    await session.answer('yes');
    expect(await result()).toMatch(/^Renamed greet to welcome: \d places in 3 files/);
    expect(session.events.filter(({ type }) => type === 'request')).toHaveLength(1);
    expect([box.read(lib), box.read(main), box.read(other)]).toEqual([
      renamed(lib),
      original(main),
      renamed(other),
    ]);
    expect(`${(await nvim.lines()).join('\n')}\n`).toBe(`${comment}\n${renamed(main)}`);
    await nvim.keys('u');
    expect(`${(await nvim.lines()).join('\n')}\n`).toBe(`${comment}\n${original(main)}`);
    await expect.poll(() => nvim.lua('return #vim.api.nvim_list_bufs()')).toBe(1);
  },
);

test.each(SERVERS)('%s finds its way around', async (server) => {
  const { files, names } = PROJECTS[server];
  const [lib, main, other] = names;
  const { box, lsp } = await startAgent(files, { servers: [server] });
  if (server === 'clangd') {
    // It knows calls only from its index, which needs a build.
    const build = ['lib.c', main, other].map((file) => ({
      directory: box.project,
      file,
      command: `cc -c ${file}`,
    }));
    box.write({
      'lib.c': 'int greet(const char *name) { return *name; }\n',
      'compile_commands.json': JSON.stringify(build),
    });
  }
  const defined = `^${lib.replace('.h', '.[ch]')}:1: `;
  const at = { path: main, line: 3, symbol: 'greet' };
  const references = await lsp({ operation: 'references', ...at });
  for (const place of [`${main}:3: return greet(`, `${other}:2: `]) expect(references).toContain(place);
  expect(await lsp({ operation: 'definition', path: other, line: 2, symbol: 'greet' })).toMatch(
    new RegExp(`${defined}.*greet\\(`),
  );
  const character = files[main].split('\n')[2].indexOf('greet') + 2;
  expect(await lsp({ operation: 'references', path: main, line: 3, character })).toBe(references);
  expect(await lsp({ operation: 'hover', ...at })).toMatch(/greet.*name/s);
  expect(await lsp({ operation: 'document_symbols', path: main })).toMatch(
    new RegExp(`^${main}\n(.*\n)*2-\\d: function run`),
  );
  expect(await lsp({ operation: 'workspace_symbols', query: 'greet' })).toMatch(
    new RegExp(`${defined}function greet`, 'm'),
  );
  expect(await lsp({ operation: 'incoming_calls', ...at })).toContain(`${main}:3: in run: return greet(`);
  expect(await lsp({ operation: 'outgoing_calls', path: main, symbol: 'run' })).toMatch(
    new RegExp(`${defined}greet`),
  );
  expect(await lsp({ operation: 'diagnostics', path: main })).toBe('No diagnostics found.');
});

test.each(SERVERS)('%s reports what an edit introduced, and only that', async (server) => {
  const { files, names, mistake, comment } = PROJECTS[server];
  const main = names[1];
  const { use, lsp } = await startAgent(files, { servers: [server] });
  const edit = (old_string: string, new_string: string) =>
    use('edit_file', { path: main, old_string, new_string });
  expect(await edit(mistake[0], mistake[1])).toContain(`New diagnostics:\n${main}:3: error: `);
  expect(await edit('  return', `  ${comment}\n${server === 'pyright' ? '  ' : ''}  return`)).toContain(
    'No new diagnostics in',
  );
  expect(await lsp({ operation: 'diagnostics', path: main })).toContain(`${main}:4: error: `);
  expect(await edit(mistake[1], mistake[0])).toContain('No new diagnostics in');
});

test.each(['tsc', 'pyright'] as const)(
  '%s reports what an edit broke in another open file',
  async (server) => {
    const { files, names, breakage } = PROJECTS[server];
    const { use, lsp } = await startAgent(files, { servers: [server], args: [names[1]] });
    const result = await use('edit_file', {
      path: names[0],
      old_string: breakage[0],
      new_string: breakage[1],
    });
    expect(result).toContain(`${names[1]}:3: error: `);
    expect(await lsp({ operation: 'diagnostics' })).toContain(`${names[1]}:3: error: `);
  },
);

test('tsc knows implementations and types, follows a moved file, and fixes an import', async () => {
  const shapes =
    'export interface Shape { area(): number }\nexport class Box implements Shape {\n  area() { return 1; }\n}\nexport const box = new Box();\n';
  const files = {
    ...PROJECTS.tsc.files,
    'shapes.ts': shapes,
    'bare.ts': "export const text = greet('c');\n",
  };
  const { box, lsp } = await startAgent(files, { servers: ['tsc'], args: ['lib.ts'] });
  expect(await lsp({ operation: 'implementation', path: 'shapes.ts', line: 1, symbol: 'Shape' })).toContain(
    'shapes.ts:2: ',
  );
  expect(await lsp({ operation: 'type_definition', path: 'shapes.ts', symbol: 'box' })).toMatch(
    /^shapes.ts:2: /,
  );

  expect(await lsp({ operation: 'rename_file', path: 'lib.ts', new_name: 'src/words.ts' })).toMatch(
    /imports in 2 files.*No new diagnostics/s,
  );
  expect(box.read('src/words.ts')).toBe(files['lib.ts']);
  expect(box.read('other.ts')).toBe(files['other.ts'].replace('./lib', './src/words'));

  const at = { operation: 'code_action', path: 'bare.ts', line: 1 };
  expect(await lsp(at)).toMatch(/^- .*import.*words/im);
  expect(await lsp({ ...at, action: 'no such thing' })).toMatch(/^ERROR There is no action/);
  expect(await lsp({ ...at, action: 'import from' })).toMatch(/^Applied/);
  expect(box.read('bare.ts')).toMatch(/^import { greet } from .\.\/src\/words/);
});

test("clangd's fixes and tweaks become change sets, which can be refused", async () => {
  const text = 'int pick(int a) {\n  return 2 * (a + 1);\n}\nint one(void) { return 1 }\n';
  const { box, nvim, session, lsp, begin, result } = await startAgent(
    { 'a.c': text },
    { servers: ['clangd'], mode: 'ask', args: ['a.c'] },
  );
  const extract = { operation: 'code_action', path: 'a.c', line: 2, symbol: 'a + 1', action: 'extract sub' };
  begin('lsp', extract);
  await session.answer('no');
  await result();
  expect(`${(await nvim.lines()).join('\n')}\n`).toBe(text);
  for (const input of [extract, { operation: 'code_action', path: 'a.c', line: 5, action: "insert ';'" }]) {
    begin('lsp', input);
    await session.answer('yes');
    expect(await result()).toMatch(/^Applied/);
  }
  expect(box.read('a.c')).toMatch(/placeholder = a \+ 1;.*return 1;/s);
  expect(await lsp({ operation: 'type_definition', path: 'a.c', line: 3, symbol: 'pick' })).toMatch(
    /^ERROR Line 3 is `return 2.*on line 1/,
  );
});

test('a rename changes nothing if one of its files is denied, or conflicts with typing', async () => {
  const { files, names } = PROJECTS.tsc;
  const settings = { toolsSettings: { write: { deniedPaths: ['./secret.ts'] } } };
  const more = { ...files, 'secret.ts': "import { run } from './main';\nrun();\n" };
  const { box, nvim, session, lsp, begin, result } = await startAgent(more, {
    servers: ['tsc'],
    mode: 'ask',
    args: ['main.ts'],
    settings,
  });
  expect(await lsp({ operation: 'rename', path: 'main.ts', symbol: 'run', new_name: 'go' })).toMatch(
    /^ERROR.*deniedPaths/s,
  );

  begin('lsp', { operation: 'rename', path: 'lib.ts', symbol: 'greet', new_name: 'welcome' });
  await session.request();
  await nvim.keys('3GA // mine<Esc>');
  await session.answer('yes');
  expect(await result()).toMatch(/^ERROR.*main\.ts/s);
  expect(names.map(box.read)).toEqual([files['lib.ts'], files['main.ts'], files['other.ts']]);
  expect((await nvim.lines()).join('\n')).toContain(
    "export function run(): string {\n  return greet('a'); // mine",
  );
});

test("a denied file shows neither in a hover nor in an edit's diagnostics", async () => {
  const files = {
    ...PROJECTS.tsc.files,
    'vault.ts': "import { greet } from './lib';\nexport const code = 'classified';\ngreet(code);\n",
    'use.ts': "import { code } from './vault';\nexport const size = code.length;\n",
  };
  const settings = { toolsSettings: { read: { deniedPaths: ['./vault.ts'] } } };
  const { nvim, lsp, use } = await startAgent(files, { servers: ['tsc'], args: ['vault.ts'], settings });
  await nvim.keys(':split main.ts<CR>');
  const hover = (symbol: string) => lsp({ operation: 'hover', path: 'use.ts', line: 2, symbol });
  expect(await hover('size')).toContain('number');
  expect(await hover('code')).toMatch(/^ERROR.*deniedPaths/);

  const result = await use('edit_file', {
    path: 'lib.ts',
    old_string: 'name: string',
    new_string: 'name: number',
  });
  expect(result).toMatch(/main\.ts:3: error.*1 left out/s);
  expect(result).not.toContain('vault');
});
