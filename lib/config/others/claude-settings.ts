// Claude Code's settings.json and settings.local.json.
import { resolve } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { MODES } from '../../protocol/messages.ts';
import { readHooks } from '../hooks.ts';
import { isRecord } from '../json-file.ts';
import { anchoredAt, PERMISSION_LISTS, translateRule } from '../permissions.ts';
import { emptySettingsFile, leaveOut, readForeignObject, type SettingsFile } from '../settings-file.ts';

/** A project never gets more than `work`: there is no mode that asks nothing. */
const THEIR_MODES = new Map([
  ['default', 'ask'],
  ['manual', 'ask'],
  ['acceptedits', 'ask'],
  ['plan', 'plan'],
  ['auto', 'auto'],
  ['bypasspermissions', 'work'],
]);

export interface Anchors {
  /** Where a rule's `/path` starts, if not at the project's root. */
  paths?: string;
  /** Where hooks run. */
  hooks?: string;
}

/** A lone string is taken as a list of one. */
function textsIn(read: SettingsFile, key: string, written: unknown): string[] {
  const all = [written ?? []].flat();
  if (all.some((entry) => typeof entry !== 'string'))
    leaveOut(read, `permissions.${key} has an entry that is not text`, true);
  return all.filter((entry) => typeof entry === 'string');
}

function readMode(read: SettingsFile, written: unknown): void {
  const theirs = String(written).trim().toLowerCase();
  const mode = MODES.find((known) => known === THEIR_MODES.get(theirs));
  if (mode) read.whenTrusted.set('mode', mode);
  else
    leaveOut(
      read,
      `permissions.defaultMode: Kiwi has no mode like ${JSON.stringify(written)}`,
      theirs !== 'dontask',
    );
  if (theirs === 'acceptedits') read.whenTrusted.set('toolsSettings.write.allowedPaths', ['./']);
}

function readPermissions(read: SettingsFile, permissions: Record<string, unknown>, { paths }: Anchors): void {
  const { defaultMode, additionalDirectories, allow, ask, deny, ...others } = permissions;
  for (const list of PERMISSION_LISTS) {
    const rules = textsIn(read, list, permissions[list]).filter((rule) => {
      const translated = translateRule(list, rule);
      if (!('fault' in translated)) return true;
      // A rule about a tool that Kiwi lacks has nothing to guard.
      const matters = list !== 'allow' && !translated.fault.startsWith('Kiwi has no tool');
      leaveOut(read, `the ${list} rule ${rule}: ${translated.fault}`, matters);
      return false;
    });
    const anchored = rules.map((rule) => (paths ? anchoredAt(paths, rule.trim()) : rule.trim()));
    if (rules.length)
      (list === 'allow' ? read.whenTrusted : read.atOnce).set(`permissions.${list}`, anchored);
  }
  if (defaultMode != null) readMode(read, defaultMode);
  const folders = textsIn(read, 'additionalDirectories', additionalDirectories)
    .filter(Boolean)
    .map((folder) => (/^[~/]/.test(folder) ? folder : paths ? resolve(paths, folder) : `./${folder}`));
  if (folders.length) read.whenTrusted.set('toolsSettings.read.allowedPaths', folders);
  for (const key of Object.keys(others)) leaveOut(read, `permissions.${key}: Kiwi has no such setting`);
}

/** Never throws: a file that cannot be read is skipped, with a warning. */
export function readClaudeSettings(
  file: string,
  anchors: Anchors,
): SettingsFile & { disablesHooks?: boolean } {
  const read = emptySettingsFile(file);
  try {
    const { $schema, permissions, hooks, disableAllHooks, ...others } = readForeignObject(file);
    if (isRecord(permissions)) readPermissions(read, permissions, anchors);
    else if (permissions != null) leaveOut(read, 'permissions must be an object', true);
    const found = readHooks(file, hooks, anchors.hooks);
    for (const fault of found.faults) leaveOut(read, fault, true);
    for (const why of found.unsupported) leaveOut(read, why);
    const unused = Object.keys(others);
    if (unused.length) leaveOut(read, `Kiwi does not act on ${unused.join(', ')}`);
    return { ...read, hooks: found.hooks, disablesHooks: disableAllHooks === true };
  } catch (error) {
    const cause = messageOf(error);
    read.leftOut.push({
      file,
      why: cause
        .replace(file, 'it')
        .replace(/^it:(\d+):\d+/, 'line $1')
        .replace(/\.$/, ''),
    });
    read.warnings.push(`${cause} Kiwi goes on without that file, and its rules do not hold.`);
    return read;
  }
}
