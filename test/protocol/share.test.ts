import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { pack } from 'msgpackr';
import { expect, it, onTestFinished } from 'vitest';
import { socketPath } from '../../lib/base/folders.ts';
import { EventBatcher } from '../../lib/protocol/batch.ts';
import { parseCommand } from '../../lib/protocol/commands.ts';
import type { Command, Event } from '../../lib/protocol/messages.ts';
import { deliver, joinConversation, listConversations } from '../../lib/protocol/remote.ts';
import { Rpc } from '../../lib/protocol/rpc.ts';
import { conversationSocket, share } from '../../lib/protocol/share.ts';
import { dial } from '../../lib/protocol/sockets.ts';
import { scratch } from '../support/scratch.ts';
import { STATUS } from '../support/status.ts';

async function host() {
  const listing = { version: 1, pid: process.pid, status: STATUS, topic: '' };
  const links = new Set<(event: Event) => void>();
  const commands: Command[] = [];
  const stop = await share({
    describe: () => listing,
    offerEditor() {},
    watch: () => () => {},
    connect(receive) {
      links.add(receive);
      receive({ type: 'snapshot', version: 1, items: [], status: STATUS, todos: [] });
      return { send: (command) => commands.push(command), close: () => links.delete(receive) };
    },
  });
  onTestFinished(stop);
  const emit = (event: Event) => {
    for (const receive of links) receive(event);
  };
  return { listing, links, commands, stop, emit, path: conversationSocket(process.pid) };
}

it.each([0, 150])('is private, and reachable in a folder whose name is %d bytes longer', async (length) => {
  process.env.XDG_RUNTIME_DIR = join(scratch().root, 'x'.repeat(length));
  const { listing, commands, path, stop } = await host();
  expect([socketPath(), path].map((each) => statSync(each).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(await listConversations()).toEqual([listing]);
  await deliver(listing, { type: 'interrupt' });
  expect(commands).toEqual([{ type: 'interrupt' }]);
  stop();
  expect(readdirSync(socketPath())).toEqual([]);
});

it('passes over stale sockets and stray files, and removes the sockets', async () => {
  scratch();
  const { listing } = await host();
  const leave = `require('net').createServer().listen(process.pid + '.sock', () => process.kill(process.pid, 9))`;
  const stale = conversationSocket(spawnSync(process.execPath, ['-e', leave], { cwd: socketPath() }).pid);
  writeFileSync(socketPath('notes.txt'), '');
  expect(existsSync(stale)).toBe(true);
  expect(await listConversations()).toEqual([listing]);
  expect(existsSync(stale)).toBe(false);
});

it('hangs up on garbage, and serves the others as before', async () => {
  scratch();
  const { listing, commands, emit, links, path } = await host();
  const events: Event[] = [];
  await joinConversation(listing, {}, (event) => events.push(event));
  const garbage = [
    Buffer.from('GET / HTTP/1.1\r\n\r\n'),
    Buffer.from([0xdd, 0xff, 0xff, 0xff, 0xff, 1]),
    Buffer.from([0xdf, 0xff, 0xff, 0xff, 0xff]),
    Buffer.alloc(200_000, 0x91),
    ...[null, [2, 'constructor', []], [2, 'command', [{ type: 'submit', text: 5 }]], [1, 9]].map((value) =>
      pack(value),
    ),
    ...fc.sample(fc.uint8Array({ minLength: 1, maxLength: 64 }), { seed: 4, numRuns: 100 }),
  ];
  for (const bytes of garbage) {
    const socket = await dial(path);
    await new Promise((resolve) => socket.on('error', resolve).on('close', resolve).resume().end(bytes));
  }
  emit({ type: 'turn_start' });
  await expect.poll(() => events.map((event) => event.type)).toEqual(['snapshot', 'turn_start']);
  expect({ commands, links: links.size }).toEqual({ commands: [], links: 1 });
});

it('holds little for a frontend that stops reading, and gives it a snapshot when it reads again', async () => {
  scratch();
  const { listing, emit, links, path } = await host();
  const stalled: string[] = [];
  const socket = await dial(path);
  new Rpc(socket, { events: (events) => stalled.push(...events.map(({ type }) => type)) }).notify('join');
  await expect.poll(() => stalled).toEqual(['snapshot']);
  socket.pause();
  const heard = new EventTarget();
  await joinConversation(listing, {}, (event) => heard.dispatchEvent(new globalThis.Event(event.type)));
  await expect.poll(() => links.size).toBe(2);
  for (let megabytes = 0; megabytes < 20; megabytes++) {
    emit({ type: 'append', id: 1, text: 'x'.repeat(2 ** 20) });
    await once(heard, 'append');
  }
  socket.resume();
  await expect.poll(() => stalled.slice(1)).toContain('snapshot');
  expect(stalled.length).toBeLessThan(10);
});

it('answers a command or a method that it does not know with an error, and stays on the line', async () => {
  scratch();
  const { commands, path } = await host();
  const events: Event[] = [];
  const rpc = new Rpc(await dial(path), { events: (batch) => events.push(...batch) });
  rpc.notify('join');
  rpc.notify('command', { type: 'levitate' });
  rpc.notify('levitate');
  await rpc.request('command', { type: 'interrupt' });
  expect(commands).toEqual([{ type: 'interrupt' }]);
  await expect.poll(() => events.map(({ type }) => type)).toEqual(['snapshot', 'error', 'error']);
});

it('names a conversation of another version', async () => {
  scratch();
  const { listing } = await host();
  await expect(deliver({ ...listing, version: 2 }, { type: 'interrupt' })).rejects.toThrow('another version');
});

it('joins appends, and leaves out undefined fields', () => {
  const batches: Event[][] = [];
  const batcher = new EventBatcher((events) => batches.push(events));
  for (const text of ['a', '\ud83d', '\ude00']) batcher.add({ type: 'append', id: 1, text });
  batcher.add({ type: 'status', status: { ...STATUS, editor: undefined } });
  batcher.flush();
  expect(batches).toStrictEqual([
    [
      { type: 'append', id: 1, text: 'a😀' },
      { type: 'status', status: STATUS },
    ],
  ]);
});

it("takes Lua's empty table as no selection, and names a wrong field", () => {
  expect(parseCommand({ type: 'submit', text: 'a', selection: [] })).toEqual({ type: 'submit', text: 'a' });
  expect(() => parseCommand({ type: 'answer', id: 1, answer: { choice: 'maybe' } })).toThrow('answer.choice');
});

it('sends a snapshot or an exit without waiting for the next frame', () => {
  const batches: string[][] = [];
  const batcher = new EventBatcher((events) => batches.push(events.map(({ type }) => type)));
  batcher.add({ type: 'status', status: STATUS });
  expect(batches).toEqual([]);
  batcher.add({ type: 'snapshot', status: STATUS, items: [], todos: [] });
  batcher.add({ type: 'exit' });
  expect(batches).toEqual([['status', 'snapshot'], ['exit']]);
});
