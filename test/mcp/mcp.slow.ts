import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { isAlive } from '../support/commands.ts';
import { startHttp } from '../support/http.ts';
import { localServer, remoteServer, serverWith, startServers } from '../support/mcp.ts';
import { scratch } from '../support/scratch.ts';

const entryFor = async (type: 'stdio' | 'http' | 'sse') =>
  type === 'stdio' ? localServer() : (await remoteServer(type)).entry;

describe.each(['stdio', 'http', 'sse'] as const)('over %s', (type) => {
  test('a call waits for its server, reports progress and can be cancelled', async () => {
    const { call, news, warnings } = startServers(scratch(), { one: await entryFor(type) });
    expect(await call('one', 'args', { q: 'ü' })).toBe('args {"q":"ü"}');
    expect(news).toEqual([expect.stringMatching(/^MCP server one is ready, with 8 tools: args, reply/)]);

    const interrupt = new AbortController();
    const progress: unknown[] = [];
    const onProgress = (step: unknown) => {
      progress.push(step);
      interrupt.abort();
    };
    await expect(call('one', 'wait', {}, { signal: interrupt.signal, onProgress })).rejects.toThrow(/abort/i);
    expect(progress).toEqual([{ progress: 1, total: 4, message: 'working' }]);
    await expect.poll(() => call('one', 'seen')).toBe('cancelled');
    expect(warnings).toEqual([]);
  });

  test('a changed list is fetched and announced', async () => {
    const { call, news, mcp } = startServers(scratch(), { one: await entryFor(type) });
    await call('one', 'seen');
    await call('one', 'grow');
    await expect.poll(() => news[1]).toBe('MCP server one added grown and removed args.');
    expect(mcp.get('one').tools[0].name).toBe('grown');
  });
});

describe.each(['http', 'sse'] as const)('a remote %s server', (type) => {
  test('gets its headers on every request, with variables filled in', async () => {
    const remote = await remoteServer(type);
    process.env.SESAME = 'open-sesame';
    const entry = { ...remote.entry, headers: { Authorization: `Bearer \${SESAME}`, 'X-Team': 'kiwi' } };
    await startServers(scratch(), { far: entry }).call('far', 'args');
    expect(new Set(remote.requests.map(({ headers }) => headers['x-team']))).toEqual(new Set(['kiwi']));
  });

  test('that refuses the token or the type says what to check', async () => {
    const { entry } = await remoteServer(type);
    const { settled, mcp } = startServers(scratch(), {
      token: { ...entry, headers: { Authorization: 'Bearer wrong' } },
      type: { ...entry, type: type === 'http' ? 'sse' : 'http' },
    });
    await settled();
    expect(mcp.get('token').problem).toMatch(/HTTP 401; check the token/);
    expect(mcp.get('type').problem).toMatch(/HTTP 404; check its "url" and "type"/);
  });

  test('that goes away mid-call fails the call by name', async () => {
    const remote = await remoteServer(type);
    const { call } = startServers(scratch(), { far: remote.entry });
    await expect(call('far', 'wait', {}, { onProgress: remote.stop })).rejects.toThrow(
      /MCP server far failed: its connection broke/,
    );
    await expect(call('far', 'args')).rejects.toThrow(/far is not running.*ECONNREFUSED/);
  });

  test('that never answers is given up at its deadline', async () => {
    const { url } = await startHttp(() => {});
    const { settled, warnings } = startServers(scratch(), { mute: { url, type, timeout: 200 } });
    await settled();
    expect(warnings).toEqual([expect.stringMatching(/mute did not start: it did not answer within 0.2 s/)]);
  });
});

test('a forgotten HTTP session is opened again, and closing ends it', async () => {
  const remote = await remoteServer('http');
  const { call, mcp } = startServers(scratch(), { far: remote.entry });
  await call('far', 'args');
  remote.forgetSessions();
  expect(await call('far', 'args', { q: 'again' })).toBe('args {"q":"again"}');
  await mcp.close();
  await expect.poll(() => remote.requests.at(-1)?.method).toBe('DELETE');
});

test('servers that are missing, hang, crash or are wrong are named, and hold up no other', async () => {
  const { call, mcp, warnings, settled } = startServers(scratch(), {
    hangs: { ...localServer('--hang'), timeout: 600_000 },
    slow: { ...localServer('--hang'), timeout: 100 },
    missing: { command: 'no-such-program --flag' },
    crashes: { command: 'sh', args: ['-c', 'echo "Error: no token" >&2; echo bye >&2; exit 7'] },
    both: { ...localServer(), url: 'http://127.0.0.1/' },
    off: { ...localServer(), disabled: true },
    good: localServer('--flood', '--chatter'),
  });
  expect(await call('good', 'args')).toBe('args {}');
  await settled('slow', 'missing', 'crashes', 'both');
  expect(mcp.get('hangs').state).toBe('connecting');
  expect(warnings.toSorted()).toEqual([
    expect.stringMatching(/both did not start: it has both "command" and "url"/),
    expect.stringMatching(/crashes did not start: it exited with status 7 \(it said: Error: no token\)/),
    expect.stringMatching(/missing did not start: no-such-program --flag was not found.*"args" the rest/),
    expect.stringMatching(/slow did not start: it did not answer within 0.1 s/),
  ]);
  await expect(call('crashes', 'args')).rejects.toThrow(/crashes is not running: it exited/);
  await expect(call('off', 'args')).rejects.toThrow(/off is switched off/);
  expect(mcp.get('good').log).toContain('noise\nnoise');
  expect(mcp.get('good').log).not.toContain('\x1b');
  expect(mcp.get('good').log.length).toBeLessThanOrEqual(8000);

  const interrupt = new AbortController();
  const waiting = call('hangs', 'args', {}, { signal: interrupt.signal });
  interrupt.abort();
  await expect(waiting).rejects.toThrow(/abort/i);
});

test('a server that hangs is not waited for a second time', async () => {
  const { mcp } = startServers(scratch(), { hangs: localServer('--hang') });
  await mcp.ready(['*'], 100);
  // Timers fire in the order in which they are due, however busy the machine is.
  const first = await Promise.race([mcp.ready(['*'], 100), sleep(99, 'the timer')]);
  expect(first).toBeUndefined();
});

test('a server that dies mid-call is named, and the next call starts it again', async () => {
  const { call, warnings } = startServers(scratch(), { frail: localServer() });
  await expect(call('frail', 'die')).rejects.toThrow(/frail failed: it exited with status 3.*out of kiwis/);
  expect(warnings).toEqual([expect.stringMatching(/^MCP server frail stopped/)]);
  expect(await call('frail', 'args')).toBe('args {}');
});

test('a call that stays silent times out and is cancelled', async () => {
  const { entry } = await remoteServer('http');
  const { call } = startServers(scratch(), { far: { ...entry, timeout: 5000 } });
  await expect(call('far', 'wait')).rejects.toThrow(/did not answer within 5 s/);
  await expect.poll(() => call('far', 'seen')).toBe('cancelled');
});

test('a server gets its own env and the basics, and its secrets stay out of messages', async () => {
  Object.assign(process.env, {
    ANTHROPIC_API_KEY: 'sk-ant-not-for-servers',
    OTHER: 'private',
    MINE: 'hunter22',
  });
  const env = { TOKEN: `\${MINE}`, PORT: 8080, REGION: `\${UNSET_REGION:-eu}` };
  const { call, mcp, settled } = startServers(scratch(), {
    one: { ...localServer(), env },
    leaks: { command: 'sh', args: ['-c', 'echo "bad token $TOKEN" >&2; exit 1'], env },
  });
  const seen = JSON.parse(await call('one', 'env'));
  expect(seen).toMatchObject({ TOKEN: 'hunter22', PORT: '8080', REGION: 'eu', PATH: process.env.PATH });
  expect([seen.ANTHROPIC_API_KEY, seen.OTHER]).toEqual([undefined, undefined]);
  await settled();
  expect(mcp.get('leaks').problem).toContain('bad token $MINE');
});

test('every page of a long list is read, and only a bad tool is left out', async () => {
  const box = scratch();
  const tools = Array.from({ length: 100 }, (_, index) => ({
    name: `t${index}`,
    inputSchema: { type: 'object' },
  }));
  const odd = [{ name: 'list', inputSchema: { type: 'array' } }, { name: 'bare' }, { name: 7 }];
  const { mcp, settled, warnings } = startServers(box, { many: serverWith(box, [...odd, ...tools]) });
  await settled();
  expect(mcp.get('many').tools).toHaveLength(101);
  expect(warnings).toEqual([
    'MCP server many: Kiwi leaves out list (its input is not an object), 7 (it has no usable name).',
  ]);
});

test("an agent's servers come and go with it, and the others keep running", async () => {
  const { mcp, call } = startServers(scratch(), { kept: localServer() }, { own: localServer() });
  const pidOf = async (name: string) => JSON.parse(await call(name, 'env')).pid;
  const [kept, own] = [await pidOf('kept'), await pidOf('own')];
  mcp.start();
  expect(mcp.index()).toBe('MCP servers, whose tools tool_search finds: kept.');
  await expect.poll(() => isAlive(own)).toBe(false);
  expect(await pidOf('kept')).toBe(kept);
  mcp.restart('kept');
  expect(await pidOf('kept')).not.toBe(kept);
});

test('the index and the news stay small, however many servers there are', async () => {
  const { entry } = await remoteServer('http');
  const names = Array.from({ length: 60 }, (_, index) => `a-server-with-a-long-name-${index}`);
  const { mcp, news, settled } = startServers(
    scratch(),
    Object.fromEntries(names.map((name) => [name, entry])),
  );
  await settled();
  expect(mcp.all.filter(({ state }) => state === 'ready')).toHaveLength(60);
  expect(mcp.index()).toMatch(/, \d+ more\.$/);
  expect(Buffer.byteLength(mcp.index() + news.join(''))).toBeLessThan(3100);
});
