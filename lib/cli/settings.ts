import { UsageError } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import { showControls } from '../base/text/controls.ts';
import { SettingsStore, saveSetting } from '../config/settings.ts';
import { isListKey, settingKey, showValue, typedValue } from '../config/settings-keys.ts';
import { describeSettings } from '../config/settings-schema.ts';
import type { Options } from './options.ts';

const USAGE = 'Usage: kiwi settings list | get KEY | set KEY VALUE... | unset KEY | import [--yes]';

export async function runSettings(args: string[], options: Options): Promise<number> {
  const [action = 'list', key, ...words] = args;
  if (action === 'import' && !words.length && [undefined, '--yes', '-y'].includes(key))
    return (await import('./settings-import.ts')).runImport(key !== undefined);
  if (action === 'list' && key === undefined) list(openStore(options), options);
  else if (key === undefined) throw new UsageError(USAGE);
  else if (action === 'get' && !words.length) get(openStore(options), key, options);
  else if (action === 'set' && words.length) saveSetting(key, valueFrom(settingKey(key), words));
  else if (action === 'unset' && !words.length) saveSetting(key, undefined);
  else throw new UsageError(USAGE);
  return 0;
}

function openStore(options: Options): SettingsStore {
  const store = new SettingsStore(findProjectDirs(process.cwd()));
  if (options.agent) store.useAgent(store.agents.loadMain(options.agent));
  for (const warning of [...store.warnings, ...(store.agent?.warnings ?? [])])
    console.error(`kiwi: warning: ${showControls(warning)}`);
  return store;
}

function list(store: SettingsStore, { output }: Options): void {
  const mcpTools = Object.keys(store.current.toolsSettings).filter((name) => name.startsWith('@'));
  const keys = [
    ...describeSettings().map(({ key }) => key),
    ...mcpTools.map((name) => `toolsSettings.${name}`),
  ];
  const lines = keys.map((key) => `${key} = ${JSON.stringify(store.get(key)) ?? '(not set)'}`);
  console.log(output === 'json' ? JSON.stringify(store.current) : showControls(lines.join('\n')));
}

function get(store: SettingsStore, key: string, { output }: Options): void {
  const value = store.get(key);
  if (output === 'json') console.log(JSON.stringify(value ?? null));
  else if (value !== undefined) console.log(showControls(showValue(value)));
}

function valueFrom(key: string, words: string[]): unknown {
  if (words.length === 1) return typedValue(key, words.join());
  if (isListKey(key)) return words;
  throw new UsageError(`${key} takes one value. Put quotes around one that has spaces.`);
}
