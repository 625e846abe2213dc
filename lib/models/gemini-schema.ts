// Gemini takes a subset of JSON Schema, and one keyword outside it fails the whole request.
import { isRecord } from '../config/json-file.ts';

type Schema = Record<string, unknown>;

/** Kiwi, or the tool's server, still checks them. */
const REFUSED = [
  '$schema',
  'additionalProperties',
  'propertyNames',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'const',
];

function inner(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  if (schema.type !== 'object' || Object.keys(schema.properties ?? {}).length) return geminiSchema(schema);
  // It has no object of any keys. A call's JSON strings are read where an object is wanted.
  return { type: 'string', description: `A JSON object. ${schema.description ?? ''}`.trim() };
}

export function geminiSchema(schema: Schema): Schema {
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !REFUSED.includes(keyword)));
  const { properties, items, anyOf } = schema;
  if (typeof schema.const === 'string') kept.enum = [schema.const];
  if (isRecord(properties))
    kept.properties = Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, inner(each)]));
  if (items) kept.items = inner(items);
  if (Array.isArray(anyOf)) kept.anyOf = anyOf.map(inner);
  return kept;
}
