import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';

function xdg(variable: string, fallback: string, parts: string[]): string {
  const base = process.env[variable];
  return join(base && isAbsolute(base) ? base : join(homedir(), fallback), 'kiwi', ...parts);
}

export const configPath = (...parts: string[]): string => xdg('XDG_CONFIG_HOME', '.config', parts);
export const dataPath = (...parts: string[]): string => xdg('XDG_DATA_HOME', '.local/share', parts);
export const statePath = (...parts: string[]): string => xdg('XDG_STATE_HOME', '.local/state', parts);

/** Output too long for a result. The model may read this folder unasked. */
export const spillPath = (...parts: string[]): string => statePath('spill', ...parts);

/** The sockets of running conversations. Without a runtime folder they stay out of the shared /tmp. */
export const socketPath = (...parts: string[]): string =>
  xdg('XDG_RUNTIME_DIR', '.local/state', ['run', ...parts]);

/** A file name that stands for one project in Kiwi's own folders. */
export function projectKey(project: string): string {
  const name = basename(project)
    .replace(/[^\w.-]/g, '_')
    .slice(0, 40);
  return `${name}-${createHash('sha256').update(project).digest('hex').slice(0, 12)}`;
}
