import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { listConversations } from '../../lib/protocol/remote.ts';
import { kiwi } from '../support/kiwi.ts';
import { call, say } from '../support/model.ts';
import { ASKING, enter, IDLE, running, startDesk } from '../support/pane.ts';
import { scratch } from '../support/scratch.ts';

const WRITE = call('write_file', { path: 'new.txt', content: 'text\n' });
const echo = (request: { messages: unknown[] }) =>
  say(`Heard ${JSON.stringify(request.messages.at(-1)).match(/to-\w+/)}.`);

it('sends, reports and answers from outside, and every frontend shows it', async () => {
  const box = scratch();
  const desk = await startDesk(box, [WRITE, say('Written.')]);
  const [host, guest] = [await desk.open(), await desk.open(['attach'])];
  expect((await kiwi(box, ['send', 'write', 'it'])).exitCode).toBe(0);
  await host.waitFor(ASKING);
  await guest.waitFor(ASKING);
  expect((await kiwi(box, ['status'])).stdout).toMatch(
    /waiting +write it\n.*ask mode.*\n {2}asks: .*new\.txt/,
  );

  for (const args of [['answer', 'yes'], ['send', '/mode work'], ['attach']]) {
    const refused = await kiwi(box, args, { env: { KIWI_COMMAND: '1' } });
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Only the user can') });
  }
  expect((await kiwi(box, ['answer', 'always'])).exitCode).toBe(2);
  expect(existsSync(box.path('new.txt'))).toBe(false);

  expect((await kiwi(box, ['answer', 'yes'])).stdout).toMatch(/^Approved: .*new\.txt/);
  for (const pane of [host, guest]) await pane.waitFor(new RegExp(`Written\\.[\\s\\S]*${IDLE}`));
  expect(box.read('new.txt')).toBe('text\n');
});

it("drops a binding's key in an approval's first 300 ms", async () => {
  const box = scratch();
  const desk = await startDesk(box, [WRITE, say('Written.')]);
  const pane = await desk.open(['go']);
  await pane.waitFor(ASKING);
  const [{ request }] = await listConversations();
  const pressAfter = (ms: number) => {
    const clock = `Object.defineProperty(performance, 'timeOrigin', { value: ${Number(request?.since) + ms} });`;
    box.write({ 'clock.cjs': clock });
    const env = { TMUX: `${desk.socket},0,0`, NODE_OPTIONS: `--require=${box.path('clock.cjs')}` };
    return kiwi(box, ['answer', 'yes', '--from', desk.shell.id], { env });
  };
  await pressAfter(250);
  expect(await running(box)).toMatchObject([{ state: 'waiting' }]);
  await pressAfter(350);
  await pane.waitFor('Written.');
});

it('answers approvals only', async () => {
  const box = scratch();
  const desk = await startDesk(box, [
    call('ask_questions', { questions: [{ question: 'Which?', options: ['a', 'b'] }] }),
  ]);
  await (await desk.open(['go'])).waitFor('enter choose');
  expect(await kiwi(box, ['answer', 'yes'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('not an approval'),
  });
});

it('keeps projects apart, and lists conversations where several could be meant', async () => {
  const box = scratch({ 'other/.git/HEAD': '' });
  const other = box.path('other');
  const desk = await startDesk(box, echo, { width: 220 });
  const there = await desk.open([], '-c', other);
  expect(await kiwi(box, ['send', 'to-nobody'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(other),
  });
  const here = await desk.open();
  await kiwi(box, ['send', 'to-there'], { cwd: other });
  await kiwi(box, ['send', 'to-here']);
  await there.waitFor('Heard to-there.');
  await here.waitFor('Heard to-here.');
  expect(here.screen()).not.toContain('to-there');
  expect(there.screen()).not.toContain('to-here');

  const second = await desk.open();
  const { conversation } = (await running(box)).find(({ topic }) => !topic);
  const unclear = await kiwi(box, ['send', 'to-whom']);
  expect(unclear.exitCode).toBe(2);
  expect(unclear.stderr).toContain(conversation);
  await kiwi(box, ['send', '--id', conversation, 'to-second']);
  await second.waitFor('Heard to-second.');
});

it('goes on when a guest is killed, and is resumed once by two frontends when the core is', async () => {
  const box = scratch();
  const desk = await startDesk(box, echo, { width: 400 });
  const host = await desk.open(['to-first'], '-l', '60');
  await host.waitFor('Heard to-first.');
  const guests = [];
  for (let guest = 0; guest < 3; guest++) guests.push(await desk.open(['attach'], '-l', '60'));
  process.kill(Number(desk.show(guests[2], '#{pane_pid}')), 'SIGKILL');
  enter(guests[0], 'to-second');
  await host.waitFor(new RegExp(`Heard to-second\\.[\\s\\S]*${IDLE}`));

  process.kill((await running(box))[0].pid, 'SIGKILL');
  for (const guest of guests.slice(0, 2)) {
    await guest.waitFor('enter choose');
    guest.keys('Enter');
    await expect.poll(() => running(box)).toHaveLength(1);
  }
  enter(guests[1], 'to-third');
  await guests[0].waitFor(/Heard to-second\.[\s\S]*Heard to-third\./);
  expect(await running(box)).toHaveLength(1);
});

it('goes on with the next prompt when the core is killed before any', async () => {
  const box = scratch();
  const desk = await startDesk(box, echo, { width: 200 });
  const [host, guest] = [await desk.open(), await desk.open(['attach'])];
  enter(host, '/no-such-command');
  await guest.waitFor('no-such-command');
  process.kill((await running(box))[0].pid, 'SIGKILL');
  await guest.waitFor('enter choose');
  guest.keys('Escape');
  await guest.waitFor('has stopped');
  enter(guest, 'to-guest');
  await guest.waitFor('Heard to-guest.');
});
