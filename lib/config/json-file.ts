import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { hasCode, messageOf, UsageError } from '../base/errors.ts';
import { isLink } from '../base/real-path.ts';
import { replaceFile } from '../base/replace-file.ts';
import { withValue } from './json-edit.ts';

const BOM = '\uFEFF';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses a JSON file that may have comments, trailing commas, a BOM and CRLF. Undefined if missing or empty; UsageError if broken. */
export function readJsonFile(path: string): unknown {
  const tree = parseFile(path, readText(path).text);
  return tree && plainValue(tree);
}

/** The parser's own `getNodeValue` makes objects without a prototype. */
function plainValue({ type, value, children = [] }: Node): unknown {
  if (type === 'object') return Object.fromEntries(children.map(plainValue) as [string, unknown][]);
  return type === 'array' || type === 'property' ? children.map(plainValue) : value;
}

/** As `readJsonFile`, for a file that holds one object. A missing file holds an empty one. */
export function readJsonObject(path: string): Record<string, unknown> {
  const content = readJsonFile(path);
  if (content === undefined) return {};
  if (!isRecord(content)) throw notAnObject(path);
  return content;
}

/** Refuses a file of Kiwi's own whose format is newer than `known`. */
export function checkVersion(path: string, version: unknown, known: number): void {
  if (version === undefined || version === known) return;
  throw new UsageError(
    `${path} has format version ${JSON.stringify(version)}, and this Kiwi reads version ${known}. Update Kiwi.`,
  );
}

/**
 * Sets (undefined: removes) keys in one write, keeping comments, symlinks and the rest. Never overwrites a file
 * that does not parse. Without `mode` a file keeps its own, and a new one is private.
 */
export function editJsonKeys(path: string, edits: [key: string[], value: unknown][], mode?: number): void {
  const { bom, text } = readText(path);
  const tree = parseFile(path, text);
  if (tree && tree.type !== 'object') throw notAnObject(path);
  const edited = edits.reduce((soFar, [key, value]) => withValue(soFar, key, value), text);
  if (edited === text) return;
  try {
    replaceFile(path, bom + edited, mode);
  } catch (error) {
    throw new UsageError(`${path} could not be written, and is as it was: ${messageOf(error)}`);
  }
}

function notAnObject(path: string): UsageError {
  return new UsageError(`${path} must hold one JSON object, as in { "key": "value" }.`);
}

function readText(path: string): { bom: string; text: string } {
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) return { bom: '', text: '' };
    const bytes = readFileSync(path);
    if (!isUtf8(bytes)) throw new UsageError(`${path} is not UTF-8 text. Save it as UTF-8.`);
    const text = bytes.toString();
    return text.startsWith(BOM) ? { bom: BOM, text: text.slice(1) } : { bom: '', text };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (!hasCode(error, 'ENOENT')) throw new UsageError(`${path} could not be read: ${messageOf(error)}`);
    // Taking this for a missing file would drop its deny rules without a word.
    if (isLink(path))
      throw new UsageError(
        `${path} is a link to ${readlinkSync(path)}, which is missing. Mend or remove it.`,
      );
    return { bom: '', text: '' };
  }
}

/** Errors quote no value, since the file may hold keys. */
function parseFile(path: string, text: string): Node | undefined {
  const at = (offset: number): string => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    return `${path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  };
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new UsageError(`${path} is nested too deep to be read.`);
  }
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    const hint =
      HINTS[text.charAt(errors[0].offset)] ??
      (cause.includes('escape') ? 'Write each \\ as \\\\.' : 'Mend it there.');
    throw new UsageError(`${at(errors[0].offset)}: not valid JSON (${cause}). ${hint}`);
  }
  const repeated = tree && findRepeatedKey(tree);
  if (repeated)
    throw new UsageError(`${at(repeated.offset)}: the key "${repeated.value}" appears twice. Merge the two.`);
  return tree;
}

const HINTS: Record<string, string> = {
  "'": 'Strings take straight double quotes.',
  '\u201c': 'Strings take straight double quotes.',
  '`': 'Remove the Markdown fence.',
  '#': 'Comments start with //.',
  '\u00a0': 'That is a no-break space: type a plain one.',
};

function findRepeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const name = child.type === 'property' ? child.children?.[0] : undefined;
    if (name && seen.has(name.value)) return name;
    if (name) seen.add(name.value);
    const below = findRepeatedKey(child);
    if (below) return below;
  }
  return undefined;
}
