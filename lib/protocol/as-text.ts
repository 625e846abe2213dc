// The transcript as a document, for the clipboard or an editor.
import { fenced } from '../base/text/markdown.ts';
import type { FileDiff, Item } from './messages.ts';

function diffText({ label, hunks }: FileDiff): string {
  const lines = hunks.flatMap(({ newStart, above, removed, added, below }) => [
    `@@ ${label}:${newStart}`,
    ...above.map((line) => ` ${line}`),
    ...removed.map((line) => `-${line}`),
    ...added.map((line) => `+${line}`),
    ...below.map((line) => ` ${line}`),
  ]);
  return lines.join('\n') || `@@ ${label}`;
}

const changesOf = ({ diff = [] }: Item): string => diff.map(diffText).join('\n');

/** What an item holds, without its title. */
export const contentOf = (item: Item): string => [changesOf(item), item.body].filter(Boolean).join('\n');

function section(item: Item): string {
  const { kind, title, summary, body } = item;
  const heading = title && `**${title}**${summary ? ` (${summary})` : ''}`;
  const changes = changesOf(item);
  const text = body && (kind === 'tool' || kind === 'error') ? fenced(body.trimEnd()) : body.trimEnd();
  return [kind === 'user' && '## You', heading, changes && fenced(changes, 'diff'), text]
    .filter(Boolean)
    .join('\n\n');
}

export function asMarkdown(items: Item[]): string {
  const sections = items.map((item, index) =>
    item.kind !== 'user' && items[index - 1]?.kind === 'user' ? `## Kiwi\n\n${section(item)}` : section(item),
  );
  return `${sections.join('\n\n')}\n`;
}
