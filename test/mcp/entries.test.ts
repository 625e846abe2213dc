// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders under test
import { expect, test } from 'vitest';
import { parseEntry } from '../../lib/mcp/entry.ts';
import { Variables } from '../../lib/mcp/variables.ts';
import { findMcpTool } from '../../lib/tools/extensions/mcp-tools.ts';
import { useEnvironment } from '../support/http.ts';
import { remoteServer, startServers } from '../support/mcp.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

function filled(entry: object, project = '/work/app') {
  useEnvironment({ TOKEN: 'a$&b${HOME}', HOME: '/home/ada' });
  return parseEntry(
    'a',
    { command: 'x', ...entry },
    { dirs: { cwd: project, project }, variables: new Variables() },
  );
}

test.each([
  ['${workspaceFolder}${/}src', '/work/app/src'],
  ['${workspaceFolderBasename} ${userHome} $PROJECT_DIR$/x', 'app /home/ada /work/app/x'],
  ['${CLAUDE_PROJECT_DIR:-.}', '/work/app'],
  ['${NOT_SET:-${workspaceFolder}/db}', '/work/app/db'],
  ['$TOKEN', 'a$&b${HOME}'],
  ['--key=$TOKEN ${env:HOME} {env:HOME}', '--key=a$&b${HOME} /home/ada /home/ada'],
  ['pa$$WORD abc$HOME $2b$10$X $lower 5$ is $UNKNOWN', 'pa$$WORD abc$HOME $2b$10$X $lower 5$ is $UNKNOWN'],
])('%s is filled in', (typed, value) => {
  expect(filled({ args: [typed], env: { A: typed } })).toMatchObject({ args: [value], env: { A: value } });
});

test.each([
  '${input:api-key}',
  '${config:python.path}',
  '${command:pick}',
  '${file}',
  '${workspaceFolder:web}',
  '${{ secrets.KEY }}',
  '{file:~/key}',
])('%s is named, and never sent as a value', (typed) => {
  for (const entry of [
    { env: { A: typed } },
    { args: ['-c', typed] },
    { command: null, url: 'http://a/', headers: { A: typed } },
  ])
    expect(() => filled(entry)).toThrow(`Kiwi cannot fill in ${typed};`);
});

test("an unset $VAR is named, a script keeps its own, and the entry's variables count", () => {
  expect(() => filled({ env: { A: 'Bearer $NOT_SET' } })).toThrow('NOT_SET is not set');
  expect(filled({ args: ['-lc', 'echo $TOKEN ${F%.x}'] }).args[1]).toBe('echo $TOKEN ${F%.x}');
  const box = scratch({ '.env': '\ufeffFROM_FILE="one"\r\nB=file\r\n' });
  const entry = { envFile: '${workspaceFolder}/.env', env: { B: 'two' }, args: ['${FROM_FILE} ${B}'] };
  expect(filled(entry, box.project)).toMatchObject({
    args: ['one two'],
    env: { FROM_FILE: 'one', B: 'two' },
  });
});

test('tools that an entry switches off are neither offered nor run', async () => {
  const { entry } = await remoteServer('http');
  const { mcp, settled, warnings } = startServers(
    scratch(),
    {
      kiro: { ...entry, disabledTools: ['args', 'e*'], autoApprove: [] },
      gemini: { ...entry, includeTools: ['args', 'seen'], excludeTools: 'args' },
      copilot: { ...entry, tools: ['*'] },
      codex: { ...entry, enabled: false },
      replaced: { ...entry, enabled_tools: ['seen'] },
    },
    { replaced: entry },
  );
  await settled();
  expect(Object.fromEntries(mcp.all.map(({ name, tools }) => [name, tools.length]))).toEqual({
    kiro: 6,
    gemini: 1,
    copilot: 8,
    codex: 0,
    replaced: 1,
  });
  expect(warnings).toEqual([]);
  for (const name of ['kiro::args', '@kiro/env', 'kiro__args'])
    await expect(findMcpTool(mcp, name, new AbortController().signal)).rejects.toThrow(
      /switched off by "disabledTools"/,
    );
});

test("a project's servers wait for trust in exactly their entries, and its restrictions do not", async () => {
  const [mine, theirs] = [await remoteServer('http'), await remoteServer('http')];
  const write = (more: object) =>
    box.write({
      '.mcp.json': JSON.stringify({ mcpServers: { db: { ...theirs.entry, ...more }, no: theirs.entry } }),
    });
  const box = scratch({
    '.claude/settings.local.json': '{"disabledMcpjsonServers": ["no"]}',
    '.kiwi/mcp.json': '{',
  });
  write({ disabledTools: ['die'] });
  const { mcp, trust, settled, warnings } = startServers(box, { db: mine.entry });
  await settled();
  expect([theirs.requests, [...mcp.get('db').withheld.keys()]]).toEqual([[], ['die']]);
  expect(warnings).toEqual([expect.stringMatching(/\.kiwi\/mcp\.json:1:2: not valid JSON/)]);
  expect(mcp.leftOut).toContainEqual({
    file: box.path('.mcp.json'),
    why: 'MCP server db: it waits for trust',
  });
  expect(trust.waiting().offers[0].switchesOn).toEqual([
    expect.stringContaining(`db connects to ${theirs.entry.url}`),
  ]);

  trust.waiting().record('trusted');
  await settled();
  expect(mcp.all.map(({ source, state }) => [source.file, state])).toEqual([
    [box.path('.mcp.json'), 'ready'],
  ]);
  write({ timeout: 5000 });
  mcp.reload();
  expect(mcp.get('db').source.file).not.toBe(box.path('.mcp.json'));
});

test("a subagent's own servers start for it alone, and end with it", async () => {
  const box = scratch();
  const own = await remoteServer('http');
  box.configure({ mcpServers: { own: own.entry } }, 'agents/ops.json');
  const script = [
    call('task', { agent: 'ops', prompt: 'p' }),
    call('own__args'),
    say('did'),
    call('own__args'),
    say('done'),
  ];
  const session = await startSession(box, script, { mode: 'work' });
  await session.run('go');
  expect(JSON.stringify(session.model.requests[2].messages)).toContain('args {}');
  expect(session.model.results().at(-1).text).toMatch(/^There is no tool/);
  expect(own.requests.at(-1).method).toBe('DELETE');
});
