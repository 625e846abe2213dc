import type { ProjectDirs } from '../base/project-dirs.ts';
import { SettingsStore } from '../config/settings.ts';
import { Trust } from '../config/trust.ts';
import type { Flags } from '../policy/effects.ts';
import type { Options } from './options.ts';

/** The settings, with the command line's flags on top. */
export function openSettings(options: Options, dirs: ProjectDirs): { settings: SettingsStore; flags: Flags } {
  const settings = new SettingsStore(dirs, new Trust(dirs, options.trust));
  if (options.agent !== undefined) settings.useAgent(settings.agents.loadMain(options.agent));
  for (const key of ['mode', 'model', 'maxSteps'] as const)
    if (options[key] !== undefined) settings.override(key, options[key]);
  const { allowWrites, allowBash, yolo } = options;
  return { settings, flags: { allowWrites, allowBash, yolo } };
}
