import { statSync } from 'node:fs';
import { UsageError } from '../base/errors.ts';
import type { Hook } from './hooks.ts';
import { readJsonObject } from './json-file.ts';
import type { LeftOut } from './left-out.ts';

/** A settings file that is not the user's own config.json, in Kiwi's terms. */
export interface SettingsFile {
  file: string;
  /** Settings that only restrict, or are harmless. They hold at once. */
  atOnce: Map<string, unknown>;
  /** Settings that loosen a rule or start a program. */
  whenTrusted: Map<string, unknown>;
  hooks: Hook[];
  leftOut: LeftOut[];
  warnings: string[];
}

const MAX_BYTES = 1024 * 1024;

export function emptySettingsFile(file: string): SettingsFile {
  return { file, atOnce: new Map(), whenTrusted: new Map(), hooks: [], leftOut: [], warnings: [] };
}

/** `loudly` is for what the user would otherwise count on, such as a deny rule. */
export function leaveOut(read: SettingsFile, why: string, loudly = false): void {
  read.leftOut.push({ file: read.file, why });
  if (loudly) read.warnings.push(`${read.file}: ${why}. It is left out.`);
}

/** As `readJsonObject`, for a file that a stranger may have made a link to a device. */
export function readForeignObject(file: string): Record<string, unknown> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new UsageError(`${file} is not a regular file.`);
  if (stats && stats.size > MAX_BYTES) throw new UsageError(`${file} is over 1 MB.`);
  return readJsonObject(file);
}
