import { isDeepStrictEqual } from 'node:util';
import { KiwiError } from '../base/errors.ts';
import { displayPath } from '../base/project-dirs.ts';
import { oneLine, unquote } from '../base/text/clip.ts';
import { inlineCode } from '../base/text/markdown.ts';
import { isKeyName, KEY_NAMES, looksLikeKey } from '../config/credentials.ts';
import { configFile } from '../config/settings.ts';
import {
  canonicalKey,
  isListKey,
  isSettingKey,
  settingKey,
  showValue,
  typedValue,
} from '../config/settings-keys.ts';
import { FIELDS } from '../config/settings-schema.ts';
import type { CommandContext, SlashCommand } from './command.ts';
import { connect } from './settings-connect.ts';
import { editKey, keyState, storeKey } from './settings-keys.ts';
import { askStartingMode } from './switches.ts';

/** `KEY VALUE` or `KEY=VALUE`. */
function split(args: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^([^\s=]*)\s*=?\s*(.*)$/s.exec(args.trim()) ?? [];
  return [name, value];
}

/** Whether a word is shaped like the name of a setting, and so can be repeated in an error. A key has digits. */
const isNameLike = (word: string): boolean => /^[a-z_.-]{1,60}$/i.test(word) && !looksLikeKey(word);

const shown = (value: unknown): string => (value === undefined ? 'not set' : oneLine(showValue(value), 200));

function save(key: string, value: unknown, { settings, dirs, say }: CommandContext): void {
  settings.save(key, value);
  const file = inlineCode(displayPath(dirs, configFile()));
  const inForce = inlineCode(shown(settings.get(key)));
  if (value === undefined) say(`Removed \`${key}\` from ${file}. It is ${inForce}.`);
  else if (isDeepStrictEqual(settings.get(key), settings.saved(key)))
    say(`Saved \`${key}\` as ${inForce} in ${file}.`);
  else say(`Saved \`${key}\` in ${file}. With the agent file and this project's rules, it is ${inForce}.`);
}

/** Edits what config.json holds, so that an agent's or a project's rules are never copied into it. */
async function editSetting(key: string, context: CommandContext): Promise<void> {
  const { ask, settings } = context;
  const field = FIELDS.get(key);
  const about = `${key}: ${field?.description ?? 'fixed arguments, as JSON'}`;
  if (field?.choices) {
    const options = field.choices.map((label) => ({
      label,
      detail: [label === String(settings.get(key)) && 'current', label === String(field.default) && 'default']
        .filter(Boolean)
        .join(', '),
      value: typedValue(key, label),
    }));
    const unset = field.default === undefined ? [{ label: 'not set', value: null }] : [];
    const value = await ask.choose(about, [...options, ...unset]);
    if (value !== undefined) save(key, value ?? undefined, context);
  } else if (isListKey(key)) {
    const value = ((settings.saved(key) ?? []) as string[]).join('\n');
    const text = await ask.input({ title: `${about} (one a line)`, value, filetype: 'text' });
    const lines = text?.split(/\r?\n/).filter((line) => line.trim());
    if (lines) save(key, lines.length ? lines : undefined, context);
  } else {
    const title = `${about} (empty: ${shown(field?.default)})`;
    const text = (await ask.input({ title, value: showValue(settings.saved(key)) }))?.trim();
    if (text !== undefined) save(key, text ? typedValue(key, text) : undefined, context);
  }
}

/** Each row has only a name and a value, to fit a narrow window. What it means comes with the question. */
async function pickAndEdit(context: CommandContext): Promise<void> {
  const { ask, settings, signal } = context;
  const edit = await ask.choose<() => Promise<unknown>>(
    'Settings and keys',
    [
      { label: 'Model server', detail: 'hosted or local', value: () => connect(context) },
      ...KEY_NAMES.map((name) => ({
        label: name,
        detail: keyState(name),
        value: () => editKey(name, context),
      })),
      ...[...FIELDS.keys()].map((key) => ({
        label: key,
        detail: oneLine(shown(settings.get(key)), 40),
        value: () => editSetting(key, context),
      })),
    ],
    signal,
  );
  await edit?.();
}

async function run(args: string, context: CommandContext): Promise<void> {
  const [name, value] = split(args);
  const keyName = isKeyName(name) ? name : name.toUpperCase();
  if (!value && !context.ask.available)
    throw new KiwiError('/config cannot ask here. Use `kiwi settings`, or give it a setting and a value.');
  if (isKeyName(keyName))
    return value ? storeKey(keyName, unquote(value), context) : editKey(keyName, context);
  if (name && !isSettingKey(canonicalKey(name)) && !isNameLike(name))
    throw new KiwiError('That is not the name of a setting. To enter a key, use /config alone.');
  if (name) {
    const key = settingKey(name);
    return value ? save(key, typedValue(key, value), context) : editSetting(key, context);
  }
  if (context.conversation.project.canAnswer) return pickAndEdit(context);
  if (await connect(context)) await askStartingMode(context);
  else context.say('Kiwi has no model yet. `/config` asks again.');
}

export const configCommand: SlashCommand = {
  name: 'config',
  usage: '[KEY [VALUE]]',
  summary: 'Change a setting, a key or the model server',
  complete([name, ...rest]) {
    if (name === undefined) return [...FIELDS.keys(), ...KEY_NAMES];
    return (!rest.length && FIELDS.get(canonicalKey(name))?.choices) || [];
  },
  run,
};
