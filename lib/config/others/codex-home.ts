// The user's own set-up in Codex.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { KiwiError } from '../../base/errors.ts';
import { findFiles } from '../../base/find-files.ts';
import { oneLine } from '../../base/text/clip.ts';
import { shellWord } from '../../base/text/shell.ts';
import { readHooks } from '../hooks.ts';
import { isRecord, readJsonObject } from '../json-file.ts';
import type { PermissionList } from '../permissions.ts';
import { entriesOf, type Found, findIn, textsOf } from './found.ts';

const DECISIONS = new Map<string, PermissionList>([
  ['allow', 'allow'],
  ['prompt', 'ask'],
  ['forbidden', 'deny'],
]);
const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
/** Rules are a Starlark program. Only calls with literal arguments, which is what Codex writes, are read. */
const CALL = new RegExp(String.raw`\bprefix_rule\s*\(((?:${STRING}|[^)"'])*)\)`, 'g');
const ARGUMENT = new RegExp(
  String.raw`(\w+)\s*=\s*(${STRING}|\[(?:${STRING}|\[(?:${STRING}|[^\]"'])*\]|[^\]["'])*\]|[^,]*)`,
  'g',
);

const textIn = (file: string): string => new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
const variable = (name: unknown): string => `\${${name}}`;

function literal(source = ''): unknown {
  const errors: [] = [];
  const json = source.replace(new RegExp(STRING, 'g'), (text) =>
    text.startsWith('"') ? text : JSON.stringify(text.slice(1, -1)),
  );
  const value = parseJson(json, errors, { allowTrailingComma: true });
  return errors.length ? undefined : value;
}

function readRules(found: Found): void {
  const source = textIn(found.file).replace(new RegExp(`${STRING}|#.*`, 'g'), (text) =>
    text.startsWith('#') ? '' : text,
  );
  for (const [call, inside = ''] of source.matchAll(CALL)) {
    const args = new Map([...inside.matchAll(ARGUMENT)].map(([, name, value]) => [name, literal(value)]));
    const list = DECISIONS.get(args.has('decision') ? String(args.get('decision')) : 'allow');
    const pattern = args.get('pattern');
    // Each place in a pattern is a word, or a choice of words.
    const places = Array.isArray(pattern) ? pattern.map(textsOf) : [];
    // A star is plain text there, and would allow anything here.
    if (!list || !places.length || (list === 'allow' && places.flat().some((word) => word.includes('*')))) {
      found.leftOut.push(`${oneLine(call, 100)}: Kiwi cannot express it`);
      continue;
    }
    const prefixes = places.reduce(
      (all, words) => all.flatMap((start) => words.map((word) => `${start}${shellWord(word)} `)),
      [''],
    );
    for (const prefix of prefixes) found.addRule(list, `Bash(${prefix}*)`);
  }
}

function serverFrom(table: Record<string, unknown>): Record<string, unknown> {
  const { command, args, cwd, url, enabled, bearer_token_env_var: token, tool_timeout_sec: seconds } = table;
  const env = [...textsOf(table.env_vars).map((name) => [name, variable(name)]), ...entriesOf(table.env)];
  const headers = [
    ...entriesOf(table.http_headers),
    ...entriesOf(table.env_http_headers).map(([name, from]) => [name, variable(from)]),
    ...(token ? [['Authorization', `Bearer ${variable(token)}`]] : []),
  ];
  return {
    ...(url ? { url } : { command, args, cwd }),
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
    ...(typeof seconds === 'number' && { timeout: seconds * 1000 }),
    ...(enabled === false && { disabled: true }),
  };
}

function parseConfig(file: string): Record<string, unknown> {
  try {
    return parseToml(textIn(file));
  } catch (error) {
    // The parser's own message quotes the lines around, which may hold a key.
    throw error instanceof TomlError ? new KiwiError(`line ${error.line} is not valid TOML`) : error;
  }
}

function takeHooks(found: Found, written: unknown): void {
  const { hooks, faults, unsupported } = readHooks(found.file, written);
  found.hooks = hooks;
  found.leftOut.push(...faults, ...unsupported);
}

function readConfig(found: Found): void {
  const { mcp_servers, notify, hooks } = parseConfig(found.file);
  for (const [name, table] of entriesOf(mcp_servers)) {
    if (!isRecord(table)) continue;
    found.servers.set(name, serverFrom(table));
    for (const tool of textsOf(table.disabled_tools)) found.addRule('deny', `mcp__${name}__${tool}`);
    if (table.enabled_tools)
      found.leftOut.push(
        `enabled_tools of the server ${name}: Kiwi offers all its tools, and asks before each`,
      );
  }
  // `state` is Codex's own record of which hooks it trusts.
  takeHooks(found, Object.fromEntries(entriesOf(hooks).filter(([name]) => name !== 'state')));
  if (notify) found.leftOut.push('notify: write it as a Stop hook');
}

export function findCodexSetUp(): Found[] {
  const folder = process.env.CODEX_HOME || join(homedir(), '.codex');
  return [
    ...findIn(join(folder, 'config.toml'), readConfig),
    ...findIn(join(folder, 'hooks.json'), (found) => takeHooks(found, readJsonObject(found.file).hooks)),
    ...findFiles(folder, 'rules/*.rules').flatMap((file) => findIn(file, readRules)),
  ];
}
