import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { call, say } from '../support/model.ts';
import { gate } from '../support/model-script.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

type Session = Awaited<ReturnType<typeof startSession>>;

const bang = ({ link }: Session, text: string) => link.send({ type: 'submit', text, shell: true });
const heard = ({ model }: Session) => JSON.stringify(model.requests.at(-1).messages);
const queued = ({ view }: Session) => view.items.filter((item) => item.isQueued).map((item) => item.body);
const ofType = ({ events }: Session, type: string) => events.filter((event) => event.type === type);
/** Ends once the test has made the file `go`. */
const WAIT = 'until [ -e go ]; do sleep 0.02; done';

describe('!COMMAND', () => {
  it('runs unasked in any mode, with no model call, and the next prompt carries its output', async () => {
    const box = scratch({ 'a.ts': 'one\n' });
    const session = await startSession(box, [say('I see.')], { mode: 'plan' });
    bang(session, '!touch made; echo "a.ts:1: bad $((6 * 7))"; exit 3');
    await session.idle();
    expect(session.view.items).toMatchObject([
      {
        kind: 'tool',
        state: 'failed',
        summary: 'exit 3',
        unfolded: true,
        places: [{ line: 1, text: 'bad 42' }],
      },
    ]);
    expect([existsSync(box.path('made')), session.model.requests.length]).toEqual([true, 0]);
    await session.run('why?');
    expect(heard(session)).toMatch(/bad 42.*exit code 3.*why\?/);
  });

  it('is a prompt unless the frontend says that it was typed', async () => {
    const box = scratch();
    const session = await startSession(box, [say('No.')]);
    await session.run('!touch made');
    expect([existsSync(box.path('made')), heard(session)]).toEqual([
      false,
      expect.stringContaining('!touch made'),
    ]);
  });

  it('runs at once during a turn, and an interrupt ends it', async () => {
    const session = await startSession(scratch(), [{ text: 'busy', until: gate().until }]);
    session.submit('work');
    bang(session, `!echo $((6 * 7)); ${WAIT}`);
    await expect.poll(session.transcript).toContain('42');
    session.link.send({ type: 'interrupt' });
    await session.idle();
    expect(session.view.items.find((item) => item.isCommand)?.summary).toBe('interrupted');
  });

  it('holds the prompts that follow it, which can be taken back', async () => {
    const box = scratch();
    const session = await startSession(box, [say('I see.')]);
    bang(session, `!${WAIT}; echo $((6 * 7))`);
    for (const text of ['first', 'second']) session.submit(text);
    await expect.poll(() => queued(session)).toEqual(['first', 'second']);
    session.link.send({ type: 'take_back' });
    box.write({ go: '' });
    await session.idle();
    expect(ofType(session, 'draft')).toMatchObject([{ text: 'second' }]);
    expect(heard(session)).toMatch(/42.*first/);
    expect(heard(session)).not.toContain('second');
  });
});

it('a steering prompt that is taken back never reaches the model, not after a resume either', async () => {
  const { until, open } = gate();
  const session = await startSession(scratch(), [{ text: 'busy', until }, say('Steered.'), say('Again.')]);
  session.submit('work');
  await expect.poll(session.transcript).toContain('busy');
  const selection = { path: '', startLine: 1, endLine: 1, text: 'chosen' };
  session.submit('kept');
  session.submit('regretted', selection);
  await expect.poll(() => queued(session)).toEqual(['kept', 'regretted']);
  session.link.send({ type: 'take_back' });
  open();
  await session.idle();
  session.link.send({ type: 'take_back' });
  expect(ofType(session, 'draft')).toEqual([{ type: 'draft', text: 'regretted', selection }]);
  expect(queued(session)).toEqual([]);

  const { conversation } = session.view.status;
  await session.run('/clear');
  expect(session.view.items).toEqual([]);
  await session.run(`/resume ${conversation}`);
  await session.run('more');
  for (const text of [heard(session), session.transcript()]) {
    expect(text).toContain('kept');
    expect(text).not.toMatch(/regretted|chosen|damaged/);
  }
});

it('/copy hands over a reply as it was written, or its last code block', async () => {
  const first = 'Use **this**:\n\n- step\n\n  ```ts\n  let a;\n    let b;\n  ```';
  const session = await startSession(scratch(), [say(first), say('Done.')]);
  for (const text of [
    '/copy',
    'one',
    'two',
    '/copy',
    '/copy 2',
    '/copy code',
    '/copy 3',
    '/copy 0',
    '/copy all',
  ])
    await session.run(text);
  expect(ofType(session, 'copy')).toMatchObject([
    { text: 'Done.' },
    { text: first },
    { text: 'let a;\n  let b;' },
    { text: expect.stringContaining(`## You\n\none\n\n## Kiwi\n\n${first}\n\n## You`) },
  ]);
  expect(session.transcript()).toMatch(/no reply to copy.*only 2 replies.*Use \/copy \[N\|code\|all\]/s);
});

it.each(['npm test', `npm test -- ${'long '.repeat(40)}end`, 'npm test \\\n  --all'])(
  'an approval can name its command once: %j',
  async (command) => {
    const session = await startSession(scratch(), [call('bash', { command }), say('Fine.')]);
    session.submit('go');
    const { brief, body } = (await session.answer('no')) as { brief: object; body: string };
    expect([body, brief]).toEqual([
      command,
      { title: 'Run this?', reason: expect.not.stringContaining('npm') },
    ]);
    await session.idle();
  },
);
