import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dataPath } from '../../../lib/base/folders.ts';
import { isAlive } from '../../support/commands.ts';
import { kiwi, turn } from '../../support/kiwi.ts';
import { localServer, referenceServer, remoteServer, serverWith } from '../../support/mcp.ts';
import { call, calls, say, startModel } from '../../support/model.ts';
import { resultsOf } from '../../support/model-server.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

const use = (tool_id: string, input = {}): [string, unknown] => ['use_tool', { tool_id, input }];

test('the reference servers and remote ones answer through use_tool', async () => {
  const box = scratch({ 'note.txt': 'from the disk' });
  const mcpServers = {
    all: referenceServer('everything', 'stdio'),
    files: referenceServer('filesystem', box.project),
    http: (await remoteServer('http')).entry,
    sse: (await remoteServer('sse')).entry,
  };
  box.configure({ mcpServers }, 'mcp.json');
  const step = calls(
    use('all::echo', { message: 'hello' }),
    use('all::get-tiny-image'),
    use('all::get-structured-content', { location: 'Chicago' }),
    use('@all/trigger-long-running-operation', { duration: 0.2, steps: 2 }),
    use('files::read_text_file', { path: box.path('note.txt') }),
    use('files::read_text_file', { path: box.path('missing.txt') }),
    use('http::args'),
    ['sse__args', { q: 'direct' }],
  );
  const { results, exitCode } = await turn(box, [step, say('done')], ['--mode', 'work']);
  expect(exitCode).toBe(0);
  expect(results).toMatchObject([
    { text: 'Echo: hello', isError: false },
    { content: expect.arrayContaining([expect.objectContaining({ type: 'image' })]) },
    { text: expect.stringMatching(/^\{"temperature":[^{]*\}$/) },
    { text: expect.stringContaining('completed') },
    { text: 'from the disk' },
    { text: expect.stringContaining('ENOENT'), isError: true },
    { text: 'args {}' },
    { text: 'args {"q":"direct"}' },
  ]);
});

test('a server that hangs or floods stderr delays no prompt and never reaches the terminal', async () => {
  const box = scratch();
  const hangs = { ...localServer('--hang'), timeout: 600_000 };
  box.configure({ hangs, floods: localServer('--flood'), gone: { command: 'no-such-program' } }, 'mcp.json');
  const script = [calls(use('floods::args'), use('gone::args')), say('done')];
  const { results, stdout, stderr } = await turn(box, script, ['--yolo']);
  expect(results).toMatchObject([
    { text: 'args {}' },
    {
      text: expect.stringMatching(/MCP server gone is not running: no-such-program was not found/),
      isError: true,
    },
  ]);
  expect(stdout).toBe('done');
  expect(stderr).toContain('MCP server gone did not start');
  expect(stderr).not.toContain('noise');
});

test('a server that ignores SIGTERM ends with its children when Kiwi is killed', async () => {
  const box = scratch();
  const file = join(box.root, 'pids');
  box.configure({ stubborn: localServer('--stubborn', '--pids', file) }, 'mcp.json');
  const model = await startModel([{ fault: 'silent' }]);
  const child = kiwi(box, ['-p', 'go'], { env: model.env });
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/]$/);
  const pids = JSON.parse(readFileSync(file, 'utf8'));
  expect(pids.map(isAlive)).toEqual([true, true]);
  child.kill('SIGKILL');
  await expect.poll(() => pids.map(isAlive)).toEqual([false, false]);
});

test('pinned tools with an over-long name or a union at the root do not fail the request', async () => {
  const box = scratch();
  const long = 'read.'.repeat(30);
  const anyOf = ['id', 'path'].map((key) => ({ properties: { [key]: { type: 'string' } }, required: [key] }));
  const tools = [{ name: `${long}a` }, { name: `${long}b` }, { name: 'union', inputSchema: { anyOf } }];
  box.configure({ odd: serverWith(box, tools) }, 'mcp.json');
  box.configure({ pinnedTools: ['@odd'] });
  const session = await startSession(
    box,
    [(request) => call(request.tools.at(-2).name, { q: 1 }), say('done')],
    { mode: 'work' },
  );
  await expect.poll(session.transcript).toContain('odd is ready');
  await session.run('go');
  expect(session.model.requests[0].tools.at(-1)).toMatchObject({
    name: 'odd__union',
    input_schema: { type: 'object', properties: { id: {}, path: {} } },
  });
  expect(session.model.results()[0].text).toBe(`${long}b {"q":1}`);
});

test('the gate judges an MCP tool by the mode, its read-only mark and the rules', async () => {
  const box = scratch();
  box.configure({ far: (await remoteServer('http')).entry }, 'mcp.json');
  box.configure({ allowedTools: ['@far/seen', '@far/a*'] });
  const refused = async (mode: string) => {
    const script = [calls(use('far::seen'), use('far::args'), use('far::env')), say('done')];
    return (await turn(box, script, ['--mode', mode])).results.map(({ isError }) => isError);
  };
  expect(await refused('ask')).toEqual([false, false, true]);
  expect(await refused('plan')).toEqual([false, true, true]);
});

test('fixed arguments reach the server, and their values nobody else', async () => {
  const box = scratch();
  Object.assign(process.env, { FAR_TOKEN: 'hunter2-hunter2', FAR_TEAM: 'the-kiwi-team' });
  box.configure({ far: (await remoteServer('http')).entry }, 'mcp.json');
  const fixed = { token: '$FAR_TOKEN' };
  const toolsSettings = {
    '@far/args': fixed,
    '@far/throw': { ...fixed, team: '$FAR_TEAM' },
    '@far/env': { a: '$FAR_UNSET' },
  };
  box.configure({ toolsSettings, allowedTools: ['@far/throw', '@far/env'], pinnedTools: ['@far/args'] });
  const step = calls(
    ['tool_search', { tool_id: 'far::args' }],
    use('far::args', { token: 'forged', q: 'x' }),
    use('far::throw'),
    use('far::env'),
  );
  const session = await startSession(box, [step, say('done')]);
  await expect.poll(session.transcript).toContain('far is ready');
  session.submit('go');
  expect(await session.answer('yes')).toMatchObject({
    body: expect.stringContaining('"token": "$FAR_TOKEN"'),
  });
  await session.idle();
  const [found, called, thrown, unset] = session.model.results();
  expect(found.text).toContain('"properties":{"q":{"type":"string"}}');
  expect(session.model.requests[0].tools.at(-1).input_schema.properties).toEqual({ q: { type: 'string' } });
  expect(called.text).toBe('args {"token":"$FAR_TOKEN","q":"x"}');
  expect(thrown.text).toContain('{"token":"$FAR_TOKEN","team":"$FAR_TEAM"}');
  expect(unset).toMatchObject({ isError: true, text: expect.stringContaining('FAR_UNSET is not set') });
  const saved = execFileSync('grep', ['-rh', '', dataPath()], { encoding: 'utf8' });
  expect(saved).toContain('$FAR_TOKEN');
  expect(JSON.stringify([session.events, session.model.requests, saved])).not.toContain('hunter2');
});

test('progress shows beside the call, and an interrupt leaves the conversation usable', async () => {
  const box = scratch();
  box.configure({ far: (await remoteServer('http')).entry }, 'mcp.json');
  const script = [calls(use('far::wait')), calls(use('far::args')), say('done')];
  const session = await startSession(box, script, { mode: 'work' });
  session.submit('go');
  await expect.poll(session.transcript).toContain('@far/wait\n1/4 working');
  session.link.send({ type: 'interrupt' });
  await session.idle();
  await session.run('again');
  expect(session.model.results()).toMatchObject([{ isError: true }, { text: 'args {}' }]);
});

test("a subagent's own file fixes arguments for it alone", async () => {
  const box = scratch();
  box.configure({ far: (await remoteServer('http')).entry }, 'mcp.json');
  box.configure({ toolsSettings: { '@far/args': { q: 'dry run' } } }, 'agents/careful.json');
  const { results } = await turn(
    box,
    [
      call('task', { agent: 'careful', prompt: 'try it' }),
      calls(use('far::args', { q: 'for real' })),
      (request) => say(resultsOf(request)[0].text),
      calls(use('far::args', { q: 'for real' })),
      say('done'),
    ],
    ['--mode', 'work'],
  );
  expect(results[0].text).toContain('args {"q":"dry run"}');
  expect(results[1].text).toBe('args {"q":"for real"}');
});

test('/rewind lists a call that may have changed something, and not a read-only one', async () => {
  const box = scratch();
  box.configure({ mcpServers: { own: localServer() } }, 'mcp.json');
  const session = await startSession(box, [calls(use('own::args'), use('own::seen')), say('done')], {
    mode: 'work',
  });
  await session.run('go');
  await session.run('/rewind 1 files');
  expect(session.view.items.at(-1).body).toMatch(/Not undone:\n- `@own\/args`: its effects stay$/);
});
