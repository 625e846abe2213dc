// The user's own set-up in Cursor.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { configPath } from '../../base/folders.ts';
import { isRecord, readJsonObject } from '../json-file.ts';
import { entriesOf, type Found, findIn, textsOf } from './found.ts';

/** `git` is any git command, and `npm:install*` is npm with such arguments. */
function commandRule(written: string): string {
  const [, program, args] = /^([^\s:]+):(.*)$/.exec(written) ?? [];
  if (/^\*+$/.test(written)) return 'Bash';
  return `Bash(${program ? `${program} ${args}` : `${written} *`})`;
}

const mcpRule = (written: string): string => `mcp__${written.split(/\s*[:,]\s*/, 2).join('__')}`;

function ruleFrom(written: string): string | undefined {
  const [, kind, what = ''] = /^(\w+)\((.*)\)$/.exec(written.trim()) ?? [];
  const path = what.replace(/^\//, '//');
  const rules: Record<string, string> = {
    Shell: commandRule(what),
    Read: `Read(${path})`,
    Write: `Edit(${path})`,
    WebFetch: `WebFetch(domain:${what})`,
    Mcp: mcpRule(what),
  };
  return kind && Object.hasOwn(rules, kind) ? rules[kind] : undefined;
}

function readCliConfig(found: Found): void {
  const { permissions } = readJsonObject(found.file);
  if (!isRecord(permissions)) return;
  for (const list of ['allow', 'deny'] as const)
    for (const written of textsOf(permissions[list])) found.addRule(list, ruleFrom(written), written);
}

function readAllowlists(found: Found): void {
  const { terminalAllowlist, mcpAllowlist } = readJsonObject(found.file);
  for (const written of textsOf(terminalAllowlist)) found.addRule('allow', commandRule(written), written);
  for (const written of textsOf(mcpAllowlist)) found.addRule('allow', mcpRule(written), written);
}

function readHookFile(found: Found): void {
  for (const [event] of entriesOf(readJsonObject(found.file).hooks))
    found.leftOut.push(`hooks.${event}: its scripts expect Cursor's input, which Kiwi does not give`);
}

export function findCursorSetUp(): Found[] {
  const own = (name: string): string => join(homedir(), '.cursor', name);
  return [
    ...[own('cli-config.json'), join(dirname(configPath()), 'cursor', 'cli-config.json')].flatMap((file) =>
      findIn(file, readCliConfig),
    ),
    ...findIn(own('permissions.json'), readAllowlists),
    ...findIn(own('mcp.json'), (found) => found.addServers(readJsonObject(found.file).mcpServers)),
    ...findIn(own('hooks.json'), readHookFile),
  ];
}
