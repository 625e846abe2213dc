import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { CoreServer } from '../../lib/core/server.ts';
import { listConversations } from '../../lib/protocol/remote.ts';
import { isRunning } from '../../lib/protocol/sockets.ts';
import { startChat } from '../support/chat.ts';
import { kiwi } from '../support/kiwi.ts';
import { call, cast, gate, type Script, say, startModel } from '../support/model.ts';
import { ASKING, enter, IDLE, KIWI, nvimCommand, running, startDesk } from '../support/pane.ts';
import { type Scratch, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const WRITE = call('write_file', { path: 'new.txt', content: 'text\n' });
const LONG = call('bash', { command: 'echo $$ > pid; sleep 600', timeout: 600 });

function endCoresAfter() {
  onTestFinished(async () => {
    for (const { pid } of await listConversations()) process.kill(pid, 'SIGKILL');
  });
}

async function detached(box: Scratch, script: Script, flags: string[] = []) {
  const model = await startModel(script);
  endCoresAfter();
  const { stdout, exitCode } = await kiwi(box, ['--detach', ...flags, 'go'], { env: model.env });
  expect({ stdout, exitCode }).toEqual({ stdout: expect.stringMatching(/^[0-9a-f]{10}$/), exitCode: 0 });
  return { id: stdout, model };
}

it('--detach prints its id and returns, an approval waits, and /stop ends the process', async () => {
  const box = scratch();
  const { id } = await detached(box, [WRITE, say('Written.')]);
  await expect.poll(() => running(box)).toMatchObject([{ id, state: 'waiting', attached: 0 }]);
  const [{ pid }] = await running(box);
  await kiwi(box, ['answer', 'yes', '--id', id]);
  await expect.poll(() => running(box)).toMatchObject([{ state: 'idle' }]);
  expect(box.read('new.txt')).toBe('text\n');
  expect((await kiwi(box, ['send', '--id', id, '/stop'])).exitCode).toBe(0);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

it('--detach names a missing model, and leaves no process', async () => {
  const box = scratch();
  expect(await kiwi(box, ['--detach', 'go'])).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('API_KEY'),
  });
  expect(await running(box)).toEqual([]);
});

it('kill -9 of a detached core ends its command', async () => {
  const box = scratch();
  await detached(box, [LONG], ['--yolo']);
  await expect.poll(() => existsSync(box.path('pid')) && box.read('pid')).toMatch(/\d\n/);
  process.kill((await running(box))[0].pid, 'SIGKILL');
  await expect.poll(() => isRunning(Number(box.read('pid')))).toBe(false);
});

it('a detached core ends after ten idle minutes, but not while a job runs', async () => {
  const session = await startSession(
    scratch(),
    [call('bash_background', { command: 'sleep 600' }), say('Started.')],
    { yolo: true },
  );
  const server = new CoreServer(session.core, { ready: async () => {}, offer() {} });
  await session.run('go');
  const stop = vi.spyOn(server, 'stop').mockResolvedValue();
  const stopsAfter = (minutes: number) => {
    vi.useFakeTimers();
    server.detach();
    vi.advanceTimersByTime(minutes * 60_000);
    vi.useRealTimers();
    return stop.mock.calls.length > 0;
  };
  expect(stopsAfter(30)).toBe(false);
  await session.run('/jobs stop all');
  expect([stopsAfter(9.9), stopsAfter(10)]).toEqual([false, true]);
});

it('kill -9 of the last frontend ends the turn and the core, and the next start offers to go on', async () => {
  const box = scratch();
  const desk = await startDesk(box, [LONG, say('Went on.')]);
  const pane = await desk.open(['--yolo', 'a long job']);
  await expect.poll(() => existsSync(box.path('pid')) && box.read('pid')).toMatch(/\d\n/);
  const pids = [(await running(box))[0].pid, Number(box.read('pid'))];
  process.kill(Number(desk.show(pane, '#{pane_pid}')), 'SIGKILL');
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);

  enter(desk.shell, 'kiwi');
  await desk.shell.waitFor(/cut short in "a long job"[\s\S]*enter choose/);
  desk.shell.keys('Enter');
  await desk.shell.waitFor(/a long job[\s\S]*Went on\./);
});

it(':qa in the middle of a turn disturbs nothing while a pane is attached', async () => {
  const box = scratch();
  const { until, open } = gate();
  const desk = await startDesk(box, [{ ...WRITE, until }, say('Written.')], { width: 200 });
  const nvim = desk.split(nvimCommand(box, { plugin: true }), '-l', '130');
  await nvim.waitFor('~');
  enter(nvim, ':Kiwi go');
  await expect.poll(() => desk.model.requests.length).toBe(1);
  enter(desk.shell, 'kiwi attach');
  await expect.poll(() => running(box)).toMatchObject([{ attached: 2, editor: 'nvim' }]);
  enter(nvim, ':qa');
  await expect.poll(() => running(box)).toMatchObject([{ attached: 1, state: 'working' }]);
  open();
  await desk.shell.waitFor(ASKING);
  desk.shell.keys('y');
  await desk.shell.waitFor('Written.');
  expect(box.read('new.txt')).toBe('text\n');
});

it('onExit "detach" lets a turn outlive Neovim, and the next :Kiwi finds it', async () => {
  const box = scratch();
  box.configure({ onExit: 'detach' });
  endCoresAfter();
  const first = await startChat(box, [WRITE, say('Written.')]);
  await first.keys(':Kiwi go<CR>');
  await first.listening();
  await first.input(':qa<CR>');
  await first.exited;
  await expect.poll(() => running(box)).toMatchObject([{ attached: 0, state: 'waiting' }]);
  const second = await startChat(box, []);
  await second.keys(':Kiwi<CR>');
  await second.answer('y');
  await second.sees('Written.');
});

it('/detach closes the pane, and tmux then says that the conversation waits', async () => {
  const box = scratch();
  const { until, open } = gate();
  const desk = await startDesk(box, [{ ...call('bash', { command: 'echo "#(touch ran) %H"' }), until }], {
    width: 200,
  });
  await desk.loadBindings();
  const client = await desk.client();
  const statusLine = () => client.screen().trimEnd().split('\n').at(-1) ?? '';
  enter(desk.shell, 'kiwi go');
  await expect.poll(statusLine).toContain('kiwi: working');
  enter(desk.shell, '/detach');
  await desk.shell.waitFor(/Conversation \w+ goes on/);
  open();
  await expect.poll(statusLine).toMatch(/^\[0\].*kiwi: "go" asks: .*#\(touch ran\) %H/);
  expect(statusLine()).not.toContain('working');
  await kiwi(box, ['send', '/stop']);
  await expect.poll(statusLine).not.toContain('kiwi:');
  await expect.poll(() => desk.tmux('show-options', '-g')).not.toMatch(/@kiwi_\d/);
  expect(existsSync(box.path('ran'))).toBe(false);
});

it('/chats switches while an approval waits, which no key then answers, and keeps each unsent prompt', async () => {
  const box = scratch();
  const { script } = cast({ first: [WRITE, say('Written.')], second: [say('Second done.')] });
  const desk = await startDesk(box, script);
  const pane = await desk.open(['first'], '-l', '100');
  await pane.waitFor(ASKING);
  pane.keys('Tab');
  pane.type('half typed');
  pane.keys('M-c');
  await pane.waitFor(/first.*waiting \(this one\), main[\s\S]*enter choose/);
  pane.keys('Down', 'Enter');
  await pane.waitFor(new RegExp(`${IDLE}[\\s\\S]*1 more waiting`));
  enter(pane, 'second');
  await pane.waitFor(/Second done\./);

  const { id } = (await running(box)).find(({ state }) => state === 'waiting');
  enter(pane, `/chats ${id}`);
  await pane.waitFor(/new\.txt[\s\S]*half typed/);
  expect(existsSync(box.path('new.txt'))).toBe(false);
  await expect.poll(() => running(box)).toMatchObject([{ id }]);
});

it('Neovim hears of another conversation, switches to it, and keeps its own unsent prompt', async () => {
  const box = scratch();
  const chat = await startChat(box, [say('Mine.')]);
  await chat.keys(':Kiwi mine<CR>');
  await chat.sees('Mine.');
  const own = await chat.lua<string>('return require("kiwi").status().conversation');
  const { until, open } = gate();
  const { id } = await detached(box, [{ ...WRITE, until }, say('Written.')]);
  const others = () => chat.lua('return require("kiwi").status().others');
  await expect.poll(others).toEqual([{ id, title: 'go', state: 'working' }]);
  open();
  await chat.sees(/"go" asks: .*new\.txt/);
  await expect.poll(others).toMatchObject([{ state: 'waiting' }]);
  expect(await chat.lua('return require("kiwi").answer("yes")')).toBe(false);

  await chat.keys(`\\kiunsent<Esc>:Kiwi /chats ${id}<CR>`);
  await chat.answer('y');
  await chat.sees('Written.');
  expect(await chat.typed()).toBe('');
  await chat.keys(`<Esc>:Kiwi /chats ${own}<CR>`);
  await expect.poll(chat.typed).toBe('unsent');
  expect(await chat.transcript()).toContain('Mine.');
});

it("a conversation of another project is resumed there, and the frontend's next one in its own", async () => {
  const box = scratch({ 'other/.git/HEAD': '' });
  const other = box.path('other');
  const desk = await startDesk(box, [say('There.')], { width: 200 });
  const there = await desk.open(['go'], '-c', other);
  await there.waitFor('There.');
  const [{ id, pid }] = await running(box, other);
  const here = await desk.open();
  enter(here, `/attach ${id}`);
  await here.waitFor('There.');
  process.kill(pid, 'SIGKILL');
  await here.waitFor('enter choose');
  here.keys('Enter');
  await expect.poll(() => running(box, other)).toMatchObject([{ id, project: other }]);
  await here.waitFor(IDLE);
  enter(here, '/chats new');
  await expect.poll(() => running(box)).toMatchObject([{ project: box.project }]);
});

it('works with a read-only state folder, and names it', async () => {
  const box = scratch();
  const state = join(box.home, '.local/state');
  mkdirSync(state, { recursive: true });
  const desk = await startDesk(box, [say('Hello.')], {
    env: { XDG_RUNTIME_DIR: '' },
    width: 300,
  });
  const pane = desk.split(['bwrap', '--dev-bind', '/', '/', '--ro-bind', state, state, ...KIWI, 'go']);
  await pane.waitFor('Hello.');
  expect(pane.screen()).toContain(`the folder ${state} is read-only`);
  expect(pane.screen()).not.toContain('no such file');
});
