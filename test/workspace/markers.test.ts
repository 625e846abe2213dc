import { existsSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { redactKeys } from '../../lib/config/credentials.ts';
import { bash, conversation, edit, write } from '../support/changes.ts';
import { call } from '../support/model.ts';
import { TEST_KEY } from '../support/model-server.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  'lm-studio',
  'sk-no-key-required',
  'not-needed',
  'YOUR_API_KEY_HERE',
  'sk-xxxxxxxxxxxx',
  'token-abc123',
])('%s is no secret', (key) => {
  vi.stubEnv('OPENAI_API_KEY', key);
  expect(redactKeys(`key = ${key}`)).toBe(`key = ${key}`);
});

test('what stands in for a key or a cut line is never written, by any tool', async () => {
  const env = `KEY=${TEST_KEY}\nPORT=1\n`;
  const { box, session, next } = await conversation({ config: env }, [
    call('read_file', { path: 'config' }),
    write('config', 'KEY=[redacted key]\nPORT=2\n'),
    write('copy', 'KEY=[redacted key]\n'),
    edit('config', 'KEY=[redacted key]\nPORT=1', 'KEY=[redacted key]\nPORT=2'),
    bash("echo 'KEY=[redacted key]' > config"),
    write('copy', 'aaa[... 1040 more characters]\n'),
    write('copy', 'aaa[... 1 more character]\n'),
  ]);
  await next();
  expect([box.read('config'), existsSync(box.path('copy'))]).toEqual([env, false]);
  for (const { text } of session.model.results().slice(1)) expect(text).toContain('is not the real text');
});

test('the text around a key can be edited, and so can a file that is about the marker', async () => {
  const { box, next } = await conversation(
    { config: `KEY=${TEST_KEY}\nPORT=1\n`, doc: '[redacted key]\nend\n' },
    [edit('config', 'PORT=1', 'PORT=2'), edit('doc', 'end', 'again: [redacted key]')],
  );
  await next();
  expect(box.read('config')).toBe(`KEY=${TEST_KEY}\nPORT=2\n`);
  expect(box.read('doc')).toContain('again');
});
