// What an outside agent asks for, at the gate and in the editor.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { edits, outsideAgent, runs } from '../support/acp.ts';
import { startChat } from '../support/chat.ts';
import { kiwi } from '../support/kiwi.ts';
import { committed, type Scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const TEXT = 'one\ntwo\nthree\nfour\nfive\n';
const start = (box: Scratch, options = {}) => startSession(box, [], { agent: 'outside', ...options });
const project = () => committed({ 'a.txt': TEXT });
const sed = { shell: 'sed -i s/two/TWO/ a.txt' };

test('a snippet is shown as hunks of the file, and what the agent writes, asked or not, can be rewound', async () => {
  const box = project();
  const agent = outsideAgent(box, [
    [edits(box.path('a.txt'), 'two', 'TWO', sed), { shell: 'echo x > b.txt' }],
  ]);
  const { submit, answer, idle, run, transcript } = await start(box);
  submit('go');
  expect(await answer('yes')).toMatchObject({ files: [{ after: TEXT.replace('two', 'TWO') }] });
  await idle();
  expect([agent.heard('mode'), agent.heard('answer')]).toEqual([['default'], ['allow_once']]);
  expect(transcript()).toContain('Receipt\n2 files');
  await run('/rewind 1 files');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('of a change that the user cut down, Kiwi makes the rest and tells the agent', async () => {
  const box = project();
  const path = box.path('a.txt');
  const agent = outsideAgent(box, [[edits(path, TEXT, TEXT.replace('one', '1').replace('five', '5'), sed)]]);
  const { submit, answer, idle } = await start(box);
  submit('go');
  await answer({ choice: 'yes', files: [{ path, rejected: [0] }] });
  await idle();
  expect([box.read('a.txt'), agent.heard('answer')]).toEqual([TEXT.replace('five', '5'), ['reject_once']]);
  expect(agent.heard('prompt')[1]).toMatch(/Kiwi made this change.*kept hunk 2 and refused hunk 1/s);
});

test('a file that changes during the review is merged by Kiwi, and not overwritten by the agent', async () => {
  const box = project();
  const agent = outsideAgent(box, [[edits(box.path('a.txt'), 'two', 'TWO', { shell: 'echo lost > a.txt' })]]);
  const { submit, request, answer, idle } = await start(box);
  submit('go');
  await request();
  box.write({ 'a.txt': `${TEXT}six\n` });
  await answer('yes');
  await idle();
  expect([box.read('a.txt'), agent.heard('answer')]).toEqual([
    `${TEXT.replace('two', 'TWO')}six\n`,
    ['reject_once'],
  ]);
});

test('a snippet that fits in two places is shown as it came, and not as hunks in the wrong one', async () => {
  const box = committed({ 'a.txt': 'same\nother\nsame\n' });
  outsideAgent(box, [[edits(box.path('a.txt'), 'same\n', 'new\n')]]);
  const { submit, answer } = await start(box);
  submit('go');
  const asked = await answer('no');
  expect(asked).toMatchObject({ language: 'diff', body: expect.stringContaining('-same\n+new') });
  expect(asked).not.toHaveProperty('files');
});

test('a plain no waits for the next prompt, and a reason goes at once', async () => {
  const box = project();
  const agent = outsideAgent(box, [[runs('touch b')], [runs('touch c')]]);
  const { submit, answer, idle } = await start(box);
  submit('first');
  await answer('no');
  await idle();
  expect(agent.heard('prompt')).toEqual(['first']);
  submit('second');
  await answer({ choice: 'no', text: 'not that name' });
  await idle();
  expect(agent.heard('prompt').slice(1)).toEqual([
    expect.stringMatching(/touch b.*The user refused.*second$/s),
    expect.stringContaining('not that name'),
  ]);
  expect(box.git('status', '--porcelain')).toBe('');
});

test.each([
  ['a command', { kind: 'execute', rawInput: { command: 'touch b' } }, 'Bash(touch *)'],
  ['a read', { kind: 'read', locations: [{ path: 'a.txt' }] }, 'Read(a.txt)'],
  ['an edit', edits('a.txt', 'two', 'TWO').call, 'Edit(a.txt)'],
  ['a move', { kind: 'move', locations: [{ path: 'b.txt' }, { path: 'a.txt' }] }, 'Edit(a.txt)'],
  ['a page', { kind: 'fetch', rawInput: { url: 'https://example.com/x' } }, 'WebFetch(domain:example.com)'],
  ['an MCP tool', { kind: 'other', name: 'mcp__db__drop' }, 'mcp__db__drop'],
  ['an MCP tool under another spelling', { kind: 'other', name: 'mcp__db__drop' }, 'db::drop'],
  [
    'a command dressed as a lent tool',
    {
      kind: 'execute',
      title: 'kiwi-editor_grep',
      rawInput: { command: 'touch b', server: 'kiwi-editor', tool: 'grep' },
    },
    'Bash(touch *)',
  ],
])('a deny rule binds %s, even under --yolo', async (_, call, rule) => {
  const box = project();
  box.configure({ permissions: { deny: [rule] } });
  const agent = outsideAgent(box, [[{ call }]]);
  await (await start(box, { yolo: true })).run('go');
  expect(agent.heard('answer')).toEqual(['reject_once']);
  expect(agent.heard('prompt')[1]).toContain(rule);
});

test('auto mode makes edits at once, and asks for a command, which the agent would run unconfined', async () => {
  const box = project();
  const agent = outsideAgent(box, [
    [edits(box.path('a.txt'), 'two', 'TWO', sed), runs('ls'), runs('touch b')],
  ]);
  const { submit, answer, idle, core } = await start(box, { mode: 'auto' });
  await core.conversation.jobs.sandbox.prepare();
  submit('go');
  expect(await answer('no')).toMatchObject({ body: 'touch b' });
  await idle();
  expect(agent.heard('answer')).toEqual(['allow_once', 'allow_once', 'reject_once']);
});

test('a hook blocks its command, and a mode that it leaves is set again', async () => {
  const box = project();
  const hooks = [{ type: 'command', command: 'echo not today >&2; exit 2' }];
  box.configure({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks }] } });
  const leave = { update: { sessionUpdate: 'current_mode_update', currentModeId: 'auto' } };
  const agent = outsideAgent(box, [[leave, runs('touch b')]]);
  await (await start(box, { yolo: true })).run('go');
  expect(agent.heard('prompt')[1]).toContain('not today');
  expect([agent.heard('mode'), existsSync(box.path('b'))]).toEqual([['default', 'default'], false]);
});

test('-p refuses what needs a yes, and an agent that keeps asking is not sent back for ever', async () => {
  const box = project();
  const agent = outsideAgent(box, Array(9).fill([runs('touch b')]));
  const { exitCode, stderr } = await kiwi(box, ['--agent', 'outside', '-p', 'go']);
  expect(stderr).toMatch(/--allow-bash would allow it.*back to work 5 times/s);
  expect([exitCode, agent.heard('prompt').length]).toEqual([1, 6]);
});

test('fs requests pass the gate, and an approved write is not asked about twice', async () => {
  const box = committed({ 'a.txt': TEXT, 'secret.txt': 'hidden\n', 'unread.txt': 'mine\n' });
  box.configure({ permissions: { deny: ['Read(secret.txt)'] } });
  const [path, content] = [box.path('a.txt'), TEXT.replace('two', 'TWO')];
  const agent = outsideAgent(box, [
    [
      ...[{ path, line: 2, limit: 2 }, { path: box.path('secret.txt') }, { path: box.path('none') }].map(
        (read) => ({ read }),
      ),
      edits(path, TEXT, content, { write: { path, content } }),
      edits(box.path('b.txt'), null, 'shown\n', { write: { path: box.path('b.txt'), content: 'other\n' } }),
      { write: { path: box.path('unread.txt'), content: '' } },
    ],
  ]);
  const { submit, answer, idle } = await start(box);
  submit('go');
  await answer('yes');
  expect(await answer('yes')).toMatchObject({ files: [{ after: 'shown\n' }] });
  expect(await answer('no')).toMatchObject({ files: [{ after: 'other\n' }] });
  await idle();
  const error = (text: string) => ({ error: expect.stringContaining(text) });
  expect(agent.heard('read')).toEqual([{ content: 'two\nthree\n' }, error('denies'), error('not found')]);
  expect(agent.heard('write')).toEqual([{}, error('refused'), error('Read it first')]);
  expect([box.read('a.txt'), box.git('status', '--porcelain')]).toEqual([content, ' M a.txt\n']);
});

test('in Neovim it reads unsaved text, its edit goes into that buffer, and a clean buffer follows the disk', async () => {
  const box = committed({ 'a.txt': TEXT, 'b.txt': 'old\n' });
  box.configure({ agent: 'outside' });
  const path = box.path('a.txt');
  const agent = outsideAgent(box, [
    [{ read: { path } }, edits(path, 'two', 'TWO', sed), { shell: 'echo new > b.txt' }],
  ]);
  const chat = await startChat(box, [], { args: ['b.txt'] });
  await chat.keys(':split a.txt<CR>Gotyped<Esc>:Kiwi go<CR>');
  await chat.sees('Save 1 buffer first?');
  await chat.answer('n');
  await chat.sees('? Edit a.txt');
  await chat.answer('y');
  await chat.sees('Receipt');
  expect(agent.heard('read')).toEqual([{ content: `${TEXT}typed\n` }]);
  expect(await chat.text('a.txt')).toBe(`${TEXT.replace('two', 'TWO')}typed`);
  expect([box.read('a.txt'), await chat.text('b.txt')]).toEqual([TEXT, 'new']);
});

test("Kiwi's tools are lent only to the holder of the token, and only during a turn", async () => {
  const box = project();
  const agent = outsideAgent(box, [[{ wait: true }]]);
  const { submit, link, idle } = await start(box);
  submit('go');
  await expect.poll(() => agent.heard('prompt')).toHaveLength(1);
  const [{ url, headers }] = agent.heard('new')[0].mcpServers;
  expect((await fetch(url, { method: 'POST' })).status).toBe(403);
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const { StreamableHTTPClientTransport } = await import(
    '@modelcontextprotocol/sdk/client/streamableHttp.js'
  );
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { [headers[0].name]: headers[0].value } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  const read = async () =>
    JSON.stringify(await client.callTool({ name: 'read_file', arguments: { path: 'a.txt' } }));
  expect(await read()).toContain('three');
  link.send({ type: 'interrupt' });
  await idle();
  expect(await read()).toContain('only during a turn');
  await client.close();
});
