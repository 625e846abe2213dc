import type { Place } from '../place.ts';
import type { Flags } from '../policy/effects.ts';
import { loadAgent } from '../store/agents.ts';
import { SettingsStore } from '../store/settings.ts';
import type { Options } from './options.ts';

/** The settings, with the command line's flags on top. */
export function openSettings(options: Options, place: Place): { settings: SettingsStore; flags: Flags } {
  const settings = new SettingsStore(place);
  if (options.agent !== undefined) settings.useAgent(loadAgent(options.agent, place.cwd));
  for (const key of ['mode', 'model', 'maxSteps'] as const)
    if (options[key] !== undefined) settings.override(key, options[key]);
  const { allowWrites, allowBash, yolo } = options;
  return { settings, flags: { allowWrites, allowBash, yolo } };
}
