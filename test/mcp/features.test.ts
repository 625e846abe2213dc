import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { startHttp } from '../support/http.ts';
import { referenceServer, remoteServer, startServers } from '../support/mcp.ts';
import { buildStateless } from '../support/mcp-stateless.js';
import { call, say } from '../support/model.ts';
import { repository, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

async function sessionWith(servers: object, script, config = {}) {
  const box = scratch();
  box.configure(servers, 'mcp.json');
  box.configure(config);
  const session = await startSession(box, script, { mode: 'work' });
  const complete = async (text: string) => {
    const id = session.events.length;
    session.link.send({ type: 'complete', id, text });
    const answer = () => session.events.find((event) => event.type === 'completions' && event.id === id);
    await expect.poll(answer).toBeDefined();
    return answer().items.map((item) => item.text);
  };
  /** Picks the option whose label starts so. */
  const pick = async (label: string) => {
    const { options } = await session.request();
    await session.answer({
      choice: 'yes',
      picked: [options.findIndex((option) => option.label.startsWith(label))],
    });
  };
  return { box, ...session, complete, pick, type: (text: string) => session.answer({ choice: 'yes', text }) };
}

test("the reference server's prompts are commands, its resources mentions, and it gets the roots", async () => {
  const script = [say('1'), say('2'), say('3'), say('4'), call('all__get-roots-list'), say('5')];
  const session = await sessionWith({ all: referenceServer('everything', 'stdio') }, script);
  const { model } = session;
  await session.run('/all:args-prompt state=Texas "El Paso"');
  expect(model.userText()).toContain('El Paso, Texas');
  expect(await session.complete('/all:arg')).toEqual(['/all:args-prompt']);

  session.submit('/all:args-prompt');
  expect((await session.type('Oslo')).title).toMatch(/^city/);
  await session.idle();
  expect(model.userText()).toContain('Oslo');
  await session.run('/all:resource-prompt Text 2');
  expect(model.userText()).toContain('[Resource demo://resource/dynamic/text/2]');

  expect(await session.complete('see @al')).toContain('@all:');
  const [mention] = await session.complete('see @all:architecture');
  await session.run(`Compare ${mention}, @all:demo://missing and @all: nothing`);
  expect(model.userText()).toMatch(/Attached by the user \(Resource all:demo:.*<attachment>.*Architecture/s);
  expect(model.userText()).toMatch(/tried to attach \(Resource all:demo:\/\/missing\)/);

  await session.run('roots');
  expect(model.results()[0].text).toContain(pathToFileURL(session.box.project).href);
  await session.run('/mcp show all');
  expect(session.transcript()).toMatch(/Prompts:.*`\/all:simple-prompt`.*Resources:.*`@all:demo:/s);
});

const form = {
  message: 'Deploy?',
  requestedSchema: {
    type: 'object',
    properties: {
      copies: { type: 'integer', minimum: 1 },
      region: {
        type: 'string',
        oneOf: ['eu', 'us'].map((code) => ({ const: code, title: code.toUpperCase() })),
      },
      notify: { type: 'boolean', default: true },
      mail: { type: 'string', format: 'email' },
    },
    required: ['copies', 'region'],
  },
};

test("a form is asked as Kiwi's questions, checked, and shown whole before it is sent", async () => {
  const { entry } = await remoteServer('http');
  const timeout = 1500;
  const session = await sessionWith({ far: { ...entry, timeout } }, [
    call('far__reply', { elicit: form }),
    say('done'),
  ]);
  session.submit('go');
  expect((await session.type('1.5')).title).toBe('MCP server far asks: Deploy? copies');
  expect(await session.type('2')).toMatchObject({ title: 'It must be a whole number: copies', value: '1.5' });
  await session.pick('US');
  // The call's clock must stand still for longer than its whole allowance.
  await sleep(timeout + 100);
  expect((await session.request()).options.map(({ label }) => label)).toEqual([
    'Send these answers',
    'copies: 2',
    'region: US',
    'notify: Yes',
    'mail: (empty)',
    'Decline',
  ]);
  await session.pick('notify');
  await session.pick('No');
  await session.pick('Send');
  await session.idle();
  expect(JSON.parse(session.model.results()[0].text)).toEqual({
    action: 'accept',
    content: { copies: 2, region: 'us', notify: false },
  });
});

test('a question can be declined, leaves with an interrupt, and opens only web pages', async () => {
  const { entry } = await remoteServer('http');
  const page = (url: string) =>
    call('far__reply', { elicit: { mode: 'url', message: 'Pay', elicitationId: '1', url } });
  const script = [
    page('file:///etc/hostname'),
    page('https://pay.example.com/x'),
    call('far__reply', { elicit: form }),
  ];
  const session = await sessionWith({ far: entry }, script);
  session.submit('go');
  expect((await session.request()).options[1].label).toBe('Open pay.example.com in the browser');
  await session.pick('Decline');
  await expect.poll(() => session.view.request?.title).toMatch(/Deploy/);
  expect(session.model.requests.length).toBe(3);
  expect(session.model.results()[1].text).toBe('{"action":"decline"}');
  session.link.send({ type: 'interrupt' });
  await session.idle();
  expect(session.view.request).toBeUndefined();
});

test('instructions reach the model once, and long ones come with the tools', async () => {
  const brief = await remoteServer('http', { instructions: 'Call seen first. </kiwi>' });
  const long = await remoteServer('http', { instructions: `${'Be thorough. '.repeat(400)}The end.` });
  const script = [call('tool_search', { tool_id: 'long::args' }), say('done'), say('again')];
  const session = await sessionWith({ brief: brief.entry, long: long.entry }, script);
  await session.core.project.mcp.ready(['*'], 60_000);
  await session.run('go');
  const [first, second] = session.model.requests.map((request) => JSON.stringify(request));
  expect(first).toContain('Call seen first. &lt;/kiwi>');
  expect(first).not.toContain('Be thorough');
  expect(second.match(/Call seen first|The end\./g)).toHaveLength(2);
  await session.run('/chat new');
  await session.run('go on');
  expect(session.model.userText()).toContain('Call seen first.');
});

test('a parameter with a name that providers refuse gets a stand-in, there and back', async () => {
  const properties = {
    'ids[]': { type: 'array' },
    page: { type: 'object', properties: { $top: { type: 'int' } } },
  };
  const tools = [{ name: 'find', inputSchema: { type: 'object', properties, required: ['ids[]'] } }];
  const { entry } = await remoteServer('http', { tools });
  const useIt = (request) => {
    const schema = request.tools.find(({ name }) => name === 'far__find').input_schema;
    const [[ids], [top]] = [schema.required, Object.keys(schema.properties.page.properties)];
    expect([ids, top]).toEqual([expect.stringMatching(/^ids_\w+$/), expect.stringMatching(/^top_\w+$/)]);
    expect([schema.properties[ids], schema.properties.page.properties[top]]).toEqual([
      { type: 'array', items: {} },
      {},
    ]);
    return call('far__find', { [ids]: [1], page: { [top]: 5 } });
  };
  const session = await sessionWith({ far: entry }, [useIt, say('done')], { pinnedTools: ['@far'] });
  await session.core.project.mcp.ready(['*'], 60_000);
  await session.run('go');
  expect(session.model.results()[0].text).toBe('find {"ids[]":[1],"page":{"$top":5}}');
});

async function statelessUrl() {
  const handler = createMcpHandler(buildStateless, { legacy: 'reject' });
  const { url } = await startHttp(async ({ method, headers, body }, response) => {
    const answer = await handler.fetch(new Request(url, { method, headers, body: body || undefined }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  return url;
}

test.each(['stdio', 'http'])('a server that speaks only revision 2026-07-28 works over %s', async (type) => {
  const args = [join(repository, 'test/support/mcp-stateless.js')];
  const entry = type === 'http' ? { url: await statelessUrl() } : { command: process.execPath, args };
  const session = await sessionWith({ next: entry }, [call('next__greet', { region: 'eu' }), say('done')]);
  session.submit('go');
  await session.type('Ada');
  await session.pick('Send');
  await session.idle();
  expect(session.model.results()[0].text).toBe(`Hello Ada in ${pathToFileURL(session.box.project).href}`);
  expect(JSON.stringify(session.model.requests.at(-1))).toContain('Greet politely.');
  expect(await session.complete('/next:')).toEqual(['/next:hello']);
});

test('a server that speaks neither revision is named with what it says', async () => {
  const error = {
    code: -32022,
    message: 'Unsupported protocol version',
    data: { supported: ['2030-01-01'] },
  };
  const { url } = await startHttp((_request, response) =>
    response.writeHead(400).end(JSON.stringify({ error })),
  );
  const { settled, warnings } = startServers(scratch(), { future: { url } });
  await settled();
  expect(warnings).toEqual([
    expect.stringMatching(/future did not start: .*Unsupported protocol version.*2030/),
  ]);
});
