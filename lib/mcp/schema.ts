import { createHash } from 'node:crypto';
import { KiwiError } from '../base/errors.ts';
import { isRecord } from '../config/json-file.ts';
import type { ToolDefinition } from '../models/model.ts';

type Schema = Record<string, unknown>;
export type InputSchema = ToolDefinition['input_schema'];

const MAX_SCHEMA_LENGTH = 50_000;
const MAX_DEPTH = 8;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const propertiesOf = ({ properties }: Schema): Schema => (isRecord(properties) ? properties : {});
const requiredOf = ({ required }: Schema): string[] =>
  listOf(required).filter((key) => typeof key === 'string');

function follow(reference: string, root: Schema): unknown {
  if (!reference.startsWith('#/')) return undefined;
  let target: unknown = root;
  for (const key of reference.slice(2).split('/')) target = isRecord(target) ? target[key] : undefined;
  return target;
}

/** Every property of every form. One that the forms define differently takes any of its definitions. */
function mergeProperties(forms: Schema[]): Schema {
  const definitions = new Map<string, Map<string, unknown>>();
  for (const [key, definition] of forms.flatMap((form) => Object.entries(propertiesOf(form))))
    definitions.set(key, (definitions.get(key) ?? new Map()).set(JSON.stringify(definition), definition));
  return Object.fromEntries(
    [...definitions].map(([key, all]) => [
      key,
      all.size > 1 ? { anyOf: [...all.values()] } : [...all.values()][0],
    ]),
  );
}

function flatten(schema: unknown, root: Schema, path: unknown[]): InputSchema {
  if (!isRecord(schema) || ![schema.type ?? 'object'].flat().includes('object'))
    throw new KiwiError('its input is not an object');
  if (path.includes(schema) || path.length > MAX_DEPTH) throw new KiwiError('its schema refers to itself');
  const { $schema, $ref, allOf, anyOf, oneOf, not, enum: _enum, required: _required, ...rest } = schema;
  const flat = (forms: unknown[]): Schema[] => forms.map((form) => flatten(form, root, [...path, schema]));
  const all = [
    schema,
    ...flat([...listOf(allOf), ...(typeof $ref === 'string' ? [follow($ref, root)] : [])]),
  ];
  // Optional input is often written as "an object, or null".
  const some = flat(
    [...listOf(anyOf), ...listOf(oneOf)].filter((form) => !isRecord(form) || form.type !== 'null'),
  );
  const common = requiredOf(some[0] ?? {}).filter((key) =>
    some.every((form) => requiredOf(form).includes(key)),
  );
  const required = [...new Set([...all.flatMap(requiredOf), ...common])];
  const forms = [...new Set(some.map((form) => requiredOf(form).join(' + ') || 'nothing'))];
  return {
    ...rest,
    ...(forms.length > 1 && {
      description: `${rest.description ?? ''} Give one of: ${forms.join('; ')}.`.trim(),
    }),
    type: 'object',
    properties: mergeProperties([...all, ...some]),
    ...(required.length > 0 && { required }),
  };
}

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const NESTED = ['items', 'prefixItems', 'additionalProperties', 'allOf', 'anyOf', 'oneOf', 'not'];
const NESTED_BY_NAME = ['properties', 'patternProperties', '$defs', 'definitions'];

/** A copy with `change` applied to the schema and to each one inside it. */
function mapSchemas(schema: unknown, change: (schema: Schema) => Schema): unknown {
  if (Array.isArray(schema)) return schema.map((inner) => mapSchemas(inner, change));
  if (!isRecord(schema)) return schema;
  const nested = (key: string, value: unknown): unknown => {
    if (NESTED.includes(key)) return mapSchemas(value, change);
    if (!NESTED_BY_NAME.includes(key) || !isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [name, mapSchemas(inner, change)]),
    );
  };
  return change(Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, nested(key, value)])));
}

/** Older drafts and home-made schemas have forms that a provider's check of the request refuses. */
function modernise(given: Schema): Schema {
  const schema = { ...given };
  const types = [schema.type ?? []].flat();
  if (!types.every((type) => TYPES.includes(type as string))) delete schema.type;
  if (!Array.isArray(schema.required)) delete schema.required;
  if (Array.isArray(schema.items)) schema.items = schema.items.length ? { anyOf: schema.items } : {};
  if (types.includes('array')) schema.items ??= {};
  for (const key of ['exclusiveMinimum', 'exclusiveMaximum'])
    if (typeof schema[key] === 'boolean') delete schema[key];
  return schema;
}

/**
 * Providers refuse a whole request over one schema whose root is not a plain object, so unions and references
 * there are merged into one. The server still checks the real thing. A KiwiError says why that cannot be done.
 */
export function adaptSchema(schema: unknown): InputSchema {
  const root = schema ?? {};
  if (JSON.stringify(root).length > MAX_SCHEMA_LENGTH) throw new KiwiError('its schema is over 50 KB');
  return mapSchemas(flatten(root, isRecord(root) ? root : {}, []), modernise) as InputSchema;
}

/** The schema with these properties left out. */
export function withoutProperties(schema: InputSchema, keys: string[]): InputSchema {
  if (!keys.length) return schema;
  return {
    ...schema,
    properties: Object.fromEntries(
      Object.entries(propertiesOf(schema)).filter(([key]) => !keys.includes(key)),
    ),
    required: requiredOf(schema).filter((key) => !keys.includes(key)),
  };
}

/** The hash keeps a stand-in from being taken for any other key of the input, at any depth. */
function legalKey(key: string): string {
  if (/^[\w.-]{1,64}$/.test(key)) return key;
  const hash = createHash('sha256').update(key).digest('hex').slice(0, 4);
  return `${key
    .replace(/[^\w.-]+/g, ' ')
    .trim()
    .replaceAll(' ', '_')
    .slice(0, 58)}_${hash}`;
}

/**
 * Providers also refuse a whole request over one property with a name such as `ids[]`. Such a property gets a
 * stand-in name, and `restore` gives an input the server's own names back.
 */
export function withLegalKeys(schema: InputSchema): { schema: InputSchema; restore(input: Schema): Schema } {
  const originals = new Map<string, string>();
  const rename = (key: string): string => {
    const legal = legalKey(key);
    if (legal !== key) originals.set(legal, key);
    return legal;
  };
  const mapKeys = (record: Schema, change: (key: string) => string): Schema =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [change(key), value]));
  const renamed = mapSchemas(schema, (inner) => ({
    ...inner,
    ...(isRecord(inner.properties) && { properties: mapKeys(inner.properties, rename) }),
    ...(Array.isArray(inner.required) && { required: requiredOf(inner).map(rename) }),
  }));
  return {
    schema: renamed as InputSchema,
    restore: (input) =>
      JSON.parse(JSON.stringify(input), (_key, value) =>
        isRecord(value) ? mapKeys(value, (key) => originals.get(key) ?? key) : value,
      ),
  };
}
