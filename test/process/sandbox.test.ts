import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Sandbox, sandboxFault } from '../../lib/process/sandbox/sandbox.ts';
import { startJobs } from '../support/commands.ts';
import { scratch } from '../support/scratch.ts';

const READ_ONLY = { readOnly: true, workspace: false };
const WORKSPACE = { readOnly: false, workspace: true };
const DIAL = `require('net').connect(process.argv[2], '127.0.0.1').on('connect', () => process.exit(0)).on('error', () => process.exit(7))`;

afterEach(() => vi.unstubAllEnvs());

async function listen(...address: [string] | [number, string]) {
  const server = createServer((socket) => socket.on('error', () => {})).listen(...address);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server.address().port ?? server.address();
}

test('bubblewrap works here', async () => {
  expect(await sandboxFault(scratch().dirs)).toBeUndefined();
});

test('read-only: files can be read, and only the temp folder written', async () => {
  const box = scratch({ a: 'text\n' });
  const { run } = startJobs(box, READ_ONLY);
  expect(await run('cat a; cat <<<"here" > "$(mktemp)"; git status -s')).toMatchObject({
    status: 0,
    output: 'text\n?? a\n',
  });
  for (const path of [box.path('b'), join(box.home, 'b'), join(box.root, 'b')]) {
    expect((await run(`touch ${path}`)).output).toContain('Read-only file system');
    expect(existsSync(path)).toBe(false);
  }
});

test('workspace: the project and a lasting private temp folder can be written, and nothing else', async () => {
  const box = scratch();
  const { run, jobs } = startJobs(box, WORKSPACE);
  await run('echo made > "$TMPDIR/a"');
  const { output: temp } = await run('cp "$TMPDIR/a" a; printf %s "$TMPDIR"');
  expect(box.read('a')).toBe('made\n');
  expect((await run('touch ~/b')).output).toContain('Read-only file system');
  expect((await run('touch ../b')).output).toContain('Read-only file system');
  await jobs.close();
  expect([temp.includes('kiwi-sandbox-'), existsSync(temp)]).toEqual([true, false]);
});

test("workspace: Kiwi's settings stay read-only when the project is the home folder", async () => {
  const box = scratch();
  box.configure({});
  const { run } = startJobs({ ...box, dirs: { cwd: box.home, project: box.home } }, WORKSPACE);
  expect((await run('touch ok && touch .config/kiwi/config.json')).output).toMatch(/config\.json.*Read-only/);
});

test.each([READ_ONLY, WORKSPACE])('sockets are out of reach, wherever they are: %j', async (confinement) => {
  const box = scratch({ 'dial.cjs': DIAL });
  const [open, confined] = [startJobs(box), startJobs(box, confinement)];
  for (const folder of [box.env.XDG_RUNTIME_DIR, box.root, box.project]) {
    const dial = `${process.execPath} dial.cjs "${await listen(join(folder, 'my test.sock'))}"`;
    expect([(await open.run(dial)).status, (await confined.run(dial)).status]).toEqual([0, 7]);
  }
  const { status } = await confined.run(`${process.execPath} dial.cjs ${await listen(0, '127.0.0.1')}`);
  expect(status).toBe(confinement.readOnly ? 7 : 0);
});

test.each(['command', 'job'])('a socket that closes while the sandbox starts fails no %s', async (kind) => {
  const box = scratch();
  const socket = await listen(join(box.root, 'brief.sock'));
  box.write({
    '../bin/bwrap': `#!/bin/sh\ncase "$*" in *brief.sock*) rm "${socket}";; esac\nPATH=\${PATH#*:} exec bwrap "$@"`,
  });
  chmodSync(box.path('../bin/bwrap'), 0o755);
  vi.stubEnv('PATH', `${box.path('../bin')}:${process.env.PATH}`);
  const { run, start } = startJobs(box, READ_ONLY);
  if (kind === 'command') expect(await run('echo ran')).toMatchObject({ status: 0, output: 'ran\n' });
  else {
    const { command } = await start('echo ran');
    expect([await command.ended, command.output.latest]).toEqual([0, 'ran\n']);
  }
  expect(existsSync(socket)).toBe(false);
});

test('a confined job is ended like any other', async () => {
  const job = await startJobs(scratch(), WORKSPACE).start('sleep 1000 & echo up; wait');
  await expect.poll(() => job.command.output.latest).toBe('up\n');
  await job.stop();
  expect(job.state).toBe('stopped');
});

test('without bubblewrap, workspace refuses and plan runs on', async () => {
  const box = scratch();
  vi.stubEnv('PATH', box.home);
  await expect(new Sandbox(box.dirs).confine(WORKSPACE, ['ls'], box.project, {})).rejects.toThrow(
    /Not run.*bubblewrap \(bwrap\) was not found/,
  );
  expect(await new Sandbox(box.dirs).confine(READ_ONLY, ['ls'], box.project, {})).toEqual({
    argv: ['ls'],
    env: {},
  });
});
