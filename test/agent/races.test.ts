import { expect, test } from 'vitest';
import { disk } from '../../lib/workspace/disk.ts';
import { turn } from '../support/kiwi.ts';
import { call, cast, failure, gate, say } from '../support/model.ts';
import { resultsOf } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const launch = call('delegate', { operation: 'launch', prompt: 'far', agent: 'explore' });

test.each(['use tabs', 'see @a.txt'])(
  '%j, sent before a retry, is answered once and whole',
  async (prompt) => {
    const { until, open } = gate();
    const busy = () => until.then(() => failure(529, 'overloaded_error', 'Overloaded'));
    const kiwi = await startSession(scratch({ 'a.txt': 'the content\n' }), [busy, say('Noted.')]);
    kiwi.submit('go');
    await expect.poll(() => kiwi.model.requests).toHaveLength(1);
    kiwi.submit(prompt);
    open();
    await kiwi.idle();
    expect(kiwi.events).toContainEqual({ type: 'turn_end', outcome: 'done' });
    expect(kiwi.model.requests).toHaveLength(2);
    expect(kiwi.model.userText()).toContain(prompt.includes('@') ? 'the content' : prompt);
  },
);

test('a steering prompt keeps its selection when the turn is interrupted first', async () => {
  const kiwi = await startSession(scratch(), [{ fault: 'silent' }, say('ok')]);
  kiwi.submit('go');
  await expect.poll(() => kiwi.model.requests).toHaveLength(1);
  kiwi.submit('fix this', { path: '', startLine: 1, endLine: 1, text: 'the selected line' });
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.run('now');
  expect(kiwi.model.userText()).toMatch(/fix this[\s\S]*the selected line/);
});

test.each([
  ['a turn to stop', 'interrupt', 'go'],
  ['a turn to stop', 'close', 'go'],
  ['a command', 'interrupt', '/compact'],
  ['a command', 'close', '/compact'],
])('a prompt that waits for %s is kept, and does not run after %s', async (_name, ending, first) => {
  const box = scratch();
  const kiwi = await startSession(box, [say('word '.repeat(2000)), { fault: 'silent' }, say('Too late.')]);
  await kiwi.run('start');
  kiwi.submit(first);
  await expect.poll(() => kiwi.model.requests).toHaveLength(2);
  if (first === 'go') kiwi.link.send({ type: 'interrupt' });
  kiwi.submit('the waiting prompt');
  if (ending === 'close') await kiwi.core.close();
  else kiwi.link.send({ type: 'interrupt' });
  await kiwi.idle();
  await kiwi.core.close();
  expect(kiwi.model.requests).toHaveLength(2);
  expect((await turn(box, [say('ok')], ['--continue'])).model.userText()).toContain('the waiting prompt');
});

test.each(['AGENTS.md', 'web/AGENTS.md'])(
  'an editor stuck on %s does not hold up an interrupt',
  async (name) => {
    const box = scratch({ [name]: 'Be kind.', 'web/a.txt': 'one\n' });
    const kiwi = await startSession(box, [call('read_file', { path: 'web/a.txt' })]);
    const stuck = gate();
    kiwi.core.useWorkspace({
      ...disk,
      unsaved: async () => [],
      read: (path) => (path === box.path(name) ? new Promise(stuck.open) : disk.read(path)),
    });
    kiwi.submit('go');
    await stuck.until;
    kiwi.link.send({ type: 'interrupt' });
    await kiwi.idle();
    expect(kiwi.events).toContainEqual({ type: 'turn_end', outcome: 'interrupted' });
  },
);

test("a new conversation knows nothing of the last one's delegated agents", async () => {
  const { script, heard } = cast({
    go: [launch, say('Started.')],
    far: [{ fault: 'silent' }],
    next: [call('delegate', { operation: 'list' }), say('None.')],
  });
  const kiwi = await startSession(scratch(), script);
  await kiwi.run('go');
  await kiwi.run('/chat new');
  await kiwi.run('next');
  expect(resultsOf(heard.next)).toMatchObject([{ text: 'No agent has been delegated.' }]);
});

test('a file that was attached before an interrupt still reaches the model', async () => {
  const kiwi = await startSession(scratch({ 'a.txt': 'the content\n', '.env': 'A=1\n' }), [say('ok')]);
  kiwi.submit('@a.txt @.env');
  await kiwi.request();
  kiwi.link.send({ type: 'interrupt' });
  await kiwi.run('now');
  expect(kiwi.model.userText()).toContain('the content');
});

test('cancelling a delegated agent answers once it has stopped', async () => {
  const { script, heard } = cast({
    go: [launch, call('delegate', { operation: 'cancel', id: 1 }), say('Stopped.')],
    far: [{ fault: 'silent' }],
  });
  expect((await turn(scratch(), script)).stdout).toBe('Stopped.');
  expect(resultsOf(heard.go)[1].text).toContain('[cancelled]');
});

test('a command that needs an idle Kiwi is refused in a turn, and waits for one that is stopping', async () => {
  const kiwi = await startSession(scratch(), [{ fault: 'silent' }, say('ok')]);
  kiwi.submit('the old topic');
  await expect.poll(() => kiwi.model.requests).toHaveLength(1);
  kiwi.submit('/chat new');
  await expect.poll(kiwi.transcript).toContain('busy');
  kiwi.link.send({ type: 'interrupt' });
  kiwi.submit('/chat new');
  await kiwi.run('the new topic');
  expect(kiwi.view.items.map(({ body }) => body)).toEqual(['the new topic', 'ok']);
});
