// One file's settings as checked values by dotted key, and how such layers add up.

import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/errors.ts';
import { type Hook, readHooks } from './hooks.ts';
import { isRecord } from './json-file.ts';
import { entriesOf, PERMISSION_LISTS, type PermissionList, translateRule } from './permissions.ts';
import {
  adviceOn,
  canonicalKey,
  checkValue,
  isGroupKey,
  isMcpKey,
  isSettingKey,
  ownerOf,
} from './settings-keys.ts';
import { globAsExpression, isMeantAsGlob } from './settings-regex.ts';
import { COVERED_TOOLS, isRuleKey, keyPath, type Settings, settingsFrom } from './settings-schema.ts';

export type Values = ReadonlyMap<string, unknown>;

export interface Layer {
  values: Map<string, unknown>;
  /** Where in the file each setting is written: under aliases, in more than one place. */
  places: Map<string, string[][]>;
  /** Wrong values. */
  faults: { key: string; message: string }[];
  warnings: string[];
}

export const isDenyKey = (key: string): boolean => /(^|\.)(den\w+|blocked)$/.test(key);

/** Reads keys that are nested, dotted or aliased. A null is a key that is not set. */
export function readLayer(file: string, content: Record<string, unknown>): Layer {
  const layer: Layer = { values: new Map(), places: new Map(), faults: [], warnings: [] };

  function take(key: string, dirs: string[], raw: unknown): void {
    const [first] = layer.places.get(key) ?? [];
    layer.places.set(key, [...(layer.places.get(key) ?? []), dirs]);
    if (raw === null) return;
    const refuse = (fault: string): void =>
      void layer.faults.push({ key, message: `${file}: ${dirs.join('.')} ${fault}` });
    const checked = checkValue(key, raw);
    const earlier = layer.values.get(key);
    if ('fault' in checked) refuse(checked.fault);
    else if (Array.isArray(earlier)) layer.values.set(key, union(earlier, checked.value));
    else if (earlier === undefined || isDeepStrictEqual(earlier, checked.value))
      layer.values.set(key, checked.value);
    else refuse(`and ${first?.join('.')} are one setting, with two values. Keep one.`);
  }

  function visit(dirs: string[], raw: unknown): void {
    const spelled = dirs.join('.');
    const own = canonicalKey(spelled);
    const key = coveringKey(own) ?? own;
    const ignore = (why: string): void => void layer.warnings.push(`${file}: ${spelled} ${why}`.trimEnd());
    if (isSettingKey(key)) {
      // Widening a deny to the whole group is safe. Widening an allow is not.
      if (key === own || isDenyKey(key)) take(key, dirs, raw);
      else ignore(`is ignored, as that tool has no rules of its own. Use ${key}.`);
    } else if (!isGroupKey(key)) ignore(`is not a setting, and is ignored. ${adviceOn(key) ?? ''}`);
    else if (isRecord(raw)) for (const [name, below] of Object.entries(raw)) visit([...dirs, name], below);
    else if (raw !== null)
      layer.faults.push({ key, message: `${file}: ${spelled} must be an object, in braces.` });
  }

  for (const [name, raw] of Object.entries(content)) if (name !== '$schema') visit([name], raw);
  layer.warnings.push(...globWarnings(file, layer.values), ...permissionWarnings(file, layer.values));
  return layer;
}

export type LayerWithHooks = Layer & { hooks: Hook[] };

/** For a file of Kiwi's own that may also have `hooks`. They run in `folder`, if not where Kiwi started. */
export function readLayerWithHooks(
  file: string,
  { hooks: written, ...content }: Record<string, unknown>,
  folder?: string,
): LayerWithHooks {
  const layer = readLayer(file, content);
  const { hooks, faults, unsupported } = readHooks(file, written, folder);
  layer.faults.push(...faults.map((fault) => ({ key: 'hooks', message: `${file}: ${fault}.` })));
  layer.warnings.push(...unsupported.map((why) => `${file}: ${why}.`));
  return { ...layer, hooks };
}

const permissionsIn = (values: Values, list: PermissionList): string[] =>
  (values.get(`permissions.${list}`) ?? []) as string[];

function permissionWarnings(file: string, values: Values): string[] {
  return PERMISSION_LISTS.flatMap((list) =>
    permissionsIn(values, list).flatMap((rule) => {
      const translated = translateRule(list, rule);
      return 'fault' in translated
        ? `${file}: "${rule}" in permissions.${list} is ignored: ${translated.fault}.`
        : [];
    }),
  );
}

/** An allowance is never widened by a guess, so one that looks like a glob allows less than its writer thinks. */
function globWarnings(file: string, values: Values): string[] {
  return [
    'toolsSettings.shell.allowedCommands',
    'toolsSettings.shell.unsandboxedCommands',
    'toolsSettings.web_fetch.trusted',
  ].flatMap((key) =>
    ((values.get(key) ?? []) as string[])
      .filter(isMeantAsGlob)
      .map(
        (rule) =>
          `${file}: "${rule}" in ${key} is read as a regular expression, where * only repeats the character before it. For any text, write "${globAsExpression(rule)}".`,
      ),
  );
}

function coveringKey(key: string): string | undefined {
  const [group, tool = '', ...rest] = keyPath(key);
  const owner = group === 'toolsSettings' ? ownerOf(COVERED_TOOLS, tool) : undefined;
  return owner && [group, owner, ...rest].join('.');
}

/** Throws a UsageError for the layer's wrong values, but for that of a key about to be replaced. */
export function sound<Read extends Layer>(layer: Read, replacedKey?: string): Read {
  const faults = layer.faults.filter(({ key }) => key !== replacedKey);
  if (faults.length) throw new UsageError(faults.map(({ message }) => message).join('\n'));
  return layer;
}

export function union(earlier: unknown, later: unknown): unknown[] {
  return [...new Set([earlier ?? [], later].flat())];
}

/** A later layer wins, but lists of rules add up and nothing lifts a deny. */
export function mergeLayers(layers: (Values | undefined)[]): Values {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => [...(layer ?? [])])) {
    const earlier = merged.get(key);
    if (isMcpKey(key) || key === 'ruleFiles')
      merged.set(key, { ...(earlier as object), ...(value as object) });
    // This list restricts, and adding to it would widen what a later layer means to narrow.
    else if (key.endsWith('.availableAgents')) merged.set(key, (value as string[]).length ? value : earlier);
    else if (isRuleKey(key) && Array.isArray(value)) merged.set(key, union(earlier, value));
    else merged.set(key, (isDenyKey(key) && earlier) || value);
  }
  return merged;
}

/** With what `permissions` allow and deny added to the lists that the gate reads. */
export function settingsInForce(values: Values): Settings {
  const lists = new Map<string, string[]>();
  for (const list of ['allow', 'deny'] as const)
    for (const [key, pattern] of permissionsIn(values, list).flatMap((rule) => entriesOf(list, rule)))
      lists.set(key, [...(lists.get(key) ?? []), pattern]);
  return settingsFrom(mergeLayers([values, lists]));
}
