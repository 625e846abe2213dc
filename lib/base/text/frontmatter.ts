// The header of a Markdown file as people write it, which is often not valid YAML.
import yaml from 'yaml';
import { KiwiError } from '../errors.ts';
import { oneLine, unquote } from './clip.ts';

const HEADER = /^\s*---[ \t]*\n(.*?\n)??[ \t]*---[ \t]*(?:\n|$)/s;
/** A key at the margin, with the indented and empty lines that continue its value. */
const ENTRY = /^["']?([\w-]+)["']?[ \t]*:(.*(?:\n(?![\w"'-]+[ \t]*:|#).*)*)/gm;
/** Commas and spaces inside quotes, parentheses and braces belong to the item: `Bash(git add:*)`, `*.{ts,tsx}`. */
const ITEM = String.raw`"[^"]*"|'[^']*'|\((?:[^()]|\([^()]*\))*\)|\{[^}]*\}`;

const spelled = (key: string): string => key.toLowerCase().replace(/[_-]/g, '');

const parseYaml = (typed: string): unknown => yaml.parse(`value: ${typed}`, { logLevel: 'error' }).value;

/**
 * Each value is read alone, so that one which is not valid YAML spoils no other. Keys are found whatever their
 * case, hyphens and underscores. A KiwiError is a clause about the file.
 */
export class Frontmatter {
  private readonly entries = new Map<string, { key: string; typed: string }>();

  constructor(header = '') {
    const margin = /^[ \t]*(?=\S)/m.exec(header)?.[0] ?? '';
    const lines = header
      .replace(new RegExp(`^${margin}`, 'gm'), '')
      // Misspelled, this line would pass for an unknown key or for more of the description.
      .replace(/^user[ _-]?invo[ck]able *[:=]/gim, 'user-invocable:');
    for (const [, key = '', typed = ''] of lines.matchAll(ENTRY)) {
      if (this.has(key)) throw new KiwiError(`its header sets ${key.toLowerCase()} twice`);
      this.entries.set(spelled(key), { key, typed });
    }
  }

  has(key: string): boolean {
    return this.entries.has(spelled(key));
  }

  /** Plain text is taken as typed, colons and all, which also spares most starts the YAML parser. */
  text(key: string): string {
    const text = this.typed(key).trim().replace(/\s+/g, ' ');
    if (/^("[^"\\]*"|'[^']*')$/.test(text)) return unquote(text);
    if (/^\s*[|>][+-]?\d?[ \t]*\n/.test(this.typed(key))) return text.replace(/^\S+ ?/, '');
    if (!/^["']/.test(text)) return text;
    try {
      const isJson = /^"(?:[^"\\]|\\["\\/nt])*"$/.test(text);
      return String(isJson ? JSON.parse(text) : parseYaml(this.typed(key)));
    } catch {
      return text;
    }
  }

  /** A short value, without a comment after it. */
  word(key: string): string {
    return this.text(key).replace(/(^| )#.*/, '');
  }

  flag(key: string): boolean | undefined {
    const word = this.word(key);
    if (!/^(true|yes|on|1|false|no|off|0|)$/i.test(word))
      throw new KiwiError(`${key} must be true or false, not "${oneLine(word)}"`);
    return word ? /^(true|yes|on|1)$/i.test(word) : undefined;
  }

  /** A YAML list in either style, or items between commas; with `spaces`, also between spaces. */
  list(key: string, { spaces = false } = {}): string[] {
    if (!this.has(key)) return [];
    const item = new RegExp(`(?:${ITEM}|[^,\\n${spaces ? '\\s' : ''}])+`, 'g');
    const split = (text: string): string[] => (text.match(item) ?? []).map((found) => found.trim());
    const text = this.typed(key)
      .replace(/(^|\s)#(\s.*)?$/gm, '')
      .trim()
      .replace(/^[|>][+-]?\n/, '')
      .replace(/^\[(.*)\]$/s, '$1')
      .replace(/^\s*-\s+/gm, '');
    return split(text)
      .flatMap((found) => (unquote(found) === found ? found : split(unquote(found))))
      .filter(Boolean);
  }

  /** A nested value, which must be valid YAML. */
  value(key: string): unknown {
    try {
      return this.has(key) ? (parseYaml(this.typed(key)) ?? undefined) : undefined;
    } catch (error) {
      throw new KiwiError(`${key} in its header is not valid YAML (${oneLine(String(error), 100)})`);
    }
  }

  /** The keys that are none of `known`, as they are written. */
  otherKeys(known: readonly string[]): string[] {
    const names = known.map(spelled);
    return [...this.entries].filter(([key]) => !names.includes(key)).map(([, { key }]) => key);
  }

  private typed(key: string): string {
    return this.entries.get(spelled(key))?.typed ?? '';
  }
}

/** `found` is false for a text without a header, whose `header` is then empty. */
export function splitFrontmatter(source: string): { found: boolean; header: Frontmatter; body: string } {
  const text = source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const match = HEADER.exec(text);
  const body = text.slice(match?.[0].length ?? 0).trim();
  return { found: match !== null, header: new Frontmatter(match?.[1]), body };
}
