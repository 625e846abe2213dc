import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configPath } from '../../../lib/base/folders.ts';
import { describeSettings } from '../../../lib/config/settings-schema.ts';
import { scratch } from '../../support/scratch.ts';
import { startCalling } from '../../support/tool-calls.ts';

test('overrides a setting for this run only', async () => {
  const { use } = await startCalling(scratch(), 'session');
  const set = async (key: string, value: unknown) => (await use({ operation: 'set', key, value })).text;
  expect(await set('bash.timeout', '300')).toBe('bash.timeout = 300 (until Kiwi exits)');
  expect(await set('max_file_read_lines', 5)).toBe('maxFileReadLines = 5 (until Kiwi exits)');
  expect(await set('bash.timeout', 'long')).toContain('must be');
  expect(await set('nonsense', 1)).toContain('no setting');
  expect((await use({ operation: 'list' })).text).toContain('bash.timeout = 300');
  expect((await use({ operation: 'reset', key: 'bash.timeout' })).text).toBe('bash.timeout = 30');
  expect((await use({ operation: 'reset' })).text).toBe('maxFileReadLines = 2000');
  expect(existsSync(configPath('config.json'))).toBe(false);
});

test('never touches or shows a permission, key, endpoint or command, even under --yolo', async () => {
  const box = scratch();
  box.configure({ toolsSettings: { '@db/query': { password: 'hunter2' } } });
  const { use } = await startCalling(box, 'session', { yolo: true });
  for (const [key, value] of Object.entries({
    mode: 'work',
    sandbox: 'auto',
    save: 'always',
    provider: 'openai',
    baseUrl: 'https://a.test',
    diffTool: 'true',
    allowedTools: ['*'],
    'web.allowHosts': ['a.test:80'],
    'knowledge.embeddings': 'https://a.test',
    'report.url': 'https://a.test',
    'toolsSettings.execute_bash.allowedCommands': ['.*'],
    'toolsSettings.@db/query': {},
  }))
    for (const operation of ['set', 'get'])
      expect((await use({ operation, key, value })).text).toContain('only the user');
  for (const key of ['web', 'toolsSettings', 'EXA_API_KEY', '__proto__'])
    expect(await use({ operation: 'set', key, value: {} })).toMatchObject({ isError: true });
  const { text } = await use({ operation: 'list' });
  expect(
    describeSettings().filter(({ key, guarded }) => guarded && `\n${text}`.includes(`\n${key} =`)),
  ).toEqual([]);
});
