import { expect, test } from 'vitest';
import { turn } from '../../support/kiwi.ts';
import { remoteServer, serverWith } from '../../support/mcp.ts';
import { call, calls, say } from '../../support/model.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

const things =
  `issue pull_request repository branch release label milestone comment webhook team invoice customer
  refund coupon subscription calendar_event contact email draft attachment channel message reaction reminder bucket
  queue topic alarm dashboard certificate domain firewall snapshot volume cluster deployment secret policy role
  ticket sprint board page spreadsheet slide playlist track shipment warehouse order`.split(/\s+/);
const verbs = 'create get list update delete search archive export share watch'.split(' ');
const fiveHundred = things.flatMap((thing) =>
  verbs.map((verb) => ({
    name: `${verb}_${thing}`,
    description: `${verb} a ${thing.replace('_', ' ')} in the account, and return its fields.`,
    inputSchema: { type: 'object', properties: { id: { type: 'string' } } },
  })),
);

const QUERIES = {
  'open a new issue': 'create_issue',
  'remove that branch': 'delete_branch',
  'find emails from Ana': 'search_email',
  'I want to change a calendar event': 'update_calendar_event',
  'listing pull requests': 'list_pull_request',
  'archive the repo': 'archive_repository',
  exportInvoice: 'export_invoice',
};

test('500 tools cost under 4 KB, are found by plain words, and never change what was sent', async () => {
  const box = scratch();
  const bare = await startSession(box, [say('done')]);
  await bare.run('go');

  box.configure({ big: serverWith(box, fiveHundred) }, 'mcp.json');
  const searches = calls(
    ...Object.keys(QUERIES).map((query): [string, unknown] => ['tool_search', { query }]),
  );
  const used = call('use_tool', { tool_id: 'big::create_issue', input: { id: '1' } });
  const script = [{ ...searches, thinking: 'Look.' }, used, say('done'), say('again')];
  const session = await startSession(box, script, { mode: 'work' });
  await expect.poll(session.transcript).toContain('big is ready, with 500 tools');
  await session.run('go');
  await session.run('/mcp restart big');
  await session.run('more');

  const { requests, results } = session.model;
  const size = (request: unknown) => Buffer.byteLength(JSON.stringify(request));
  expect(size(requests[0]) - size(bare.model.requests[0])).toBeLessThan(4096);
  expect(requests).toHaveLength(4);
  expect(new Set(requests.map(({ system, tools }) => JSON.stringify([system, tools]))).size).toBe(1);
  expect(results().map(({ text }) => text.split('\n')[0])).toEqual([
    ...Object.values(QUERIES).map((name) => `tool_id: big::${name}`),
    'create_issue {"id":"1"}',
  ]);
  expect(results()[0].text.match(/^tool_id/gm)).toHaveLength(5);
});

test('built-in tools are found too, and a miss says what to do', async () => {
  const box = scratch();
  box.configure({ gone: { command: 'no-such-program' } }, 'mcp.json');
  const inputs = [
    { tool_id: 'todo' },
    { query: 'remember a preference', max_results: 1 },
    { query: 'zzz' },
    { tool_id: 'remembr' },
    {},
  ];
  const step = calls(...inputs.map((input): [string, unknown] => ['tool_search', input]));
  expect((await turn(box, [step, say('done')])).results).toMatchObject([
    { text: expect.stringMatching(/^tool_id: todo_read\n/) },
    { text: expect.stringMatching(/^tool_id: remember\n.*\ninput:\n\{.*"scope"/) },
    { text: expect.stringMatching(/^No tool matches.*\nThe MCP server gone is not running/), isError: false },
    { text: expect.stringContaining('The nearest: remember'), isError: true },
    { text: expect.stringContaining('Give a tool_id'), isError: true },
  ]);
});

test("an agent file's servers are searched, but only for the tools that it lists", async () => {
  const box = scratch();
  const mcpServers = { far: (await remoteServer('http')).entry };
  box.configure({ mcpServers, tools: ['@far/args'] }, 'agents/narrow.json');
  const script = [
    call('tool_search', { tool_id: 'far::env' }),
    call('tool_search', { query: 'far' }),
    say('done'),
  ];
  const { results } = await turn(box, script, ['--agent', 'narrow']);
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining('switched off') });
  expect(results[1].text.match(/far::\w+/g)).toEqual(['far::args']);
});

test('a large schema and a long description arrive whole', async () => {
  const box = scratch();
  const properties = Object.fromEntries(
    things.map((thing) => [thing, { type: 'string', description: 'x'.repeat(60) }]),
  );
  const description = `${'Many words. '.repeat(300)}The end.`;
  box.configure(
    { big: serverWith(box, [{ name: 'wide', description, inputSchema: { properties } }]) },
    'mcp.json',
  );
  const [{ text }] = (await turn(box, [call('tool_search', { tool_id: 'big::wide' }), say('done')])).results;
  expect(text).toMatch(/The\s+end\./);
  expect(JSON.parse(text.split('\ninput:\n')[1]).properties).toEqual(properties);
});
