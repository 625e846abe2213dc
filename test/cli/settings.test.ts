import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configFile } from '../../lib/config/settings.ts';
import { kiwi } from '../support/kiwi.ts';
import { scratch } from '../support/scratch.ts';

function settingsWith(config: string) {
  const box = scratch();
  box.configure(config);
  return (...args: string[]) => kiwi(box, ['settings', ...args]);
}

test('set, get, list and unset, with comments kept', async () => {
  const settings = settingsWith('// mine\n{\n  "mdoe": 1, // typo\n}\n');
  await settings('set', 'introspect.progressiveMode', 'true');
  await settings('set', 'toolsSettings.execute_bash.deniedCommands', 'git push.*', 'rm .*');
  expect((await settings('get', 'introspect.progressiveMode')).stdout).toBe('true');
  const { stdout, stderr } = await settings('list');
  expect(stdout).toContain('\ntoolsSettings.shell.deniedCommands = ["git push.*","rm .*"]\n');
  expect(stderr).toContain('mdoe is not a setting');
  await settings('unset', 'introspect.progressiveMode');
  expect((await settings('get', 'introspect', '--output', 'json')).stdout).toBe('{"progressiveMode":false}');
  expect(readFileSync(configFile(), 'utf8')).toMatch(/^\/\/ mine\n\{\n {2}"mdoe": 1, \/\/ typo\n/);
});

test.each([
  ['{}', ['set', 'mode', 'fast'], 'mode must be one of'],
  ['{}', ['set', 'timeout', '3'], 'Did you mean bash.timeout or lsp.timeout?'],
  ['{}', ['set', 'diffTool', 'nvim', 'x'], 'takes one value'],
  ['{}', ['set', 'mode'], 'Usage:'],
  ['{"mode": "ask"', ['set', 'mode', 'work'], 'not valid JSON'],
  ['{"allowedTools": 1}', ['set', 'mode', 'work'], 'allowedTools must be a list'],
])('with %s, %j exits 2 and writes nothing', async (config, args, message) => {
  expect(await settingsWith(config)(...args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readFileSync(configFile(), 'utf8')).toBe(config);
});

test('a wrong value can be mended by setting it', async () => {
  const settings = settingsWith('{"mode": "fast"}');
  expect((await settings('get', 'mode')).exitCode).toBe(2);
  await settings('set', 'mode', 'work');
  expect((await settings('get', 'mode')).stdout).toBe('work');
});
