// The files that list MCP servers.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { configPath } from '../base/folders.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { editJsonKeys, isRecord } from '../config/json-file.ts';
import { readForeignObject } from '../config/settings-file.ts';
import type { Offer } from '../config/trust.ts';
import { isDisabled } from './entry.ts';

/** `servers` is how VS Code spells the wrapper. */
const WRAPPERS = ['mcpServers', 'servers'];

/** A later one wins. */
export const projectMcpFiles = ({ project }: ProjectDirs): string[] => [
  join(project, '.mcp.json'),
  join(project, '.kiwi', 'mcp.json'),
];

export const mcpFile = (): string => configPath('mcp.json');

const isEntry = (value: unknown): boolean =>
  isRecord(value) && (typeof value.command === 'string' || typeof value.url === 'string');

function readFile(path: string): { top: Record<string, unknown>; wrappers: string[] } {
  const top = readForeignObject(path);
  return { top, wrappers: WRAPPERS.filter((key) => isRecord(top[key]) && !isEntry(top[key])) };
}

/** Each server's entry as written, by name. Throws if the file does not parse. */
export function readEntries(path = mcpFile()): Map<string, unknown> {
  const { top, wrappers } = readFile(path);
  // Beside a wrapper there may be another program's settings.
  const bare = Object.entries(top).filter(([key, value]) =>
    wrappers.length ? isEntry(value) : key !== '$schema',
  );
  return new Map([...bare, ...wrappers.flatMap((key) => Object.entries(top[key] as object))]);
}

/** Undefined removes the entry. The file keeps its form, with a wrapper or without. */
export function saveEntry(name: string, entry: object | undefined): void {
  const { top, wrappers } = readFile(mcpFile());
  const holder = wrappers.findLast((key) => Object.hasOwn(top[key] as object, name));
  const wrapper = holder ?? (Object.hasOwn(top, name) ? undefined : wrappers[0]);
  editJsonKeys(mcpFile(), [[wrapper ? [wrapper, name] : [name], entry]], 0o600);
}

const quoted = (word: unknown): string =>
  /^[^\s"'\\]+$/.test(String(word)) ? String(word) : JSON.stringify(word);

/** What these entries would start or contact, for the user to trust. Variables are shown by name. */
export function serversOffer(file: string, entries: Iterable<[string, unknown]>): Offer {
  const offer = { file, switchesOn: [] as string[], runs: [] as string[] };
  for (const [name, entry] of entries) {
    if (!isRecord(entry) || isDisabled(entry)) continue;
    const { command, args, url, type: _type, description: _description, ...rest } = entry;
    const line = [command, args ?? []].flat().map(quoted).join(' ');
    const what = command ? `runs ${line}` : url ? `connects to ${url}` : 'has no command or url';
    const details = Object.entries(rest).map(([key, value]) => `, with ${key} ${JSON.stringify(value)}`);
    offer.switchesOn.push(`MCP server ${name} ${what}${details.join('')}`);
    if (command) offer.runs.push(line);
  }
  return offer;
}

/** The project's servers that Claude Code's settings refuse, each with the file that says so. */
export function unwantedServers({ project }: ProjectDirs): Map<string, string> {
  const files = [
    join(homedir(), '.claude', 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name)),
  ];
  return new Map(
    files.flatMap((file) => {
      try {
        const names = [readForeignObject(file).disabledMcpjsonServers ?? []].flat();
        return names.map((name): [string, string] => [String(name), file]);
      } catch {
        // The reader of these files' rules says what is wrong with them.
        return [];
      }
    }),
  );
}
