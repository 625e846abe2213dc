// jsonc-parser's own `modify` drops the comments beside a key that it removes, moves the one beside the last
// key to a key that it adds, and trips over a trailing comma. These edits touch only the key and its comma.
import { createScanner, findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';

/** `text` with `key` set to `value`, or removed for undefined. It holds one object, or only comments. */
export function withValue(text: string, key: string[], value: unknown): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) {
    if (value === undefined) return text;
    return withValue(`${text}${text && !text.endsWith('\n') ? eol : ''}{}${eol}`, key, value);
  }
  const node = findNodeAtLocation(root, key);
  if (value === undefined) return node?.parent ? removeProperty(text, node.parent) : text;

  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const print = (indent: string): string => JSON.stringify(value, null, step).replaceAll('\n', eol + indent);
  if (node) return splice(text, node.offset, endOf(node), print(indentAt(text, node.offset)));

  const [name = ''] = key.slice(-1);
  const parent = findNodeAtLocation(root, key.slice(0, -1));
  if (parent?.type !== 'object') return withValue(text, key.slice(0, -1), { [name]: value });

  const outer = indentAt(text, parent.offset);
  const last = parent.children?.at(-1);
  const trailingComma = last && commaAfter(text, last) !== undefined ? ',' : '';
  const property = `${JSON.stringify(name)}: ${print(outer + step)}${trailingComma}`;
  const brace = endOf(parent) - 1;
  const contentEnd = text.slice(0, brace).trimEnd().length;
  const added = splice(text, contentEnd, brace, eol + outer + step + property + eol + outer);
  return last && !trailingComma ? splice(added, endOf(last), endOf(last), ',') : added;
}

function removeProperty(text: string, property: Node): string {
  const ownComma = commaAfter(text, property);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, '');
  const before = rest.slice(0, property.offset);
  const after = rest.slice(endOf(property)).replace(/^[ \t]+/, '');
  const emptiesLine = /\n[ \t]*$/.test(before) && /^\r?\n/.test(after);
  const removed = emptiesLine ? before.replace(/[ \t]*$/, '') + after.replace(/^\r?\n/, '') : before + after;

  // The key before it becomes the last, and a file without trailing commas stays so.
  const previous = ownComma === undefined ? property.parent?.children?.at(-2) : undefined;
  const spareComma = previous && commaAfter(text, previous);
  return spareComma === undefined ? removed : splice(removed, spareComma, spareComma + 1, '');
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

const endOf = (node: Node): number => node.offset + node.length;

const splice = (text: string, start: number, end: number, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
