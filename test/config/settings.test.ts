import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UsageError } from '../../lib/base/errors.ts';
import { readAgentFile } from '../../lib/config/agents.ts';
import { configFile, projectRulesFile, SettingsStore } from '../../lib/config/settings.ts';
import { typedValue } from '../../lib/config/settings-keys.ts';
import { defaultSettings, describeSettings } from '../../lib/config/settings-schema.ts';
import { repository, scratch, writeFiles } from '../support/scratch.ts';

function storeWith(config: unknown) {
  const box = scratch();
  box.configure(config);
  return new SettingsStore(box.dirs);
}

test('without a file there are the defaults, and nothing is written', () => {
  const store = new SettingsStore(scratch().dirs);
  expect(store.current).toEqual(defaultSettings());
  expect(store.current).toMatchObject({
    mode: 'ask',
    model: 'claude-sonnet-5-6',
    bash: { timeout: 30 },
    report: {},
  });
  expect(existsSync(configFile())).toBe(false);
});

test('aliases and dotted keys fold into one setting without losing a rule', () => {
  const { current, warnings } = storeWith({
    max_file_read_lines: 50,
    'introspect.progressiveMode': true,
    'toolsSettings.fsWrite.deniedPaths': ['d'],
    toolsSettings: {
      fs_write: { deniedPaths: ['a'] },
      write: { deniedPaths: [' b ', 'a'] },
      write_file: { deniedPaths: ['c'], allowedPaths: null },
      execute_bash: { deniedCommands: ['rm .*'] },
      '@files/read.text': { root: '$HOME' },
    },
  });
  expect(warnings).toEqual([]);
  expect(current).toMatchObject({ maxFileReadLines: 50, introspect: { progressiveMode: true } });
  expect(current.toolsSettings.write).toEqual({ deniedPaths: ['d', 'a', 'b', 'c'], allowedPaths: [] });
  expect(current.toolsSettings.shell.deniedCommands).toEqual(['rm .*']);
  expect(current.toolsSettings['@files/read.text']).toEqual({ root: '$HOME' });
});

test('under a tool with no rules of its own, a deny holds and an allow is not widened', () => {
  const { current, warnings } = storeWith({
    toolsSettings: { edit_file: { deniedPaths: ['a'], allowedPaths: ['b'] } },
  });
  expect(current.toolsSettings.write).toEqual({ deniedPaths: ['a'], allowedPaths: [] });
  expect(warnings).toEqual([expect.stringContaining('Use toolsSettings.write.allowedPaths')]);
});

test.each([
  [{ mode: 'Work' }, 'mode must be one of "plan", "ask", "auto", "work", not "Work"'],
  [{ bash: { timeout: '30' } }, 'bash.timeout must be a number of seconds'],
  [{ bash: 30 }, 'bash must be an object'],
  [{ autoCompact: 'false' }, 'autoCompact must be true or false'],
  [{ baseUrl: 'localhost:11434' }, 'baseUrl must be a URL'],
  [{ allowedTools: ['read, grep'] }, 'allowedTools cannot hold "read, grep"'],
  [{ web: { allowHosts: ['localhost'] } }, 'web.allowHosts cannot hold "localhost"'],
  [{ toolsSettings: { fs_read: { deniedPaths: 'a' } } }, 'toolsSettings.fs_read.deniedPaths must be a list'],
  [
    { toolsSettings: { shell: { deniedCommands: ['('] } } },
    'toolsSettings.shell.deniedCommands cannot hold "("',
  ],
  [{ toolsSettings: { shell: { allowedCommands: ['git (?!push).*'] } } }, 'lookaround is not supported'],
  [{ toolsSettings: { web_fetch: { blocked: ['(?<!a)b'] } } }, 'lookaround is not supported'],
  [{ toolsSettings: { shell: { deniedCommands: ['rm\b.*'] } } }, 'backspace'],
  [
    { maxFileReadLines: 1, max_file_read_lines: 2 },
    'max_file_read_lines and maxFileReadLines are one setting',
  ],
  [{ toolsSettings: { shell: { deniedCommands: ['git\u00a0push'] } } }, 'invisible character U+00A0'],
  [{ toolsSettings: { aws: { deniedServices: ['iam.'] } } }, 'deniedServices cannot hold "iam."'],
  [{ model: 'sk-ant-0123456789abcdefgh' }, 'model cannot hold a key'],
])('a wrong value names the file and the key: %j', (config, message) => {
  expect(() => storeWith(config)).toThrow(UsageError);
  expect(() => storeWith(config)).toThrow('config.json: ');
  expect(() => storeWith(config)).toThrow(message);
});

test('an unknown key warns, with what may have been meant', () => {
  const text =
    '{"$schema": "x", "Max_Steps": 3, "apiKey": "hush", "__proto__": {"mode": "work"}, "deniedCommands": []}';
  const { warnings, current } = storeWith(text);
  expect(current).toEqual(defaultSettings());
  expect(warnings.map((warning) => warning.split('config.json: ')[1])).toEqual([
    'Max_Steps is not a setting, and is ignored. Did you mean maxSteps?',
    'apiKey is not a setting, and is ignored. Keys go in the environment, or in through /config.',
    '__proto__ is not a setting, and is ignored.',
    'deniedCommands is not a setting, and is ignored. Did you mean toolsSettings.shell.deniedCommands?',
  ]);
});

test('rules add up across layers, and an agent lifts no deny', () => {
  const shell = (rules: object) => ({ toolsSettings: { shell: rules } });
  const box = scratch({
    'a.json': JSON.stringify({ model: 'm', ...shell({ deniedCommands: ['b'], denyByDefault: false }) }),
  });
  box.configure(shell({ deniedCommands: ['a'], denyByDefault: true, autoAllowReadonly: true }));
  const store = new SettingsStore(box.dirs);
  const agent = readAgentFile(box.path('a.json'));
  const merged = {
    deniedCommands: ['a', 'b'],
    allowedCommands: [],
    unsandboxedCommands: [],
    denyByDefault: true,
    autoAllowReadonly: true,
  };
  expect(store.rulesWith(agent).toolsSettings.shell).toEqual(merged);
  const before = store.current;
  store.useAgent(agent);
  expect(store.current).toMatchObject({ model: 'm', ...shell(merged) });
  store.useAgent(undefined);
  expect(store.current).toEqual(before);
});

test('an override holds until it ends or the key is saved', () => {
  const store = storeWith({ maxSteps: 5 });
  const first = store.current;
  expect(store.current).toBe(first);
  store.override('maxSteps', 7);
  expect([first.maxSteps, store.get('maxSteps'), store.overrides]).toEqual([5, 7, { maxSteps: 7 }]);
  expect(() => store.override('maxSteps', 0)).toThrow(/whole number/);
  expect(() => store.override('bash', { timeout: 1 })).toThrow(/group of settings/);
  store.save('maxSteps', 9);
  expect([store.get('maxSteps'), store.overrides]).toEqual([9, {}]);
});

test('saving changes a key where it is written, under whichever name', () => {
  const store = storeWith('{\n  "max_file_read_lines": 5, // short\n  "bash.timeout": 9\n}\n');
  store.save('maxFileReadLines', 6);
  store.save('bash.timeout', undefined);
  expect(readFileSync(configFile(), 'utf8')).toBe('{\n  "max_file_read_lines": 6 // short\n}\n');
});

test('a saved rule belongs to its project, lives in the config folder, and joins those of another Kiwi', () => {
  const box = scratch();
  const [one, two] = [new SettingsStore(box.dirs), new SettingsStore(box.dirs)];
  one.addProjectRule('allowedTools', ['a']);
  two.addProjectRule('allowedTools', ['b', 'a']);
  expect(() => two.addProjectRule('toolsSettings.shell.allowedCommands', ['(?=x)'])).toThrow(/lookaround/);
  expect(new SettingsStore(box.dirs).current.allowedTools).toEqual(['a', 'b']);
  expect(new SettingsStore({ cwd: box.home, project: box.home }).current.allowedTools).toEqual([]);
  expect(statSync(projectRulesFile(box.dirs)).mode & 0o777).toBe(0o600);
  expect(readdirSync(box.project)).toEqual(['.git']);
});

test("a project's rules of version 1 open, and a newer version is refused", () => {
  const box = scratch();
  const file = projectRulesFile(box.dirs);
  writeFiles('/', { [file]: readFileSync(join(repository, 'test/fixtures/settings/project-rules-v1.json')) });
  expect(new SettingsStore(box.dirs).get('toolsSettings.bash.allowedCommands')).toEqual(['npm test( .*)?']);
  writeFiles('/', { [file]: '{"version": 2}' });
  expect(() => new SettingsStore(box.dirs)).toThrow(/format version 2/);
});

test.each([
  ['model', '4', '4'],
  ['model', '"a b"', 'a b'],
  ['maxSteps', '4', 4],
  ['autoCompact', 'false', false],
  ['allowedTools', 'read', ['read']],
  ['allowedTools', '["a", "b",]', ['a', 'b']],
  ['baseUrl', 'http://a//b', 'http://a//b'],
])('typed for %s, %s is %j', (key, typed, value) => {
  expect(typedValue(key, typed)).toEqual(value);
});

test('permissions, endpoints and commands are guarded', () => {
  const open = describeSettings().filter(({ guarded }) => !guarded);
  expect(open.map(({ key }) => key).join(' ')).toBe(
    'model effort maxTokens contextWindow streamIdleTimeout maxRetries maxSteps autoCompact maxFileReadLines ' +
      'pinnedTools bash.timeout lsp.timeout lsp.diagnosticsTimeout knowledge.embeddingsModel introspect.progressiveMode',
  );
});
