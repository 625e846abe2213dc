import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scrub } from '../../../lib/tools/kiwi/scrub.ts';
import { useEnvironment } from '../../support/http.ts';
import { TEST_KEY } from '../../support/model-server.ts';
import { scratch } from '../../support/scratch.ts';
import { startCalling } from '../../support/tool-calls.ts';

/** The browser is a script that writes down its argument and its model key. */
async function report(input: object, url: string | undefined, browser = 'exit 0') {
  const box = scratch();
  const [program, log] = [join(box.root, 'browser'), join(box.root, 'opened')];
  writeFileSync(
    program,
    `#!/bin/sh\necho "$1 $ANTHROPIC_API_KEY" > "$0.tmp"; mv "$0.tmp" '${log}'\n${browser}`,
    { mode: 0o755 },
  );
  useEnvironment({ BROWSER: browser ? program : '' });
  box.configure({ report: { url } });
  const { text } = await (await startCalling(box, 'report')).use(input);
  const opened = async () => {
    await expect.poll(() => existsSync(log)).toBe(true);
    return readFileSync(log, 'utf8').trim();
  };
  return { text, opened, draft: readFileSync(/saved in (\S+\.md)/.exec(text)[1], 'utf8') };
}

test('opens a filled-in form, with no secret in it or in the browser', async () => {
  const input = { title: 'A & $(b) #1', body: `It said ${TEST_KEY}` };
  const { text, opened, draft } = await report(input, 'https://tracker.test/kiwi/issues');
  const url = new URL(await opened());
  expect(text).toMatch(/form is open.*Nothing was submitted/);
  expect([url.pathname, url.searchParams.get('title')]).toEqual(['/kiwi/issues/new', input.title]);
  expect(url.searchParams.get('body')).toMatch(/^It said \[redacted.*\n\nKiwi \d/);
  expect(url.href + draft).not.toContain(TEST_KEY);
});

test('cuts a long body for the URL, and keeps it whole in the draft', async () => {
  const body = '🥝'.repeat(9000);
  const { opened, draft } = await report({ title: 'Long', body }, 'https://tracker.test/new');
  expect((await opened()).length).toBeLessThanOrEqual(7500);
  expect(draft).toContain(body);
});

test('saves the draft when there is no URL', async () => {
  expect(await report({ title: 'Bug', body: 'Steps' }, undefined)).toMatchObject({
    text: expect.stringContaining('report.url'),
    draft: expect.stringMatching(/^# Bug\n\nSteps/),
  });
});

test('saves the draft when the browser fails', async () => {
  expect((await report({ title: 'Bug' }, 'https://tracker.test/new', 'exit 3')).text).toContain('No browser');
});

test.each([
  [`a ghp_${'x'.repeat(36)} b`, 'a [redacted] b'],
  [`AKIA${'X'.repeat(16)}`, '[redacted]'],
  ['Authorization: Bearer abc.def-123', 'Authorization: Bearer [redacted]'],
  ['postgres://me:p@ss@db/x', 'postgres://[redacted]@db/x'],
  ['{"apiKey": "two words", "a": 1}', '{"apiKey": [redacted], "a": 1}'],
  ['DB_PASSWORD=hunter2 make', 'DB_PASSWORD=[redacted] make'],
  ['a\n-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\nb', 'a\n[redacted]\nb'],
  ['It printed correct-horse', 'It printed [redacted key]'],
  ['The key: y does nothing at 900 tokens', 'The key: y does nothing at 900 tokens'],
])('scrubs %j', (text, scrubbed) => {
  useEnvironment({ DEPLOY_TOKEN: 'correct-horse' });
  expect(scrub(text)).toBe(scrubbed);
});
