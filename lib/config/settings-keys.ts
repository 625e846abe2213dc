// From a key as someone spelled it to the setting that it means, and from what they typed to its value.
import { type ParseError, parse } from 'jsonc-parser';
import { UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { isKeyName, looksLikeKey } from './credentials.ts';
import { isRecord } from './json-file.ts';
import { namedModelFault } from './settings-models.ts';
import { ALIASES, FIELDS, keyPath } from './settings-schema.ts';

const KEY_ADVICE = 'Keys go in the environment, or in through /config.';

export const isMcpKey = (key: string): boolean => /^toolsSettings\.@[^/]+\/./.test(key);

export const isSettingKey = (key: string): boolean => FIELDS.has(key) || isMcpKey(key);

export const isGroupKey = (key: string): boolean =>
  [...FIELDS.keys()].some((known) => known.startsWith(`${key}.`));

/** The entry of `table` that lists `name`. */
export function ownerOf(table: Record<string, string[]>, name: string): string | undefined {
  return Object.entries(table).find(([, names]) => names.includes(name))?.[0];
}

/** With each alias replaced by the name that it stands for. */
export function canonicalKey(key: string): string {
  const path = keyPath(key);
  const level = path[0] === 'toolsSettings' ? 1 : 0;
  const aliases = ALIASES[level ? 'toolsSettings' : ''] ?? {};
  return path.map((name, at) => (at === level && ownerOf(aliases, name)) || name).join('.');
}

/** The canonical form of a key that names one setting. Throws a UsageError for any other. */
export function settingKey(typed: string): string {
  const key = canonicalKey(typed);
  if (isSettingKey(key)) return key;
  if (isGroupKey(key)) {
    const members = [...FIELDS.keys()].filter((known) => known.startsWith(`${key}.`));
    throw new UsageError(`${typed} is a group of settings. Name one of them: ${members.join(', ')}.`);
  }
  throw new UsageError(`There is no setting ${typed}. ${adviceOn(key) ?? '`kiwi settings list` names all.'}`);
}

/** What someone who wrote this unknown key probably wants. */
export function adviceOn(key: string): string | undefined {
  if (key.startsWith('models.')) return 'models is set whole, as one JSON object.';
  if (isKeyName(key) || /api[_-]?key$/i.test(key)) return KEY_ADVICE;
  if (/^hooks(\.|$)/.test(key)) return 'Hooks are written in config.json itself, as one "hooks" object.';
  const loose = (name: string): string => `.${name}`.toLowerCase().replace(/[\s_-]|s(?=\.|$)/g, '');
  const known = [...FIELDS.keys()].flatMap((name) =>
    keyPath(name).map((_, at, path) => path.slice(0, at + 1).join('.')),
  );
  const near = [...new Set(known)].filter((name) => loose(name).endsWith(loose(key)));
  return near.length ? `Did you mean ${near.join(' or ')}?` : undefined;
}

/** The value as it is kept, or a fault that follows the key's name. */
export function checkValue(key: string, value: unknown): { value: unknown } | { fault: string } {
  const wrong = (expected: string): { fault: string } => ({
    fault: `must be ${expected}, not ${oneLine(JSON.stringify(value), 60)}.`,
  });
  const field = FIELDS.get(key);
  if (!field) return isRecord(value) ? { value } : wrong('an object');
  const mayHoldKey = typeof value === 'string' || key === 'models';
  if (mayHoldKey && looksLikeKey(JSON.stringify(value))) return { fault: `cannot hold a key. ${KEY_ADVICE}` };
  const result = field.schema.safeParse(value);
  if (result.success) return { value: result.data };
  const [issue] = result.error.issues;
  const inside = key === 'models' && issue && namedModelFault(issue);
  if (inside) return { fault: inside };
  if (key === 'apiKeyEnv') return { fault: `must be ${field.expected}.` };
  if (!Array.isArray(value) || typeof issue?.path[0] !== 'number') return wrong(field.expected);
  const entry = JSON.stringify(value[issue.path[0]]);
  const fault = issue.code === 'custom' ? issue.params?.fault : `it must be ${field.expected}`;
  return { fault: `cannot hold ${entry}: ${fault}.` };
}

/** Throws a UsageError for a wrong value. */
export function checkedValue(key: string, value: unknown): unknown {
  const checked = checkValue(key, value);
  if ('fault' in checked) throw new UsageError(`${key} ${checked.fault}`);
  return checked.value;
}

export const isListKey = (key: string): boolean => Array.isArray(FIELDS.get(key)?.default);

/** What typed text means for a setting: JSON, but that text needs no quotes and a list of one no brackets. */
export function typedValue(key: string, typed: string): unknown {
  const errors: ParseError[] = [];
  const json: unknown = parse(typed, errors, { allowTrailingComma: true, disallowComments: true });
  const value = errors.length ? typed : json;
  if (isListKey(key) && !typed.trimStart().startsWith('['))
    return [typeof value === 'string' ? value : typed];
  return typeof value !== 'string' && 'value' in checkValue(key, typed) ? typed : value;
}

/** The inverse of `typedValue`. */
export function showValue(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}
