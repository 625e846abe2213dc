// Writes the protocol's types as LuaCATS, so that lua-language-server holds the frontend to them.
// With --check, it only fails when they are out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './run.js';

/** @typedef {{ optional: boolean, type: Type }} Field */
/** @typedef {{ name?: string, list?: Type, fields?: Map<string, Field>, parent?: string }[]} Type A union. */

const TARGET = 'lua/kiwi/types.lua';
const PRIMITIVES = new Map([
  ['number', 'integer'],
  ['true', 'boolean'],
]);

const tokens = [
  ...readFileSync(join(root, 'lib/protocol/messages.ts'), 'utf8')
    .replace(/\/\*\*[\s\S]*?\*\/|\/\/.*/g, '')
    .replace(/export interface Link \{[^}]*\}|export const \w+ = \d+;/g, '')
    .replace(/export const \w+ = \[(.*)\] as const;\s*(export type \w+ =).*/g, '$2 $1;')
    .matchAll(/'[^']*'|\w+|\S/g),
].map(([token]) => (token === ',' ? '|' : token));
const next = () => tokens.shift() ?? '';
const take = (/** @type {string} */ token) => tokens[0] === token && next();
const unreadable = () => new Error(`Cannot read the protocol at "${tokens.slice(0, 5).join(' ')}".`);

/** @type {Map<string, Type>} */
const types = new Map();
/** @type {(type: Type) => Type} */
const expand = (type) => type.flatMap((one) => (types.has(one.name ?? '') ? expand(named(one.name)) : one));
const named = (name = '') => types.get(name) ?? [];
const fieldsOf = (/** @type {Type} */ type) => expand(type)[0]?.fields ?? new Map();

/** @returns {Type} */
function readTerm() {
  /** @type {Type} */
  let type = take('{') ? [{ fields: readFields() }] : [{ name: next() }];
  while (take('[')) {
    const key = take(']') ? undefined : next().slice(1, -1);
    type = key && take(']') ? fieldsOf(type).get(key).type : [{ list: type }];
  }
  if (!take('&')) return type;
  const more = fieldsOf(readTerm());
  return expand(type).map(({ fields = [] }) => ({ fields: new Map([...fields, ...more]) }));
}

function readFields() {
  /** @type {Map<string, Field>} */
  const fields = new Map();
  while (!take('}')) {
    const name = next();
    const optional = Boolean(take('?'));
    if (!take(':')) throw unreadable();
    fields.set(name, { optional, type: readUnion() });
    take(';');
  }
  return fields;
}

function readUnion() {
  take('|');
  const type = [...readTerm()];
  while (take('|')) type.push(...readTerm());
  return type;
}

while (take('export')) {
  const [keyword, name] = [next(), next()];
  if (keyword === 'type') take('=');
  const parent = take('extends') && next();
  const type = readUnion();
  types.set(name, parent ? [{ fields: fieldsOf(type), parent }] : type);
  take(';');
}
if (tokens.length > 0) throw unreadable();

const needed = new Set(['Command', 'Event']);

/** @type {(type: Type) => string} */
function luaType(type) {
  const alternatives = type.map(({ name = '', list, fields }) => {
    if (list) return `${luaType(list)}[]`;
    if (fields) {
      const pairs = [...fields].map(
        ([key, { optional, type }]) => `${key}${optional ? '?' : ''}: ${luaType(type)}`,
      );
      return `{ ${pairs.join(', ')} }`;
    }
    if (!types.has(name)) return PRIMITIVES.get(name) ?? name.replaceAll("'", '"');
    needed.add(name);
    return `kiwi.${name}`;
  });
  return [...new Set(alternatives)].join('|');
}

/**
 * Lua's checker cannot narrow a union of tables by a tag, so a union becomes one class with all their fields.
 * @param {string} name
 */
function declaration(name) {
  const members = expand(named(name));
  if (!members[0]?.fields) return `---@alias kiwi.${name} ${luaType(members)}`;
  const { parent } = members[0];
  const keys = new Set(members.flatMap(({ fields }) => [...(fields?.keys() ?? [])]));
  const lines = [...keys].map((key) => {
    const uses = members.map(({ fields }) => fields?.get(key));
    const given = uses.filter((use) => use && !use.optional);
    // An event is only read, by the handler for its `type`, which knows what it has.
    const required = given.length >= (name === 'Event' ? 1 : uses.length);
    return `---@field ${key}${required ? '' : '?'} ${luaType(uses.flatMap((use) => use?.type ?? []))}`;
  });
  return [`---@class kiwi.${name}${parent ? `: ${luaType([{ name: parent }])}` : ''}`, ...lines].join('\n');
}

const declarations = [];
for (const name of needed) declarations.push(declaration(name));
const text = `---@meta
-- Written by scripts/lua-types.js from lib/protocol/messages.ts, which says what each field means.

${declarations.join('\n\n')}
`;

if (!process.argv.includes('--check')) writeFileSync(join(root, TARGET), text);
else if (readFileSync(join(root, TARGET), 'utf8') !== text) {
  console.error(`${TARGET} is out of date. Run: node scripts/lua-types.js`);
  process.exit(1);
}
