import { expect, test } from 'vitest';
import { call, say } from '../../support/model.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

const UNTIL_GO = 'until [ -e go ]; do sleep .02; done';
const results = (session) => session.model.results().map(({ text, isError }) => [text, isError]);

test('bash tells the model how a command ended', async () => {
  const box = scratch();
  box.configure({ bash: { timeout: 0.05 } });
  const script = [
    call('execute_bash', { command: 'true', timeout: 100 }),
    call('bash', { command: 'echo no >&2; exit 3', timeout: 100 }),
    call('bash', { command: 'exec sleep 1000' }),
    call('bash', { command: ' ' }),
    say('done'),
  ];
  const session = await startSession(box, script, { mode: 'work' });
  await session.run('go');
  expect(results(session)).toEqual([
    ['(no output)', false],
    ['no\n[exit code 3]', true],
    [expect.stringContaining('[timed out after 0.05 s'), true],
    [expect.stringContaining('command: must not be empty'), true],
  ]);
});

test('output streams to the user, and after an interrupt the model has what there was', async () => {
  const script = [call('bash', { command: 'echo so-$((1+1))-far; sleep 1000', timeout: 1000 }), say('done')];
  const session = await startSession(scratch(), script, { mode: 'work' });
  session.submit('go');
  await expect.poll(session.transcript).toContain('so-2-far');
  session.link.send({ type: 'interrupt' });
  await session.idle();
  await session.run('and?');
  expect(results(session)).toEqual([
    [expect.stringMatching(/^so-2-far\n.*\[interrupted by the user\]$/s), true],
  ]);
});

test('background jobs: new output only, waiting, stopping and unknown ids', async () => {
  const box = scratch();
  const script = [
    call('bash_background', { command: 'echo one; exit 2' }),
    call('bash_output', { id: 1, wait: 100 }),
    call('bash_output', { id: '1' }),
    call('bash_background', { command: 'sleep 1000' }),
    call('bash_output', { id: 2 }),
    call('kill_shell', { id: 2 }),
    call('kill_shell', { id: 3 }),
    say('done'),
  ];
  const session = await startSession(box, script, { mode: 'work' });
  await session.run('go');
  expect(session.model.results().map(({ text }) => text)).toEqual([
    expect.stringContaining('job 1'),
    'one\n[job 1: exited with code 2]',
    '(no new output)\n[job 1: exited with code 2]',
    expect.stringContaining('job 2'),
    '(no new output)\n[job 2: running]',
    expect.stringContaining('[job 2: stopped]'),
    'There is no job 3. The jobs are: 1, 2.',
  ]);
});

test('a command that the user moves to the background goes on, and the model hears of its end', async () => {
  const box = scratch();
  const script = [call('bash', { command: UNTIL_GO, timeout: 1000 }), say('ok'), say('ok')];
  const session = await startSession(box, script, { mode: 'work' });
  session.submit('go');
  await expect.poll(() => session.view.status.canBackground).toBe(true);
  session.link.send({ type: 'background' });
  await session.idle();
  expect(results(session)).toEqual([[expect.stringContaining('as job 1'), false]]);
  box.write({ go: '' });
  await expect.poll(session.transcript).toContain('exited with code 0');
  await session.run('and?');
  expect(session.model.userText()).toMatch(/Background job 1 .* exited with code 0/);
});

test('/jobs lists, shows and stops, and leaves the output for the model', async () => {
  const command = 'echo "up \\`\\`\\`"; sleep 1000';
  const script = [call('bash_background', { command }), say('ok'), call('bash_output', { id: 1 }), say('ok')];
  const session = await startSession(scratch(), script, { mode: 'work' });
  const said = async (text: string) => {
    await session.run(text);
    return session.view.items.at(-1).body;
  };
  expect(await said('/jobs')).toBe('There are no background jobs.');
  await session.run('go');
  expect(await said('/jobs')).toMatch(/^- Job 1, running for \d+ s: `` echo/);
  await expect.poll(() => said('/jobs 1')).toContain('````\nup ```\n````');
  expect(await said('/jobs stop')).toContain('Use /jobs');
  expect(await said('/jobs stop 1')).toContain('Job 1, stopped');
  await session.run('and?');
  expect(session.model.userText()).toContain('The user stopped background job 1');
  expect(session.model.results()[1].text).toContain('up ```');
});

test('in plan mode, commands run in the sandbox', async () => {
  const session = await startSession(scratch(), [call('bash', { command: 'echo $TMPDIR' }), say('ok')], {
    mode: 'plan',
    yolo: true,
  });
  await session.run('go');
  expect(results(session)).toEqual([['/dev/shm', false]]);
});
