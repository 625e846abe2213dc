import { existsSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { isAlive, startJobs } from '../support/commands.ts';
import { scratch } from '../support/scratch.ts';

afterEach(() => vi.unstubAllEnvs());

test('stdout and stderr come in order, with the status, also through /dev/stderr', async () => {
  const box = scratch();
  const { run, streamed } = startJobs(box);
  const output = `${box.project}\nb\nc\n日本`;
  expect(await run('pwd; echo b >/dev/stderr; echo c >/dev/stdout; printf 日本 >&2; exit 3')).toEqual({
    outcome: 'exited',
    status: 3,
    output,
  });
  expect(streamed()).toBe(output);
});

test.each([
  ['kill -9 $$', 137],
  ["trap 'kill 0' EXIT; trap : TERM; exit 4", 4],
  ['kill -9 0', 137],
  ['exec >&- 2>&-; exit 5', 5],
  ['-x', 127],
  ['if', 2],
])('%s ends with %i', async (line, status) => {
  expect(await startJobs(scratch()).run(line)).toMatchObject({ outcome: 'exited', status });
});

test('there is no terminal and no input, and the session is not that of Kiwi', async () => {
  const { run } = startJobs(scratch());
  const { output } = await run('cat; test -t 1 || echo no-tty; cut -d" " -f6,7 /proc/self/stat');
  const [first, session, terminal] = output.trim().split(/\s/);
  expect([first, terminal]).toEqual(['no-tty', '0']);
  expect(session).not.toBe(readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[3]);
});

test("git waits for neither the user's pager nor their editor", async () => {
  const box = scratch({ a: 'a' });
  box.git('config', 'core.editor', 'sleep 1000 #');
  box.git('config', 'core.pager', 'sleep 1000');
  const { output } = await startJobs(box).run(
    'git add a; git commit; git commit -qm one; git -p log --format=%s',
  );
  expect(output).toBe('Aborting commit due to empty commit message.\none\n');
});

test('keys and the ways to the editor and tmux are withheld, and a key in the output is hidden', async () => {
  const box = scratch({ key: 'secret-key-123' });
  for (const [name, value] of Object.entries({
    EXA_API_KEY: 'secret-key-123',
    COPY: 'secret-key-123',
    NVIM: 'n',
    TMUX: 't',
    MINE: 'm',
  }))
    vi.stubEnv(name, value);
  const { run, streamed } = startJobs(box);
  const done = run(
    'echo "$EXA_API_KEY$COPY$NVIM$TMUX$MINE$KIWI_COMMAND"; head -c 7 key; until [ -e go ]; do sleep .02; done; tail -c 7 key',
  );
  await expect.poll(streamed).toContain('m1\n');
  box.write({ go: '' });
  expect((await done).output).toBe('m1\n[redacted key]');
  expect(streamed()).toBe('m1\n[redacted key]');
});

test('the call ends with the shell; a child that holds the pipe lives until Kiwi closes', async () => {
  const box = scratch();
  const { run, jobs } = startJobs(box);
  const result = await run(
    '(until [ -e go ]; do sleep .02; done; seq 200000; touch wrote; sleep 1000) & echo $!',
  );
  expect(result).toMatchObject({ outcome: 'exited', status: 0 });
  box.write({ go: '' });
  await expect.poll(() => existsSync(box.path('wrote'))).toBe(true);
  expect(isAlive(result.output)).toBe(true);
  await jobs.close();
  expect(isAlive(result.output)).toBe(false);
});

const STUBBORN =
  "trap '' TERM; sleep 1000 & a=$!; setsid sleep 1000 & b=$!; env -i sleep 1000 & echo $a $b $!; wait";

test('an interrupt ends every child, even one that ignores SIGTERM or left the group', async () => {
  const { run, streamed } = startJobs(scratch());
  const interrupt = new AbortController();
  const done = run(STUBBORN, { signal: interrupt.signal });
  await expect.poll(streamed).toMatch(/\d+ \d+ \d+\n/);
  interrupt.abort();
  const { outcome, output } = await done;
  expect(outcome).toBe('interrupted');
  expect(output.match(/\d+/g).map(isAlive)).toEqual([false, false, false]);
});

test('a timeout returns the output so far, and the last words', async () => {
  const { run, streamed } = startJobs(scratch());
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  const done = run("trap 'echo bye; exit' TERM; sleep 1000 & echo $!; wait", { timeoutSeconds: 5000 });
  await expect.poll(streamed).toMatch(/\d\n/);
  vi.advanceTimersByTime(5000_000);
  vi.useRealTimers();
  const { outcome, output } = await done;
  expect([outcome, output]).toEqual(['timeout', expect.stringMatching(/^\d+\nbye\n/)]);
  expect(isAlive(Number.parseInt(output, 10))).toBe(false);
});

test('control sequences are dropped, and a progress line keeps its last state', async () => {
  const { output } = await startJobs(scratch()).run(
    String.raw`printf '\e[8;31mred\e]0;title\a\0\r\n1%%\r50%%\r100%%\n\xff\036'`,
  );
  expect(output).toBe('red\n100%\n\uFFFD');
});

test('long output keeps both ends, and all of it is in a private file', async () => {
  const { output } = await startJobs(scratch()).run('seq 100000');
  expect(output.length).toBeLessThan(29_000);
  expect(output).toMatch(/^1\n2\n.*characters left out.*\n100000\n$/s);
  const path = /is in (.*)\]/.exec(output)[1];
  expect(readFileSync(path, 'utf8')).toBe(Array.from({ length: 100_000 }, (_, at) => `${at + 1}\n`).join(''));
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a new spill file clears out old ones only', async () => {
  const { run } = startJobs(scratch());
  const spill = async () => /is in (.*)\]/.exec((await run('seq 10000')).output)[1];
  const [old, recent] = [await spill(), await spill()];
  utimesSync(old, 1, 1);
  await spill();
  expect([existsSync(old), existsSync(recent)]).toEqual([false, true]);
});

test('a running command moves to the background, and its end is news', async () => {
  const box = scratch();
  const { run, jobs, streamed, news } = startJobs(box);
  const done = run('echo one; until [ -e go ]; do sleep .02; done; echo two; exit 2');
  await expect.poll(streamed).toBe('one\n');
  expect(jobs.canBackground).toBe(true);
  jobs.background();
  expect(await done).toMatchObject({
    outcome: 'background',
    output: 'one\n',
    job: { id: 1, state: 'running' },
  });
  expect(jobs.canBackground).toBe(false);
  box.write({ go: '' });
  await expect
    .poll(() => news)
    .toEqual([expect.stringMatching(/^Background job 1 .* exited with code 2\.$/)]);
  expect(jobs.find(1).command.output.take()).toBe('two\n');
});

test('what cannot run says why', async () => {
  const box = scratch();
  const { run } = startJobs(box);
  await expect(run('echo \0')).rejects.toThrow(/NUL/);
  await expect(run(`: ${'é'.repeat(60_000)}`)).rejects.toThrow(/100 KB/);
  rmSync(box.project, { recursive: true });
  await expect(run('true')).rejects.toThrow(/project is gone/);
});
