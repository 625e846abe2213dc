import { existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import type { Hook } from '../hooks.ts';
import { isRecord } from '../json-file.ts';
import { type PermissionList, translateRule } from '../permissions.ts';

/** What one file of another agent's holds that Kiwi can take over. */
export class Found {
  /** Lists of Kiwi's settings, by dotted key. */
  readonly rules = new Map<string, string[]>();
  hooks: Hook[] = [];
  /** As mcp.json has them. */
  readonly servers = new Map<string, Record<string, unknown>>();
  /** The file itself is an agent file. */
  agent?: { name: string; content: Record<string, unknown>; does: string[] };
  /** What cannot be taken over, and why. */
  readonly leftOut: string[] = [];

  constructor(readonly file: string) {}

  /** `rule` is in Claude Code's syntax, or undefined if `written` has no such form. */
  addRule(list: PermissionList, rule: string | undefined, written = rule): void {
    const translated = rule === undefined ? { fault: 'Kiwi has no such rule' } : translateRule(list, rule);
    const key = `permissions.${list}`;
    if ('fault' in translated) this.leftOut.push(`${list} ${written}: ${translated.fault}`);
    else this.rules.set(key, [...(this.rules.get(key) ?? []), rule as string]);
  }

  addServers(servers: unknown): void {
    for (const [name, entry] of entriesOf(servers))
      if (isRecord(entry)) this.servers.set(name, entry);
      else this.leftOut.push(`the server ${name}: its entry is not an object`);
  }
}

export const entriesOf = (value: unknown): [string, unknown][] =>
  isRecord(value) ? Object.entries(value) : [];

export const textsOf = (value: unknown): string[] =>
  [value].flat().filter((entry) => typeof entry === 'string');

/** Nothing for a missing file. Of one that cannot be read, nothing but the cause. */
export function findIn(file: string, read: (found: Found) => void): Found[] {
  if (!existsSync(file)) return [];
  try {
    const found = new Found(file);
    read(found);
    return [found];
  } catch (error) {
    const failed = new Found(file);
    failed.leftOut.push(`all of it: ${messageOf(error)}`);
    return [failed];
  }
}
