import { readFileSync, statSync } from 'node:fs';
import { hasCode, KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';

export interface SkillText {
  name: string;
  description: string;
  invocable: boolean;
  body: string;
}

const MAX_BYTES = 256 * 1024;
const MAX_DESCRIPTION = 1024;
/** The ranges are the letters of most scripts: compiling Unicode's own classes would add 2 ms to every start. */
const NAME = /^(?![_.-])[\w.\u00c0-\u1fff\u3040-\ud7a3-]{1,64}$/;
const HEADER = /^\s*---[ \t]*\n(.*?\n)??[ \t]*---[ \t]*(?:\n|$)/s;
/** A key at the margin, with the indented and empty lines that continue its value. */
const ENTRY = /^["']?([\w-]+)["']?[ \t]*:(.*(?:\n(?![\w"'-]+[ \t]*:|#).*)*)/gm;

export function checkSkillName(name: string): void {
  if (!NAME.test(name))
    throw new KiwiError(`"${oneLine(name)}" is no skill name: use up to 64 letters, digits and hyphens`);
}

/**
 * Each value is read alone, so that one which is not valid YAML spoils no other. Plain text is taken as typed,
 * colons and all, which also spares nearly every start the cost of loading the YAML parser.
 */
function readValue(typed: string): string {
  const text = typed.trim().replace(/\s+/g, ' ');
  if (!/^["'|>]/.test(text)) return text;
  const yaml: typeof import('yaml') = require('yaml');
  try {
    return String(yaml.parse(`value: ${typed}`, { logLevel: 'error' }).value);
  } catch {
    return text;
  }
}

function readHeader(header: string): Map<string, string> {
  const margin = /^[ \t]*(?=\S)/m.exec(header)?.[0] ?? '';
  const entries = new Map<string, string>();
  const lines = header
    .replace(new RegExp(`^${margin}`, 'gm'), '')
    // Misspelled, this line would pass for an unknown key or for more of the description.
    .replace(/^user[ _-]?invo[ck]able *[:=]/gim, 'user-invocable:');
  for (const [, typedKey = '', value = ''] of lines.matchAll(ENTRY)) {
    const key = typedKey.toLowerCase();
    if (entries.has(key)) throw new KiwiError(`its header sets ${key} twice`);
    entries.set(key, value);
  }
  return entries;
}

/** A KiwiError says what is wrong with the text, as a clause. */
export function parseSkill(source: string): SkillText {
  const text = source.replace(/\r\n?/g, '\n');
  const match = HEADER.exec(text);
  if (!match) throw new KiwiError('it must begin with a header between two --- lines');
  const header = readHeader(match[1] ?? '');
  const word = (key: string): string => readValue(header.get(key) ?? '').replace(/(^| )#.*/, '');

  const name = word('name').normalize();
  if (!name) throw new KiwiError('its header has no name');
  checkSkillName(name);
  const description = oneLine(stripControls(readValue(header.get('description') ?? '')), MAX_DESCRIPTION);
  if (!description) throw new KiwiError('its header has no description');
  const invocable = word('user-invocable');
  if (!/^(true|yes|on|false|no|off|)$/i.test(invocable))
    throw new KiwiError(`user-invocable must be true or false, not "${oneLine(invocable)}"`);
  const body = text.slice(match[0].length).trim();
  return { name, description, invocable: /^(true|yes|on)$/i.test(invocable), body };
}

export function readSkillSource(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new KiwiError('it is not a regular file');
  if (stats.size > MAX_BYTES) throw new KiwiError('it is over 256 KB; move details into files beside it');
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) throw new KiwiError('it is not saved as UTF-8');
    throw error;
  }
}
