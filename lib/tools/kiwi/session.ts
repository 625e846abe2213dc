import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { SettingsStore } from '../../config/settings.ts';
import { settingKey, typedValue } from '../../config/settings-keys.ts';
import { describeSettings, type SettingDescription } from '../../config/settings-schema.ts';
import { chosenModel, urlOf } from '../../models/choice.ts';
import { defineTool, described } from '../tool.ts';

const openSettings = (): SettingDescription[] => describeSettings().filter(({ guarded }) => !guarded);

/** Reading is refused too: an endpoint or an MCP tool's fixed arguments can hold a secret. */
function openKey(typed: string | undefined): string {
  if (!typed) throw new KiwiError('Give `key`. The list operation names the settings.');
  const key = settingKey(typed);
  if (openSettings().some((setting) => setting.key === key)) return key;
  throw new KiwiError(
    `${key} is a permission, key, endpoint or command, which only the user handles, with /config.`,
  );
}

/** A model's name can stand for another server, and where the conversation goes is the user's to say. */
function override(key: string, value: unknown, settings: SettingsStore): void {
  const server = (): string => urlOf(chosenModel(settings.current));
  const [before, earlier] = [server(), settings.overrides[key]];
  settings.override(key, value);
  if (server() === before) return;
  settings.override(key, earlier);
  throw new KiwiError(
    'That would move the conversation to another server, which only the user does, with /model.',
  );
}

function stateOf(key: string, settings: SettingsStore): string {
  const value = JSON.stringify(settings.get(key)) ?? '(not set)';
  return `${key} = ${value}${key in settings.overrides ? ' (until Kiwi exits)' : ''}`;
}

export const session = defineTool({
  name: 'session',
  description:
    'List, get, set or reset a Kiwi setting until Kiwi exits. Never a permission, key, endpoint or command. reset with no key ends all such overrides.',
  deferred: true,
  schema: z.object({
    operation: z.enum(['list', 'get', 'set', 'reset']),
    key: z.optional(described(z.string(), 'Dotted, such as bash.timeout')),
    value: z.optional(described(z.unknown(), 'Any JSON')),
  }),
  title: ({ operation, key, value }) =>
    oneLine(`Session settings: ${operation} ${key ?? ''} ${JSON.stringify(value) ?? ''}`),
  effects: () => [],
  async run({ operation, key: typed, value }, { settings }) {
    if (operation === 'list')
      return {
        text: openSettings()
          .map(({ key, description }) => `${stateOf(key, settings)}\n  ${description}`)
          .join('\n'),
      };
    if (operation === 'reset' && !typed) {
      const keys = openSettings()
        .map(({ key }) => key)
        .filter((key) => key in settings.overrides);
      for (const key of keys) override(key, undefined, settings);
      return { text: keys.map((key) => stateOf(key, settings)).join('\n') || 'No setting was overridden.' };
    }
    const key = openKey(typed);
    if (operation === 'reset') override(key, undefined, settings);
    if (operation === 'set') {
      if (value === undefined) throw new KiwiError('set needs `value`.');
      // With no type in the schema to go by, models often send a number or a list as a string.
      override(key, typeof value === 'string' ? typedValue(key, value) : value, settings);
    }
    return { text: stateOf(key, settings) };
  },
});
