// The built program, as a whole: what it leaves behind, and what it holds in memory.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../support/commands.ts';
import { kiwi } from '../support/kiwi.ts';
import { call, gate, say, startModel } from '../support/model.ts';
import { repository, type Scratch, scratch } from '../support/scratch.ts';

const SERVER = `process.on('SIGTERM', () => {});
const server = require('net').createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1', () =>
  require('fs').writeFileSync(process.argv[2], server.address().port + ' ' + process.pid));`;
const START = call('bash_background', {
  command: `setsid ${process.execPath} server.cjs daemon & ${process.execPath} server.cjs child; wait`,
});

function answers(port: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(Number(port), '127.0.0.1');
    socket.on('error', () => resolve(false));
    socket.on('connect', () => resolve(Boolean(socket.destroy())));
  });
}

/** Waits for both servers, and returns a function that tells which still run. */
async function serversOf(box: Scratch) {
  const names = ['child', 'daemon'];
  await expect.poll(() => names.every((name) => existsSync(box.path(name)) && box.read(name))).toBe(true);
  const servers = names.map((name) => box.read(name).split(' '));
  expect(await Promise.all(servers.map(([port]) => answers(port)))).toEqual([true, true]);
  return () => servers.map(([, pid]) => isAlive(pid));
}

test.each(['exit', 'SIGTERM', 'SIGHUP', 'SIGKILL'] as const)('servers end with Kiwi: %s', async (ending) => {
  const box = scratch({ 'server.cjs': SERVER });
  const { until, open } = gate();
  const model = await startModel([START, { text: 'done', until }]);
  const child = kiwi(box, ['-p', 'go', '--yolo'], { env: model.env });
  const running = await serversOf(box);
  if (ending === 'exit') open();
  else child.kill(ending);
  await child;
  if (ending === 'exit') expect(running()).toEqual([false, false]);
  await expect.poll(running).toEqual([false, false]);
});

test('servers outlive their turn, and end when Neovim quits', async () => {
  const box = scratch({ 'server.cjs': SERVER });
  box.configure({ allowedTools: ['bash_background'] });
  const model = await startModel([START, say('started')]);
  const script = `vim.cmd('Kiwi go')
    vim.wait(100000, function() return vim.uv.fs_stat('child') and require('kiwi').status().state == 'idle' end)
    vim.fn.writefile({}, 'idle')
    vim.wait(100000, function() return vim.uv.fs_stat('quit') ~= nil end)
    vim.cmd('qall!')`;
  box.write({ 'drive.lua': script });
  const nvim = execa(
    'nvim',
    ['--clean', '--headless', '--cmd', `set rtp^=${repository}`, '-c', 'luafile drive.lua'],
    {
      cwd: box.project,
      env: { ...box.env, ...model.env },
      stdin: 'ignore',
      reject: false,
    },
  );
  onTestFinished(() => void nvim.kill('SIGKILL'));
  await expect.poll(() => existsSync(box.path('idle'))).toBe(true);
  const running = await serversOf(box);
  box.write({ quit: '' });
  await nvim;
  await expect.poll(running).toEqual([false, false]);
});

test('1 GB of output leaves memory flat, and 50 MB on disk', async () => {
  const box = scratch();
  const peaks: number[] = [];
  const flood = (bytes: number) =>
    call('bash', { command: `yes ${'x'.repeat(79)} | head -c ${bytes}; echo END`, timeout: 110 });
  const measured = (step: object) => () => {
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024);
    return step;
  };
  const model = await startModel([flood(100e6), measured(flood(1e9)), measured(say('done'))]);
  const child = kiwi(box, ['-p', 'go', '--yolo'], { env: model.env });
  expect((await child).exitCode).toBe(0);
  const { text } = model.results()[1];
  expect(text).toMatch(/END$/);
  expect(statSync(/The first 50 MB are in (.*)\]/.exec(text)[1]).size).toBe(50_000_000);
  expect(peaks[1] - peaks[0]).toBeLessThan(50);
});
