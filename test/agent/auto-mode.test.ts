import { chmodSync, existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { SettingsStore } from '../../lib/config/settings.ts';
import { startHttp, useEnvironment } from '../support/http.ts';
import { call, say } from '../support/model.ts';
import { get } from '../support/sandbox.ts';
import { committed, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const AUTO = { mode: 'auto' } as const;
const bash = (command: string, more = {}) => call('bash', { command, ...more });
const hello = () => startHttp((_request, response) => response.end('hello'));

test('a fix is written, run and committed without a question, and nothing outside is touched', async () => {
  const box = committed({ 'a.txt': 'one\n' });
  const steps = [
    call('write_file', { path: 'fix.sh', content: 'echo two > a.txt; touch ~/outside' }),
    bash('sh fix.sh'),
    call('git_commit', { message: 'Fix', add_all: true }),
  ];
  const kiwi = await startSession(box, [...steps, say('ok')], AUTO);
  await kiwi.run('go');
  expect(kiwi.events.filter(({ type }) => type === 'request')).toEqual([]);
  expect([box.git('show', 'HEAD:a.txt'), box.git('status', '-s')]).toEqual(['two\n', '']);
  expect(existsSync(join(box.home, 'outside'))).toBe(false);
  expect(kiwi.transcript()).toMatch(/\[Sandbox: .*unsandboxed: true/);
});

test('commands keep files in their /tmp unasked, and read_file says where those are', async () => {
  const box = scratch();
  const log = `/tmp/${basename(box.root)}.log`;
  const steps = [bash(`echo kept > ${log}`), bash(`cat ${log}`), call('read_file', { path: log })];
  const kiwi = await startSession(box, [...steps, say('ok')], AUTO);
  kiwi.submit('go');
  expect((await kiwi.answer('yes')).title).toContain('Read');
  await kiwi.idle();
  expect(kiwi.model.results().slice(1)).toMatchObject([
    { text: 'kept' },
    { text: `${log} is not in the real /tmp. Commands have their own: reach it with bash.` },
  ]);
  expect(existsSync(log)).toBe(false);
});

test("unsandboxed asks, with the model's reason, and then runs outside", async () => {
  const box = scratch();
  const step = bash('touch ~/outside', { unsandboxed: true, reason: 'It installs\nthere' });
  const kiwi = await startSession(box, [step, say('ok')], AUTO);
  kiwi.submit('go');
  expect(await kiwi.answer('yes')).toMatchObject({
    reason: 'auto mode asks before running `touch ~/outside` outside the sandbox',
    body: "# The model's reason: It installs there\ntouch ~/outside",
    editable: 'touch ~/outside',
  });
  await kiwi.idle();
  expect(existsSync(join(box.home, 'outside'))).toBe(true);
});

test('a new host asks once for all its connections; a no is told to the model, and always is kept', async () => {
  const box = scratch();
  const [one, two] = [await hello(), await hello()];
  const twice = ({ url }) => bash(`${get(url)} & ${get(url)}; wait`);
  const kiwi = await startSession(box, [twice(one), twice(two), say('ok'), twice(two), say('ok')], AUTO);
  kiwi.submit('go');
  expect((await kiwi.answer('no')).title).toBe(`Connect to localhost:${one.port}`);
  await kiwi.answer('always');
  const rule = await kiwi.request();
  await kiwi.answer({ choice: 'yes', text: rule.value });
  await kiwi.idle();
  await kiwi.run('again');
  expect([one.received.length, two.received.length]).toEqual([0, 4]);
  expect(kiwi.transcript()).toContain(`[Sandbox: No connection to localhost:${one.port}. The user refused.`);
  expect(new SettingsStore(box.dirs).current.network.allowedHosts).toEqual([`localhost:${two.port}`]);
});

test('a question about a host goes when its command is interrupted', async () => {
  const server = await hello();
  const kiwi = await startSession(scratch(), [bash(get(server.url))], AUTO);
  kiwi.submit('go');
  await kiwi.request();
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.idle();
  expect([kiwi.view.request, server.received]).toEqual([undefined, []]);
});

test('without a sandbox it says so once, runs what only reads, and asks about the rest', async () => {
  const box = scratch({
    '../bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1',
  });
  chmodSync(box.path('../bin/bwrap'), 0o755);
  useEnvironment({ PATH: `${box.path('../bin')}:${process.env.PATH}` });
  const kiwi = await startSession(box, [bash('echo read'), bash('touch a'), say('ok')], AUTO);
  kiwi.submit('go');
  expect((await kiwi.answer('no')).reason).toBe('auto mode asks before running `touch a`');
  await kiwi.idle();
  expect(kiwi.transcript().match(/There is no sandbox here.*/g)).toEqual([
    expect.stringContaining('user namespaces'),
  ]);
  expect(existsSync(box.path('a'))).toBe(false);
});

test('ask mentions auto once, and A offers a prefix in plain words', async () => {
  const box = scratch();
  const steps = [bash('touch a'), bash('touch b'), bash('mkdir c'), say('ok')];
  const kiwi = await startSession(box, steps);
  kiwi.submit('go');
  expect((await kiwi.answer('always')).reason).toContain('/mode auto');
  expect((await kiwi.answer({ choice: 'yes', text: 'touch …' })).value).toBe('touch …');
  expect((await kiwi.answer('yes')).reason).toBe('ask mode asks before running `mkdir c`');
  await kiwi.idle();
  expect(existsSync(box.path('b'))).toBe(true);
});

test('a /mode that is cancelled sets nothing', async () => {
  const kiwi = await startSession(scratch(), []);
  kiwi.submit('/mode');
  await kiwi.answer('no');
  await kiwi.idle();
  expect(kiwi.core.project.settings.overrides).toEqual({});
});
