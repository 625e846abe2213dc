import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { kiwi, turn } from '../support/kiwi.ts';
import { call, say } from '../support/model.ts';
import { startNvim } from '../support/nvim.ts';
import { enter, nvimCommand, running, startDesk } from '../support/pane.ts';
import { kiwiBin, type Scratch, scratch } from '../support/scratch.ts';

const SHOUT = { path: 'a.txt', old_string: 'one', new_string: 'ONE' };

async function startAgent(box: Scratch, flags: string[] = []) {
  const client = new Client({ name: 'some-agent', version: '1' });
  const args = [kiwiBin, 'serve', '--mcp', ...flags];
  const env = box.env as Record<string, string>;
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: box.project }));
  onTestFinished(() => client.close());
  const use = async (name: string, input: Record<string, unknown> = {}, signal?: AbortSignal) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { signal });
    return { isError, text: (content as { text: string }[]).map(({ text }) => text).join('\n') };
  };
  return { client, use };
}

test('reads unsaved text and the selection, and keeps what a rule denies out of both', async () => {
  const box = scratch({ 'a.txt': 'one\ntwo\n', 'secret.txt': 'hidden\n' });
  box.configure({ toolsSettings: { read: { deniedPaths: ['secret.txt'] } } });
  const nvim = await startNvim(box, { args: ['a.txt', 'secret.txt'] });
  const { client, use } = await startAgent(box, ['--nvim', nvim.socket]);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'read_file grep show edit_file multi_edit write_file lsp editor_state',
  );
  expect(await running(box)).toEqual([]);

  await nvim.keys('Gotyped<Esc>Vk<Esc>');
  expect((await use('read_file', { path: 'a.txt' })).text).toContain('3\ttyped');
  expect((await use('grep', { pattern: 'typed|hidden' })).text).toMatch(/^(?!.*hidden).*typed/s);
  expect((await use('editor_state')).text).toBe(
    'Cursor: a.txt:2\nOpen files: a.txt (unsaved)\nLast selection: a.txt:2-3\n2\ttwo\n3\ttyped',
  );
  await use('show', { title: 'Look', places: [{ path: 'a.txt', line: 2, text: 'here' }] });
  await expect.poll(() => nvim.lua('return vim.fn.getqflist()')).toMatchObject([{ lnum: 2, text: 'here' }]);

  await nvim.keys(':hide buffer secret.txt<CR>V<Esc>');
  expect((await use('editor_state')).text).not.toMatch(/secret|hidden/);
  expect(await use('read_file', { path: 'secret.txt' })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/^Refused/),
  });
  expect(await use('read_file', {})).toEqual({
    isError: true,
    text: 'Bad input for read_file: path is missing.',
  });
  expect((await use('bash', { command: 'true' })).text).toContain('no such tool');

  const refused = await use('edit_file', SHOUT);
  expect(refused.text).toMatch(/nobody can be asked.*has Kiwi's plugin/s);
  expect((await nvim.lines('a.txt'))[0]).toBe('one');
});

test('asks in Neovim hunk by hunk, and the chat there can rewind the change', async () => {
  const box = scratch({ 'a.txt': 'one\n\n\n\ntwo\n' });
  const nvim = await startChat(box, [], { args: ['a.txt'] });
  const { use } = await startAgent(box, ['--nvim', nvim.socket]);
  const edits = ['one', 'two'].map((word) => ({ old_string: word, new_string: word.toUpperCase() }));
  const edited = use('multi_edit', { path: 'a.txt', edits });
  await nvim.sees('Kiwi 1/2');
  await nvim.listening();
  await nvim.keys('\\kr\\kx\\ka');
  expect(await edited).toMatchObject({ isError: false, text: expect.stringContaining('refused hunk 1') });
  expect(box.read('a.txt')).toBe('one\n\n\n\nTWO\n');

  const second = use('edit_file', SHOUT);
  await nvim.listening();
  await nvim.keys('\\ki');
  await nvim.sees('some-agent: Edit a.txt');
  await nvim.answer('y');
  await second;
  expect(box.read('a.txt')).toBe('ONE\n\n\n\nTWO\n');
  await nvim.idle();
  await nvim.keys(':Kiwi /rewind 1 files<CR>');
  await expect.poll(() => box.read('a.txt')).toBe('one\n\n\n\nTWO\n');
});

test("asks beside Neovim's own conversation, whose requests come first, and passes on a reason", async () => {
  const box = scratch({ 'a.txt': 'one\n', 'b.txt': 'bee\n' });
  const own = call('edit_file', { path: 'b.txt', old_string: 'bee', new_string: 'BEE' });
  const nvim = await startChat(box, [say('Hello.'), own, say('Done.')], { args: ['a.txt'] });
  await nvim.keys(':Kiwi hi<CR>');
  await nvim.sees('Hello.');
  const { use } = await startAgent(box, ['--nvim', nvim.socket]);
  const edited = use('edit_file', SHOUT);
  await nvim.sees('? Edit a.txt');
  await nvim.lua('vim.cmd("Kiwi go")');
  await nvim.sees('? Edit b.txt');
  await nvim.answer('y');
  await nvim.sees(/Done\..*\? Edit a\.txt/s);
  await nvim.answer('r');
  await nvim.sees('Why not?');
  await nvim.keys('too loud<CR>');
  expect(await edited).toEqual({ isError: true, text: 'The user refused, and said: too loud' });
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['one\n', 'BEE\n']);
});

test('a proposal goes when its call is cancelled, and is refused when Neovim closes', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const nvim = await startChat(box, [], { args: ['a.txt'] });
  const { client, use } = await startAgent(box, ['--nvim', nvim.socket]);
  const cancel = new AbortController();
  const cancelled = use('edit_file', SHOUT, cancel.signal).catch(() => 'cancelled');
  await nvim.sees('Kiwi 1/1');
  cancel.abort();
  expect(await cancelled).toBe('cancelled');
  await expect.poll(nvim.state).toBe('off');

  const edited = use('edit_file', SHOUT);
  await nvim.sees('Kiwi 1/1');
  void nvim.lua('vim.cmd("qall!")').catch(() => {});
  expect(await edited).toMatchObject({ isError: true, text: expect.stringContaining('The editor closed') });
  expect(box.read('a.txt')).toBe('one\n');
  await client.close();
  expect(await running(box)).toEqual([]);
});

test("finds the project's Neovim though it opened later and the agent hides tmux", async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const { use } = await startAgent(box);
  expect((await use('editor_state')).text).toContain('No Neovim');
  const desk = await startDesk(box, []);
  const editor = desk.split(nvimCommand(box, { plugin: true, args: ['a.txt'] }));
  await editor.waitFor('one');
  const edited = use('edit_file', SHOUT);
  await editor.waitFor('Kiwi 1/1');
  enter(desk.shell, 'kiwi answer yes');
  expect(await edited).toMatchObject({ isError: false });
  expect(box.read('a.txt')).toBe('ONE\n');
});

test('the language server judges a proposal, renames, and reports what an edit broke', async () => {
  const box = scratch({ 'a.py': 'def one():\n    pass\n\none()\n' });
  const nvim = await startChat(box, [], { args: ['a.py'], servers: ['pyright'] });
  const { use } = await startAgent(box, ['--nvim', nvim.socket]);
  const approve = async (shown: string) => {
    await nvim.sees(shown);
    await nvim.listening();
    await nvim.keys('\\ky');
  };
  const [renamed] = await Promise.all([
    use('lsp', { operation: 'rename', path: 'a.py', line: 1, symbol: 'one', new_name: 'two' }),
    approve('def two'),
  ]);
  expect([renamed.isError, box.read('a.py')]).toEqual([false, 'def two():\n    pass\n\ntwo()\n']);
  const [broken] = await Promise.all([
    use('edit_file', { path: 'a.py', old_string: '\ntwo()', new_string: '\nthree()' }),
    approve('"three" is not defined'),
  ]);
  expect(broken.text).toContain('"three" is not defined');
});

test("flags allow, and only the hooks about tools run: the session and the servers are the agent's", async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const note = (word: string) => [{ hooks: [{ type: 'command', command: `echo ${word} >> log` }] }];
  box.configure({ hooks: { SessionStart: note('start'), PreToolUse: note('tool'), Stop: note('stop') } });
  box.configure({ other: { command: 'sh', args: ['-c', 'echo server >> log'] } }, 'mcp.json');
  const { client, use } = await startAgent(box, ['--allow-writes', '--no-nvim']);
  expect(await use('write_file', { path: 'b.txt', content: 'new\n' })).toMatchObject({ isError: false });
  expect(await use('write_file', { path: '../c.txt', content: 'new\n' })).toMatchObject({ isError: true });
  await client.close();
  expect([box.read('b.txt'), box.read('log')]).toEqual(['new\n', 'tool\ntool\n']);
});

test('Kiwi does not start itself from a file that it shares with another agent', async () => {
  const box = scratch();
  box.configure({ kiwi: { command: 'kiwi', args: ['serve', '--mcp'] } }, 'mcp.json');
  expect((await turn(box, [], [], '/context')).stdout).toContain("offers Kiwi's own tools to other agents");
  expect(await kiwi(box, ['serve', '--mcp', '--continue'])).toMatchObject({ exitCode: 2 });
});
