import { expect, test } from 'vitest';
import { placesIn } from '../../lib/workspace/places.ts';
import { startChat } from '../support/chat.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';

const FILES = { 'a.txt': 'one\ntwo\nthree\n', 'src/b.ts': 'four\n', 'node_modules/x/i.js': '' };
const LIST = `return vim.tbl_map(function(entry)
  return ('%s:%d %s'):format(vim.fn.fnamemodify(vim.fn.bufname(entry.bufnr), ':.'), entry.lnum, entry.text)
end, vim.fn.getqflist())`;
const MINE = ':call setqflist([#{filename: "a.txt", lnum: 1, text: "mine"}])<CR>';

test.each([
  ['gcc', 'src/b.ts:3:7: error: no such thing', 'error: no such thing'],
  ['tsc', '\u001b[96msrc/b.ts\u001b[0m(3,7): error TS2304: No name', 'error TS2304: No name'],
  ['Python', 'Traceback:\n  File "ROOT/src/b.ts", line 3, in main', 'in main'],
  [
    'Node',
    'Error: boom\n    at f (file://ROOT/src/b.ts:3:7)\n    at g (ROOT/node_modules/x/i.js:1:1)',
    'Error: boom',
  ],
  [
    'rustc',
    'error: no\r\n --> src/b.ts:3:7\r\n --> src/b.ts:3:9\r\nhttp://localhost:80 /etc/passwd:1',
    'error: no',
  ],
])('the project’s places are found in the output of %s', (_, output, text) => {
  const box = scratch(FILES);
  const dirs = { project: box.project, cwd: box.project };
  expect(placesIn(output.replaceAll('ROOT', box.project), dirs)).toEqual([
    { path: box.path('src/b.ts'), line: 3, text },
  ]);
});

test('shown places and failures get lists of their own, and the user’s list and focus stay', async () => {
  const places = [
    { path: 'a.txt', line: 2, text: 'look here' },
    { path: 'gone.txt', line: 1, text: 'nothing' },
  ];
  const failures = Array.from({ length: 11 }, (_, run) =>
    call('bash', { command: `echo a.txt:3: bad ${run}; exit 1` }),
  );
  const box = scratch(FILES);
  box.configure({ toolsSettings: { shell: { allowedCommands: ['.*'] } } });
  const show = call('use_tool', { tool_id: 'show', input: { title: 'Findings', places } });
  const chat = await startChat(box, [show, ...failures, say('Over.')], { args: ['a.txt'] });
  await chat.keys(`${MINE}:Kiwi go<CR>`);
  await chat.sees('Over.');
  expect(chat.model.results()[0].text).toMatch(/1 place.*gone\.txt/);
  expect([await chat.lua(LIST), await chat.focus()]).toEqual([['a.txt:3 bad 10'], 'a.txt']);
  await chat.command('silent colder');
  expect(await chat.lua(LIST)).toEqual(['a.txt:2 look here']);
  await chat.command('silent colder');
  expect(await chat.lua(LIST)).toEqual(['a.txt:1 mine']);
});

test('/each follows the lines as they move, ticks off what is done, and leaves what was refused', async () => {
  const box = scratch(FILES);
  const edit = (from: string, to: string) =>
    call('edit_file', { path: 'a.txt', old_string: from, new_string: to });
  const script = [edit('two', 'two\nmore'), say('A.'), edit('three', 'THREE'), say('B.'), say('C.')];
  const chat = await startChat(box, script, { args: ['a.txt'] });
  await chat.lua(`vim.fn.setqflist({
    { filename = 'a.txt', lnum = 1, text = 'quiet' },
    { filename = 'a.txt', lnum = 3, text = 'quiet' },
    { filename = 'src/b.ts', lnum = 1, text = 'quiet' } })`);
  await chat.keys(':Kiwi /each shout<CR>');
  await chat.answer('y');
  await chat.sees('THREE');
  await chat.answer('n');
  await chat.sees('2 places ticked off, and 1 left');
  expect(await chat.transcript()).toContain('Entry 2 of 3: @a.txt:4');
  expect(await chat.lua(LIST)).toEqual(['a.txt:1 ✓ quiet', 'a.txt:4 quiet', 'src/b.ts:1 ✓ quiet']);
});

test.each([
  [
    'indentation',
    'a.py',
    'class A:\n  def one(self):\n    if x:\n\n      pass\n  def two(self):\n    pass\n',
    5,
    '2-5',
    [],
  ],
  ['treesitter', 'a.lua', 'local x\nlocal function f()\n  if x then\n    g(x)\n  end\nend\n', 4, '2-6', []],
  ['a server', 'a.ts', 'class A {\n  one() {\n    return 1;\n  }\n  two() {}\n}\n', 3, '2-4', ['tsc']],
] as const)('@function finds the function by %s', async (_, name, text, line, range, servers) => {
  const box = scratch({ [name]: text, 'tsconfig.json': '{}' });
  const chat = await startChat(box, [say('Seen.')], { args: [name], servers: [...servers] });
  await expect.poll(() => chat.lua('return #vim.lsp.get_clients({ bufnr = 0 })')).toBe(servers.length);
  if (servers.length)
    await chat.lua(`vim.lsp.buf_request_sync(0, 'textDocument/documentSymbol',
      { textDocument = vim.lsp.util.make_text_document_params() }, 40000)`);
  await chat.keys(`${line}G:Kiwi explain @function<CR>`);
  await chat.sees('Seen.');
  expect(await chat.transcript()).toContain(`Function ${name}:${range}`);
});

test('@terminal brings the output of Neovim’s terminal', async () => {
  const chat = await startChat(scratch(), [say('Seen.')]);
  await chat.keys(':terminal echo $((6 * 7)) errors<CR>');
  await chat.sees('42 errors');
  await chat.keys(':Kiwi why @terminal<CR>');
  await chat.sees('Seen.');
  expect(JSON.stringify(chat.model.requests[0])).toContain('42 errors');
});
