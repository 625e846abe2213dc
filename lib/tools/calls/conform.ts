// Walks a call's input along its tool's JSON schema.
import { isRecord } from '../../config/json-file.ts';
import { decoded, type Fields, looseName } from '../../dialects/fields.ts';
import { type Dialect, REMARKS } from '../../dialects/table.ts';

export interface Shape {
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Shape[];
  oneOf?: Shape[];
  properties?: Record<string, Shape>;
  items?: Shape;
}

/** `any` stands for a schema that names no type. */
function typesOf(shape: Shape): string[] {
  const branches = shape.anyOf ?? shape.oneOf;
  return [
    shape.type ?? (Array.isArray(branches) ? branches.flatMap((each) => typesOf(each ?? {})) : 'any'),
  ].flat();
}

/** A string is read as JSON only where no string is wanted, and only if that gives what is. */
function unstrung(value: unknown, types: string[]): unknown {
  if (typeof value !== 'string' || types.includes('string') || types.includes('any')) return value;
  const inner = decoded(value);
  const type = Array.isArray(inner) ? 'array' : inner === null ? 'null' : typeof inner;
  // An id of twenty digits would be rounded.
  if (Number.isInteger(inner) && !Number.isSafeInteger(inner)) return value;
  return types.includes(type) || (types.includes('integer') && Number.isInteger(inner)) ? inner : value;
}

const propertyOf = ({ properties }: Shape, key: string): Shape | undefined =>
  properties && Object.hasOwn(properties, key) ? properties[key] : undefined;

function ownKey(key: string, shape: Shape, { keys, claudeKeys }: Dialect): string | undefined {
  return Object.keys(shape.properties ?? {}).find((own) =>
    [own, claudeKeys?.[own] ?? own, ...(keys?.[own] ?? [])].some(
      (each) => looseName(each) === looseName(key),
    ),
  );
}

function withOwnKeys(given: Fields, shape: Shape, dialect: Dialect): Fields {
  const fields = new Map<string, unknown>();
  // Models send null, or an empty string, for what they mean to leave out.
  const entries = Object.entries(given).filter(([, value]) => value !== null && value !== undefined);
  for (const [key, value] of entries) if (propertyOf(shape, key)) fields.set(key, value);
  for (const [key, value] of entries) {
    if (propertyOf(shape, key)) continue;
    const own = ownKey(key, shape, dialect) ?? key;
    // Of two spellings that disagree, the second stays as it is, and so is a stray.
    fields.set(fields.has(own) && fields.get(own) !== value ? key : own, value);
  }
  for (const [key, value] of fields) {
    const known = propertyOf(shape, key);
    if (value === '' && (!known || (known.type && known.type !== 'string') || known.enum)) fields.delete(key);
  }
  return Object.fromEntries(fields);
}

/**
 * A copy with JSON strings read. With a `dialect`, keys are also given Kiwi's names, and a lone item becomes a
 * list. An MCP tool has none: only its server knows what its keys mean.
 */
export function conform(given: unknown, shape: Shape, dialect?: Dialect): unknown {
  if (!isRecord(shape as unknown)) return given;
  const value = unstrung(given, typesOf(shape));
  if (Array.isArray(value)) return value.map((item) => conform(item, shape.items ?? {}, dialect));
  if (dialect && shape.type === 'array') {
    const isBrokenList = typeof value === 'string' && value.trimStart().startsWith('[');
    return isBrokenList ? value : [conform(value, shape.items ?? {}, dialect)];
  }
  if (!isRecord(value) || !Object.keys(shape.properties ?? {}).length)
    return isRecord(value) ? { ...value } : value;
  return Object.fromEntries(
    Object.entries(dialect ? withOwnKeys(value, shape, dialect) : value).map(([key, inner]) => [
      key,
      conform(inner, propertyOf(shape, key) ?? {}, dialect),
    ]),
  );
}

function isHarmless(key: string, value: unknown, { harmless = [], usual = {} }: Dialect): boolean {
  const isKey = (name: string): boolean => looseName(name) === looseName(key);
  if (value === null || [...REMARKS, ...harmless].some(isKey)) return true;
  return Object.entries(usual).some(([name, values]) => isKey(name) && values.includes(decoded(value)));
}

/** The keys, at any depth, that validation would drop although they may mean something. */
export function straysOf(value: unknown, shape: Shape, dialect: Dialect, at = ''): string[] {
  if (Array.isArray(value))
    return value.flatMap((item) => straysOf(item, shape.items ?? {}, dialect, `${at.slice(0, -1)}[].`));
  // Below the top, an object that names no keys takes any.
  if (!isRecord(value) || (at && !Object.keys(shape.properties ?? {}).length)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const known = propertyOf(shape, key);
    if (known) return straysOf(inner, known, dialect, `${at}${key}.`);
    return isHarmless(key, inner, dialect) ? [] : [at + key];
  });
}
